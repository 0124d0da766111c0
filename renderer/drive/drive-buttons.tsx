import type { ReactNode } from 'react';
import type { Status } from '../../src/contract/messages.ts';
import { clamp, rounded } from '../../src/contract/numbers.ts';
import { LIMITS } from '../../src/contract/settings.ts';
import { INCH_M, formatLength } from '../../src/contract/units.ts';
import { tell } from '../shared/connection.ts';
import { Stepper } from '../shared/controls.tsx';

const CROP_STEP_M = { metric: 0.05, imperial: 2 * INCH_M };
const SIDE_LOCKS = {
  auto: { words: 'Auto', next: 'left' },
  left: { words: 'Left only', next: 'right' },
  right: { words: 'Right only', next: 'auto' },
} as const;

export function DriveButtons({
  status,
  onJob,
  onLearn,
  onSetup,
}: {
  status: Status;
  onJob: () => void;
  onLearn: () => void;
  onSetup: () => void;
}): ReactNode {
  const { preferences, fields, operators } = status.settings;
  const { units, sideLock, theme } = preferences;
  const [field] = fields;
  const stepCrop = (direction: number): void => {
    const cropHeightM = clamp(rounded(field.cropHeightM + direction * CROP_STEP_M[units], 4), ...LIMITS.cropHeightM);
    tell({ name: 'useField', field: { ...field, cropHeightM } });
  };
  return (
    <nav className="drive-buttons">
      <button
        type="button"
        aria-pressed={status.paused}
        onClick={() => tell({ name: 'pause', paused: !status.paused })}
      >
        {status.paused ? 'Resume' : 'Pause'}
      </button>
      <button type="button" onClick={() => tell({ name: 'flag' }, 'Flagged')}>
        Flag
      </button>
      <button type="button" onClick={() => tell({ name: 'zeroHere' }, 'Zeroed for this side')}>
        Zero here
      </button>
      <button
        type="button"
        aria-pressed={sideLock !== 'auto'}
        onClick={() => tell({ name: 'setPreferences', preferences: { sideLock: SIDE_LOCKS[sideLock].next } })}
      >
        <small>Crop side</small>
        {SIDE_LOCKS[sideLock].words}
      </button>
      <Stepper label="Crop height" onStep={stepCrop}>
        <span>{formatLength(field.cropHeightM, units, 'small')}</span>
      </Stepper>
      <button type="button" className="job" onClick={onJob}>
        <small>{operators.at(0) ?? 'No operator'}</small>
        {field.name}
      </button>
      <button
        type="button"
        onClick={() => tell({ name: 'setPreferences', preferences: { theme: theme === 'day' ? 'night' : 'day' } })}
      >
        {theme === 'day' ? 'Night' : 'Day'}
      </button>
      <button type="button" onClick={onLearn}>
        Teach
      </button>
      <button type="button" onClick={onSetup}>
        Setup
      </button>
    </nav>
  );
}
