import { useCallback, useState, type ReactNode } from 'react';
import { MODEL_IN_USE, NEW_MODEL, type Check, type Comparison, type TeachFrame } from '../../src/contract/teaching.ts';
import { TEACH_TEXT } from '../../src/text/teach.ts';
import { ask } from '../shared/connection.ts';
import { Overlay } from '../shared/live-picture.tsx';
import { CropMask, EdgeTrace } from '../shared/sighting-overlay.tsx';
import { showToast } from '../shared/toast.tsx';
import { order, useResult, useTrialModel } from './hooks.ts';
import { StillPicture } from './still-picture.tsx';

const TEXT = TEACH_TEXT.comparison;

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
          <p>{TEXT.noFrame}</p>
        )}
        {sighting && !sighting.edge && <p className="badge">{TEXT.noLine}</p>}
      </div>
      {check && (
        <dl>
          {(['agreement', 'found', 'wrong'] as const).map((score) => (
            <div key={score}>
              <dt>{TEXT.scores[score]}</dt>
              <dd>{percent(check[score])}</dd>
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
  const [isSwitching, setIsSwitching] = useState(false);
  const frame = frames.find(({ id }) => id === frameIds[turn % frameIds.length]);
  const scored = verdict !== 'unchecked';
  const use = async (): Promise<void> => {
    if (verdict !== 'good' && !warned) return setWarned(true);
    setIsSwitching(true);
    const { fault } = await ask({ name: 'teach', order: { name: 'activate', despiteCheck: warned } });
    showToast(fault ?? TEXT.inUse);
    setIsSwitching(false);
  };
  return (
    <div className="compare" data-verdict={verdict}>
      <p className={verdict === 'good' ? 'passed' : 'fault-text'}>{TEXT.verdicts[verdict]}</p>
      <Side title={TEXT.old} name={MODEL_IN_USE} frame={frame} check={scored ? comparison.old : undefined} />
      <Side title={TEXT.new} name={NEW_MODEL} frame={frame} check={scored ? comparison.new : undefined} />
      <div className="onward">
        <button type="button" disabled={frameIds.length < 2} onClick={() => setTurn(turn + 1)}>
          {TEXT.another}
        </button>
        <button type="button" className={verdict === 'good' ? '' : 'primary'} onClick={() => order({ name: 'cancel' })}>
          {TEXT.discard}
        </button>
        <button
          type="button"
          className={verdict === 'good' ? 'primary' : ''}
          disabled={verdict === 'collapsed' || isSwitching}
          onClick={() => void use()}
        >
          {isSwitching ? TEXT.switching : warned ? TEXT.useAnyway : TEXT.use}
        </button>
      </div>
    </div>
  );
}
