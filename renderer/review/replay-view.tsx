// The replayed moment, drawn by Drive's own components.
import { useCallback, useState, type ReactNode } from 'react';
import type { Target } from '../../src/contract/card.ts';
import type { Status } from '../../src/contract/messages.ts';
import type { RunView } from '../../src/contract/review.ts';
import { shippedModelName } from '../../src/contract/teaching.ts';
import { REVIEW_TEXT } from '../../src/text/review.ts';
import { FieldOverlay } from '../drive/field-overlay.tsx';
import { HintCard } from '../drive/hint-card.tsx';
import { Lightbar } from '../drive/lightbar.tsx';
import { LivePicture, Overlay } from '../shared/live-picture.tsx';
import { useObserved } from '../shared/observable.ts';
import { CropMask, EdgeTrace, MaskTarget } from '../shared/sighting-overlay.tsx';
import { modelTitle } from '../shared/words.ts';
import { useResult, useTrialModel } from '../teach/hooks.ts';
import { clockWords } from './format.ts';
import type { Player, ReplayFrame } from './player.ts';

const TEXT = REVIEW_TEXT.run;
const SPEEDS = [1, 2, 4, 8];

function TrialPicture({
  frame,
  modelName,
  target,
}: {
  frame: ReplayFrame;
  modelName: string;
  target: Target;
}): ReactNode {
  const model = useTrialModel(modelName || shippedModelName(target));
  const work = useCallback(async () => (await model.onPicture(frame.picture)).sighting, [model, frame]);
  const sighting = useResult(work, String(frame.id));
  return (
    <>
      <LivePicture frame={frame}>
        {sighting && <CropMask mask={sighting.mask} />}
        <Overlay>{sighting?.edge && <EdgeTrace edge={sighting.edge} />}</Overlay>
      </LivePicture>
      <p className="badge">
        {sighting
          ? TEXT.trial(modelTitle(modelName) || TEXT.shippedModel, sighting.confidence, sighting.edge !== undefined)
          : TEXT.trying}
      </p>
    </>
  );
}

interface ReplayProps {
  readonly player: Player;
  readonly view: RunView;
  readonly status: Status;
  /** Tried on the paused frame, in place of what was recorded. The empty name is the shipped model. */
  readonly trialModel: string | undefined;
}

export function ReplayView({ player, view, status, trialModel }: ReplayProps): ReactNode {
  const shown = useObserved(player.shown);
  const isPaused = useObserved(player.speed) === 0;
  const frame = shown?.frame;
  const past = view.events.filter(({ timeMs }) => timeMs <= (frame?.capturedAtMs ?? (shown?.timeMs ?? 0) + 1000));
  const setup = past.findLast((event) => event.kind === 'setup')?.detail;
  const outage = past.findLast((event) => event.kind === 'outage')?.detail;
  const machine = setup?.geometry && { name: '', sourceKey: '', geometry: setup.geometry, trims: setup.trims };
  const statusThen = {
    ...status,
    outage,
    target: view.run.target,
    settings: { ...status.settings, machines: machine ? [machine] : [] },
  };
  const lights = frame?.advice.hint?.lights;
  const isTrying = trialModel !== undefined && isPaused && frame?.hasPicture;
  return (
    <section className="replay" data-time={shown?.timeMs}>
      <Lightbar lights={lights && setup?.lightSense === 'stray' ? -lights : lights} />
      <div className="stage">
        <MaskTarget value={view.run.target}>
          {isTrying && <TrialPicture key={trialModel} frame={frame} modelName={trialModel} target={view.run.target} />}
          {!isTrying && frame && (
            <LivePicture frame={frame}>
              <FieldOverlay frame={frame} machine={machine} cropHeightM={setup?.cropHeightM ?? 0} />
            </LivePicture>
          )}
          {shown && !frame && <p>{TEXT.noPicture}</p>}
          {frame?.hasPicture === false && <p className="badge">{TEXT.noVideo}</p>}
        </MaskTarget>
      </div>
      {shown && <HintCard key={isPaused ? frame?.id : 'playing'} frame={frame} status={statusThen} />}
    </section>
  );
}

export function Transport({
  player,
  durationMs,
  children,
}: {
  player: Player;
  durationMs: number;
  children: ReactNode;
}): ReactNode {
  const [timeMs, isPaused] = [useObserved(player.timeMs), useObserved(player.speed) === 0];
  const [speed, setSpeed] = useState(1);
  const nextSpeed = (): void => {
    const next = SPEEDS[(SPEEDS.indexOf(speed) + 1) % SPEEDS.length];
    setSpeed(next);
    if (!isPaused) player.play(next);
  };
  return (
    <div className="transport">
      <button type="button" className="primary play" onClick={() => player.play(isPaused ? speed : 0)}>
        {isPaused ? TEXT.play : TEXT.pause}
      </button>
      <button type="button" aria-label={`${TEXT.speedLabel} ${TEXT.speed(speed)}`} onClick={nextSpeed}>
        {TEXT.speed(speed)}
      </button>
      <input
        type="range"
        aria-label={TEXT.timeLabel}
        aria-valuetext={clockWords(timeMs)}
        max={durationMs}
        step={100}
        value={timeMs}
        onChange={(event) => player.seek(event.target.valueAsNumber)}
      />
      <span>
        {clockWords(timeMs)} / {clockWords(durationMs)}
      </span>
      {children}
    </div>
  );
}
