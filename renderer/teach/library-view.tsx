import { useCallback, useState, type ReactNode } from 'react';
import type { Status } from '../../src/contract/messages.ts';
import { tell } from '../shared/connection.ts';
import { Choices, nameOptions } from '../shared/controls.tsx';
import { saveAs } from '../shared/files.ts';
import { useResult } from './hooks.ts';
import { ImportButton } from './import-button.tsx';
import { cardOf } from './trial.ts';

const SCORE_WORDS = [
  ['iou', 'crop overlap'],
  ['agreement', 'marks matched'],
  ['found', 'edges found'],
  ['misleading', 'misleading lines'],
  ['wrong', 'wrong lines'],
];

const titleOf = (name: string): string => name.replace(/\.onnx$/i, '') || 'Shipped model';

function Card({ name }: { name: string }): ReactNode {
  const card = useResult(
    useCallback(() => cardOf(name), [name]),
    name,
  );
  if (!card) return undefined;
  return (
    <>
      <p>{card.method === 'teach' ? 'Taught for one field' : 'A general model'}, from:</p>
      <ul>
        {card.data.map((line) => (
          <li key={line}>{line}</li>
        ))}
        {Object.entries(card.scores).map(([what, scores]) => (
          <li key={what}>
            <b>{what}:</b>{' '}
            {SCORE_WORDS.flatMap(([key, words]) =>
              typeof scores[key] === 'number' ? `${words} ${Math.round(100 * scores[key])} %` : [],
            ).join(', ')}
          </li>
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
      onClick={() => tell({ name: 'useField', field: { ...field, model } }, `${titleOf(model ?? '')} is in use`)}
    >
      Roll back
      <small>to {titleOf(model ?? '')}</small>
    </button>
  );
}

export function LibraryView({ status }: { status: Status }): ReactNode {
  const [field] = status.settings.fields;
  const inUse = field.model ?? '';
  const [picked, setPicked] = useState<string>();
  const name = picked ?? inUse;
  const options = nameOptions(['', ...status.models]).map(
    ([each]) => [each, `${titleOf(each)}${each === inUse ? ' · in use' : ''}`] as const,
  );
  return (
    <div className="library">
      <Choices label="Models on this tablet" options={options} value={name} onChoose={setPicked} />
      <article>
        <h2>{titleOf(name)}</h2>
        <Card name={name} />
      </article>
      <div className="onward">
        <ImportButton accept=".onnx,.zip">Import</ImportButton>
        <button type="button" onClick={() => void saveAs(`${field.name} labels.zip`, '/labels')}>
          Export this field’s labels
        </button>
        <button type="button" onClick={() => void saveAs(name || 'edge.onnx', '/model', name)}>
          Export this model
        </button>
        <button
          type="button"
          className="primary"
          disabled={name === inUse}
          onClick={() =>
            tell({ name: 'useField', field: { ...field, model: name || undefined } }, `${titleOf(name)} is in use`)
          }
        >
          Use in this field
        </button>
      </div>
    </div>
  );
}
