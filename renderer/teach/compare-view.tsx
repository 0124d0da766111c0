import { useCallback, useState, type ReactNode } from 'react';
import { MODEL_IN_USE, NEW_MODEL, type Check, type Comparison, type TeachFrame } from '../../src/contract/teaching.ts';
import { Overlay } from '../shared/live-picture.tsx';
import { CropMask, EdgeTrace } from '../shared/sighting-overlay.tsx';
import { order, useResult, useTrialModel } from './hooks.ts';
import { StillPicture } from './still-picture.tsx';

const VERDICT_WORDS: Record<Comparison['verdict'], string> = {
  good: 'The new model passed its check, on frames that it was not trained on.',
  weak: 'The new model is no worse, but still misses or misplaces the edge. Mark more frames.',
  worse: 'The new model is worse than the one in use. Look for a wrong mark.',
  collapsed: 'The new model cannot tell crop from stubble. Look for marks that contradict each other.',
  unchecked: 'No frame was left to check on. Mark an edge in a frame taken some seconds apart, and train again.',
};

const percent = (share: number): string => `${Math.round(100 * share)} %`;

function Side({
  title,
  name,
  frame,
  check,
}: {
  title: string;
  name: string;
  frame?: TeachFrame;
  check?: Check;
}): ReactNode {
  const model = useTrialModel(name);
  const frameId = frame?.id;
  const work = useCallback(async () => (frameId ? (await model.on(frameId)).sighting : undefined), [model, frameId]);
  const sighting = useResult(work, frameId ?? '');
  return (
    <section aria-label={title}>
      <h2>{title}</h2>
      <div className="stage">
        {frame ? (
          <StillPicture frame={frame}>
            {sighting && <CropMask mask={sighting.mask} />}
            <Overlay>{sighting?.edge && <EdgeTrace edge={sighting.edge} />}</Overlay>
          </StillPicture>
        ) : (
          <p>No frame that it has not seen</p>
        )}
        {sighting && !sighting.edge && <p className="badge">No line</p>}
      </div>
      {check && (
        <dl>
          {(
            [
              ['Marks matched', check.agreement],
              ['Edges found', check.found],
              ['Wrong lines', check.wrong],
            ] as const
          ).map(([words, share]) => (
            <div key={words}>
              <dt>{words}</dt>
              <dd>{percent(share)}</dd>
            </div>
          ))}
        </dl>
      )}
    </section>
  );
}

export function CompareView({
  comparison,
  frames,
}: {
  comparison: Comparison;
  frames: readonly TeachFrame[];
}): ReactNode {
  const { verdict, frameIds } = comparison;
  const [turn, setTurn] = useState(0);
  const [warned, setWarned] = useState(false);
  const frame = frames.find(({ id }) => id === frameIds[turn % frameIds.length]);
  const scored = verdict !== 'unchecked';
  const use = (): void =>
    verdict === 'good' || warned
      ? order({ name: 'activate', despiteCheck: warned }, 'The new model is in use')
      : setWarned(true);
  return (
    <div className="compare" data-verdict={verdict}>
      <p className={verdict === 'good' ? 'passed' : 'fault-text'}>{VERDICT_WORDS[verdict]}</p>
      <Side title="In use" name={MODEL_IN_USE} frame={frame} check={scored ? comparison.old : undefined} />
      <Side title="New" name={NEW_MODEL} frame={frame} check={scored ? comparison.new : undefined} />
      <div className="onward">
        <button type="button" disabled={frameIds.length < 2} onClick={() => setTurn(turn + 1)}>
          Another frame
        </button>
        <button type="button" className={verdict === 'good' ? '' : 'primary'} onClick={() => order({ name: 'cancel' })}>
          Discard the new model
        </button>
        <button
          type="button"
          className={verdict === 'good' ? 'primary' : ''}
          disabled={verdict === 'collapsed'}
          onClick={use}
        >
          {warned ? 'Use it despite the check' : 'Use the new model'}
        </button>
      </div>
    </div>
  );
}
