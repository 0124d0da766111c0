import type { ReactNode } from 'react';
import { TARGETS, type Target } from '../../src/contract/card.ts';
import type { Status } from '../../src/contract/messages.ts';
import { CROPS, type FieldRecord } from '../../src/contract/settings.ts';
import { DRIVE_TEXT } from '../../src/text/drive.ts';
import { tell } from '../shared/connection.ts';
import { Choices, NameEntry, nameOptions } from '../shared/controls.tsx';
import { modelTitle } from '../shared/words.ts';

const TEXT = DRIVE_TEXT.job;

const chooseOperator = (operator: string): void => tell({ name: 'useOperator', operator });

/** Who is cutting what. It lies over the video only, so the hints stay in view. */
export function JobSheet({ status, onClose }: { status: Status; onClose: () => void }): ReactNode {
  const { operators, fields } = status.settings;
  const [field] = fields;
  const change = (changes: Partial<FieldRecord>): void => tell({ name: 'useField', field: { ...field, ...changes } });
  const follow = (target: Target): void => {
    if (target !== status.target) tell({ name: 'follow', target });
  };
  const chooseField = (name: string): void => {
    const known = fields.find((each) => each.name.toLowerCase() === name.toLowerCase());
    tell({ name: 'useField', field: known ?? { ...field, name, model: undefined } });
  };
  return (
    <section className="sheet" aria-label={TEXT.title}>
      <div className="job-choices">
        <Choices
          label={TEXT.operator}
          options={nameOptions(operators)}
          value={operators.at(0)}
          onChoose={chooseOperator}
        >
          <NameEntry label={TEXT.newOperator} onName={chooseOperator} />
        </Choices>
        <Choices
          label={TEXT.field}
          options={nameOptions(fields.map(({ name }) => name))}
          value={field.name}
          onChoose={chooseField}
        >
          <NameEntry label={TEXT.newField} onName={chooseField} />
        </Choices>
        <Choices
          label={TEXT.crop}
          options={CROPS.map((crop) => [crop, TEXT.crops[crop]] as const)}
          value={field.crop}
          onChoose={(crop) => change({ crop })}
        />
        <Choices
          label={TEXT.follow}
          options={TARGETS.map((target) => [target, TEXT.targets[target]] as const)}
          value={status.target}
          onChoose={follow}
        />
        {(status.models.length > 0 || field.model) && (
          <Choices
            label={TEXT.model}
            options={[['', TEXT.shipped], ...nameOptions(status.models, modelTitle)]}
            value={field.model ?? ''}
            onChoose={(model) => change({ model: model || undefined })}
          />
        )}
      </div>
      <button type="button" className="primary" onClick={onClose}>
        {TEXT.done}
      </button>
    </section>
  );
}
