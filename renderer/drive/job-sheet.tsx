import type { ReactNode } from 'react';
import type { Status } from '../../src/contract/messages.ts';
import { CROPS, type FieldRecord } from '../../src/contract/settings.ts';
import { tell } from '../shared/connection.ts';
import { Choices, NameEntry, nameOptions } from '../shared/controls.tsx';

const chooseOperator = (operator: string): void => tell({ name: 'useOperator', operator });

/** Who is cutting what. It lies over the video only, so the hints stay in view. */
export function JobSheet({ status, onClose }: { status: Status; onClose: () => void }): ReactNode {
  const { operators, fields } = status.settings;
  const [field] = fields;
  const change = (changes: Partial<FieldRecord>): void => tell({ name: 'useField', field: { ...field, ...changes } });
  const chooseField = (name: string): void =>
    change({
      model: undefined,
      ...(fields.find((known) => known.name.toLowerCase() === name.toLowerCase()) ?? { name }),
    });
  return (
    <section className="sheet" aria-label="Operator, field and crop">
      <div>
        <Choices label="Operator" options={nameOptions(operators)} value={operators.at(0)} onChoose={chooseOperator}>
          <NameEntry label="New operator" onName={chooseOperator} />
        </Choices>
        <Choices
          label="Field"
          options={nameOptions(fields.map(({ name }) => name))}
          value={field.name}
          onChoose={chooseField}
        >
          <NameEntry label="New field" onName={chooseField} />
        </Choices>
        <Choices
          label="Crop"
          options={CROPS.map((crop) => [crop, crop] as const)}
          value={field.crop}
          onChoose={(crop) => change({ crop })}
        />
        {(status.models.length > 0 || field.model) && (
          <Choices
            label="Model"
            options={[['', 'Shipped'], ...nameOptions(status.models)]}
            value={field.model ?? ''}
            onChoose={(model) => change({ model: model || undefined })}
          />
        )}
      </div>
      <button type="button" className="primary" onClick={onClose}>
        Done
      </button>
    </section>
  );
}
