import type { ReactNode } from 'react';
import type { Status } from '../../src/contract/messages.ts';
import { CROP_SIDES } from '../../src/contract/sighting.ts';
import { useTeaching } from '../shared/connection.ts';
import { order } from '../teach/hooks.ts';
import { jobWords } from '../teach/training-panel.tsx';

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
    <section className="sheet" aria-label="Learn this field">
      <div className="learn">
        <h2>Learn this field</h2>
        <p>
          {status.machineIsSetUp
            ? 'Cut exactly on line, tap the side of the edge that the crop is on, and hold your line for seven seconds.'
            : 'Set up this machine first: its measurements say where the edge must be.'}
        </p>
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
            Crop on the {cropSide}
            <small>stubble beyond my {cropSide === 'left' ? 'right' : 'left'} tip</small>
          </button>
        ))}
      </div>
      <div className="onward">
        <button type="button" onClick={onTeach}>
          Mark frames, or change the model
        </button>
        <button type="button" onClick={onClose}>
          Close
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
      <button type="button" className="learning" onClick={() => order({ name: 'cancel' }, 'Cancelled')}>
        {jobWords(job)}
        <small>Tap to cancel</small>
      </button>
    )
  );
}
