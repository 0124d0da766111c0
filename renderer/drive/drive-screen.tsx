import './drive.css';
import { useState, type ReactNode } from 'react';
import type { Status } from '../../src/contract/messages.ts';
import { useLiveFrame } from '../shared/connection.ts';
import { LivePicture } from '../shared/live-picture.tsx';
import { REVIEW_TEXT } from '../text/review.ts';
import { DemoWheel } from './demo-wheel.tsx';
import { DriveButtons } from './drive-buttons.tsx';
import { FieldOverlay } from './field-overlay.tsx';
import { HintCard } from './hint-card.tsx';
import { JobSheet } from './job-sheet.tsx';
import { LearnSheet, LearningBadge } from './learn-sheet.tsx';
import { Lightbar } from './lightbar.tsx';
import { OffsetTrace } from './offset-trace.tsx';
import { useSoundCues } from './sounds.ts';

/** The parts that change with every frame. */
function Instruments({ status }: { status: Status }): ReactNode {
  const frame = useLiveFrame();
  const { preferences, machines, fields } = status.settings;
  const { receiver } = status.recording;
  const hint = frame?.advice.hint;
  const lights = hint?.lights;
  const needsZero = hint?.measures && status.source.kind !== 'demo' && !machines.at(0)?.trims[hint.cropSide ?? 'row'];
  return (
    <>
      <Lightbar lights={lights && preferences.lightSense === 'stray' ? -lights : lights} />
      <div className="stage">
        {frame ? (
          <LivePicture frame={frame}>
            <FieldOverlay
              frame={frame}
              machine={status.machineIsSetUp ? machines[0] : undefined}
              cropHeightM={fields[0].cropHeightM}
            />
          </LivePicture>
        ) : (
          <p>No picture</p>
        )}
        {status.source.kind === 'demo' && <DemoWheel />}
        {status.source.kind === 'file' && <p className="badge">Recording, not live</p>}
        <LearningBadge />
        <div className="warnings">
          {status.warnings.map((warning) => (
            <p key={warning} className="fault-text">
              {warning}
            </p>
          ))}
        </div>
      </div>
      <HintCard frame={frame} status={status} />
      <footer className="vitals">
        <span className="source">{status.source.name}</span>
        {status.recording.dropsVideo && <span className="aside">{REVIEW_TEXT.recording.dropsVideo}</span>}
        {receiver && receiver.state !== 'fix' && <span className="aside">{REVIEW_TEXT.recording.noPosition}</span>}
        {needsZero && <span className="reminder">Not zeroed</span>}
        {frame?.edge?.line.cropSide && <span>Crop on the {frame.edge.line.cropSide}</span>}
        {frame && <span>Confidence {Math.floor(100 * frame.confidence)} %</span>}
        {frame && <span>{Math.round(frame.framesPerS)} fps</span>}
        {frame && <span>{frame.backend}</span>}
      </footer>
    </>
  );
}

export function DriveScreen({
  status,
  onSetup,
  onTeach,
  onReview,
}: {
  status: Status;
  onSetup: () => void;
  onTeach: () => void;
  onReview: () => void;
}): ReactNode {
  const [sheet, setSheet] = useState<'job' | 'learn'>();
  const toggle = (chosen: typeof sheet) => (): void => setSheet(sheet === chosen ? undefined : chosen);
  const { preferences } = status.settings;
  useSoundCues(preferences);
  return (
    <main className="drive">
      <Instruments status={status} />
      {status.machineIsSetUp ? (
        <OffsetTrace units={preferences.units} />
      ) : (
        <button type="button" className="trace quiet" onClick={onSetup}>
          Set up this machine
          <small>for hints in {preferences.units === 'metric' ? 'centimetres' : 'inches'}</small>
        </button>
      )}
      <button type="button" className="to-review" data-recording={status.recording.state} onClick={onReview}>
        {REVIEW_TEXT.title}
        {!status.outage && <small>{REVIEW_TEXT.recording.states[status.recording.state]}</small>}
      </button>
      <DriveButtons status={status} onJob={toggle('job')} onLearn={toggle('learn')} onSetup={onSetup} />
      {sheet === 'job' && <JobSheet status={status} onClose={toggle('job')} />}
      {sheet === 'learn' && <LearnSheet status={status} onClose={toggle('learn')} onTeach={onTeach} />}
    </main>
  );
}
