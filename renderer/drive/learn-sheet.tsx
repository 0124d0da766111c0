import type { ReactNode } from 'react';
import type { Status } from '../../src/contract/messages.ts';
import { CROP_SIDES } from '../../src/contract/sighting.ts';
import { DRIVE_TEXT } from '../../src/text/drive.ts';
import { useTeaching } from '../shared/connection.ts';
import { order } from '../teach/hooks.ts';
import { jobWords } from '../teach/training-panel.tsx';

const TEXT = DRIVE_TEXT.learn;

export function LearnSheet({
  status,
  onClose,
  onTeach,
}: {
  status: Status;
  onClose: () => void;
  onTeach: () => void;
}): ReactNode {
  return (
    <section className="sheet" aria-label={TEXT.title}>
      <div className="learn">
        <h2>{TEXT.title}</h2>
        <p>{status.machineIsSetUp ? TEXT.how : TEXT.needsSetUp}</p>
        {CROP_SIDES.map((cropSide) => (
          <button
            key={cropSide}
            type="button"
            className="primary"
            disabled={!status.machineIsSetUp}
            onClick={() => {
              order({ name: 'learn', cropSide });
              onClose();
            }}
          >
            {DRIVE_TEXT.vitals.cropOn(cropSide)}
            <small>{TEXT.stubble[cropSide]}</small>
          </button>
        ))}
      </div>
      <div className="onward">
        <button type="button" onClick={onTeach}>
          {TEXT.mark}
        </button>
        <button type="button" onClick={onClose}>
          {TEXT.close}
        </button>
      </div>
    </section>
  );
}

/** Over the video, while a model is being trained. */
export function LearningBadge(): ReactNode {
  const job = useTeaching()?.job;
  return (
    job && (
      <button type="button" className="learning" onClick={() => order({ name: 'cancel' }, TEXT.cancelled)}>
        {jobWords(job)}
        <small>{TEXT.cancel}</small>
      </button>
    )
  );
}
