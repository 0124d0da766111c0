import './drive.css';
import { useState, type ReactNode } from 'react';
import type { Status } from '../../src/contract/messages.ts';
import { DRIVE_TEXT as TEXT } from '../../src/text/drive.ts';
import { REVIEW_TEXT } from '../../src/text/review.ts';
import { useLiveFrame } from '../shared/connection.ts';
import { LivePicture } from '../shared/live-picture.tsx';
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
  const machine = status.machineIsSetUp && !frame?.isLow ? machines[0] : undefined;
  const needsZero =
    hint?.measures && status.source.kind !== 'demo' && machine && !machine.trims[hint.cropSide ?? 'row'];
  return (
    <>
      <Lightbar lights={lights && preferences.lightSense === 'stray' ? -lights : lights} />
      <div className="stage">
        {frame ? (
          <LivePicture frame={frame}>
            <FieldOverlay
              frame={frame}
              machine={machine}
              isActivation={status.modelMethod === 'wscas'}
              cropHeightM={fields[0].cropHeightM}
            />
          </LivePicture>
        ) : (
          <p>{TEXT.noPicture}</p>
        )}
        {status.source.kind === 'demo' && <DemoWheel />}
        {status.source.kind === 'file' && <p className="badge">{TEXT.recorded}</p>}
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
        <span className="source">{frame?.isLow ? TEXT.vitals.lowCamera : status.source.name}</span>
        {status.recording.dropsVideo && <span className="aside">{REVIEW_TEXT.recording.dropsVideo}</span>}
        {receiver && receiver.state !== 'fix' && <span className="aside">{REVIEW_TEXT.recording.noPosition}</span>}
        {needsZero && <span className="reminder">{TEXT.vitals.notZeroed}</span>}
        {frame?.edge?.line.cropSide && <span>{TEXT.vitals.cropOn(frame.edge.line.cropSide)}</span>}
        {frame?.edge && status.target !== 'edge' && (
          <span>{TEXT.vitals.following[frame.isLow ? 'lane' : status.target]}</span>
        )}
        {frame && <span>{TEXT.vitals.confidence(Math.floor(100 * frame.confidence))}</span>}
        {frame && <span>{TEXT.vitals.rate(Math.round(frame.framesPerS))}</span>}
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
          {TEXT.setUp}
          <small>{TEXT.setUpFor[preferences.units]}</small>
        </button>
      )}
      <button type="button" className="to-review" data-recording={status.recording.state} onClick={onReview}>
        {REVIEW_TEXT.title}
        {!status.outage && <small>{REVIEW_TEXT.recording.states[status.recording.state]}</small>}
      </button>
      <DriveButtons
        status={status}
        onJob={toggle('job')}
        onLearn={status.target === 'edge' ? toggle('learn') : onTeach}
        onSetup={onSetup}
      />
      {sheet === 'job' && <JobSheet status={status} onClose={toggle('job')} />}
      {sheet === 'learn' && <LearnSheet status={status} onClose={toggle('learn')} onTeach={onTeach} />}
    </main>
  );
}
