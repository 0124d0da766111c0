import type { ReactNode } from 'react';
import type { Status } from '../../src/contract/messages.ts';
import { clamp, rounded } from '../../src/contract/numbers.ts';
import { LIMITS } from '../../src/contract/settings.ts';
import { INCH_M, formatLength } from '../../src/contract/units.ts';
import { DRIVE_TEXT } from '../../src/text/drive.ts';
import { tell } from '../shared/connection.ts';
import { Stepper } from '../shared/controls.tsx';

const CROP_STEP_M = { metric: 0.05, imperial: 2 * INCH_M };
const NEXT_SIDE_LOCK = { auto: 'left', left: 'right', right: 'auto' } as const;
const TEXT = DRIVE_TEXT.buttons;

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
    <nav className="drive-buttons" data-target={status.target}>
      <button
        type="button"
        aria-pressed={status.paused}
        onClick={() => tell({ name: 'pause', paused: !status.paused })}
      >
        {status.paused ? TEXT.resume : TEXT.pause}
      </button>
      <button type="button" onClick={() => tell({ name: 'flag' }, TEXT.flagged)}>
        {TEXT.flag}
      </button>
      <button
        type="button"
        onClick={() => tell({ name: 'zeroHere' }, status.target === 'edge' ? TEXT.zeroedSide : TEXT.zeroed)}
      >
        {TEXT.zero}
      </button>
      {status.target === 'edge' && (
        <>
          <button
            type="button"
            aria-pressed={sideLock !== 'auto'}
            onClick={() => tell({ name: 'setPreferences', preferences: { sideLock: NEXT_SIDE_LOCK[sideLock] } })}
          >
            <small>{TEXT.cropSide}</small>
            {TEXT.sideLocks[sideLock]}
          </button>
          <Stepper label={TEXT.cropHeight} onStep={stepCrop}>
            <span>{formatLength(field.cropHeightM, units, 'small')}</span>
          </Stepper>
        </>
      )}
      <button type="button" className="job" onClick={onJob}>
        <small>{operators.at(0) ?? TEXT.noOperator}</small>
        {field.name}
      </button>
      <button
        type="button"
        onClick={() => tell({ name: 'setPreferences', preferences: { theme: theme === 'day' ? 'night' : 'day' } })}
      >
        {theme === 'day' ? TEXT.night : TEXT.day}
      </button>
      <button type="button" onClick={onLearn}>
        {TEXT.teach}
      </button>
      <button type="button" onClick={onSetup}>
        {TEXT.setup}
      </button>
    </nav>
  );
}
