import { useCallback, useState, type ReactNode } from 'react';
import type { Status } from '../../src/contract/messages.ts';
import { TEACH_TEXT } from '../../src/text/teach.ts';
import { tell } from '../shared/connection.ts';
import { Choices, nameOptions } from '../shared/controls.tsx';
import { saveAs } from '../shared/files.ts';
import { modelTitle } from '../shared/words.ts';
import { useResult } from './hooks.ts';
import { ImportButton } from './import-button.tsx';
import { cardOf } from './trial.ts';

const TEXT = TEACH_TEXT.library;

const titleOf = (name: string): string => modelTitle(name) || TEXT.shipped;

function Card({ name }: { name: string }): ReactNode {
  const card = useResult(
    useCallback(() => cardOf(name), [name]),
    name,
  );
  if (!card) return undefined;
  return (
    <>
      {Object.entries(card.scores).map(([what, scores]) => (
        <p key={what} className="scores">
          <b>{what}:</b>{' '}
          {Object.entries(TEXT.scores)
            .flatMap(([key, words]) =>
              typeof scores[key] === 'number' ? `${words} ${Math.round(100 * scores[key])}\u00A0%` : [],
            )
            .join(', ')}
        </p>
      ))}
      <small>
        {card.method === 'teach' ? TEXT.taught : card.method === 'general' ? TEXT.general : TEXT.published(card.method)}
      </small>
      <ul>
        {card.data.map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
    </>
  );
}

/** Goes back to the model that the field had before. */
export function RollBack({ status }: { status: Status }): ReactNode {
  const [field] = status.settings.fields;
  if (field.previousModel === undefined) return undefined;
  const model = field.previousModel ?? undefined;
  return (
    <button
      type="button"
      onClick={() => tell({ name: 'useField', field: { ...field, model } }, TEXT.inUse(titleOf(model ?? '')))}
    >
      {TEXT.rollBack}
      <small>{TEXT.rollBackTo(titleOf(model ?? ''))}</small>
    </button>
  );
}

export function LibraryView({ status }: { status: Status }): ReactNode {
  const [field] = status.settings.fields;
  const inUse = field.model ?? '';
  const [picked, setPicked] = useState<string>();
  const name = picked ?? inUse;
  const options = nameOptions(['', ...status.models], (each) =>
    each === inUse ? TEXT.markedInUse(titleOf(each)) : titleOf(each),
  );
  return (
    <div className="library">
      <Choices label={TEXT.title} options={options} value={name} onChoose={setPicked} />
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- It scrolls, so a keyboard must reach it. */}
      <article tabIndex={0}>
        <h2>{titleOf(name)}</h2>
        <Card name={name} />
      </article>
      <div className="onward">
        <ImportButton accept=".onnx,.zip">{TEXT.import}</ImportButton>
        <button type="button" onClick={() => void saveAs(TEXT.labelsFile(field.name), '/labels')}>
          {TEXT.exportLabels}
        </button>
        <button type="button" onClick={() => void saveAs(name || `${field.target ?? 'edge'}.onnx`, '/model', name)}>
          {TEXT.exportModel}
        </button>
        <button
          type="button"
          className="primary"
          disabled={name === inUse}
          onClick={() =>
            tell({ name: 'useField', field: { ...field, model: name || undefined } }, TEXT.inUse(titleOf(name)))
          }
        >
          {TEXT.use}
        </button>
      </div>
    </div>
  );
}
