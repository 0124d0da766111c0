import { memo, type ReactNode } from 'react';
import { MAX_LIGHTS } from '../../src/contract/advice.ts';
import { isLit } from '../../src/contract/display.ts';

const POSITIONS = Array.from({ length: 2 * MAX_LIGHTS + 1 }, (_, index) => index - MAX_LIGHTS);

/** Negative lights are on the left. Shape and place carry the meaning, so it needs no colour vision. */
export const Lightbar = memo(function Lightbar({ lights }: { lights: number | undefined }): ReactNode {
  return (
    <div className="lightbar" data-lights={lights} aria-hidden>
      {POSITIONS.map((position) => (
        <i
          key={position}
          className={`${['left', 'centre', 'right'][Math.sign(position) + 1]}${isLit(position, lights) ? ' lit' : ''}`}
        />
      ))}
    </div>
  );
});
