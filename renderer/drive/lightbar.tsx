import { memo, type ReactNode } from 'react';
import { MAX_LIGHTS } from '../../src/contract/advice.ts';

const POSITIONS = Array.from({ length: 2 * MAX_LIGHTS + 1 }, (_, index) => index - MAX_LIGHTS);

/** Negative lights are on the left. Shape and place carry the meaning, so it needs no colour vision. */
export const Lightbar = memo(function Lightbar({ lights }: { lights: number | undefined }): ReactNode {
  const isLit = (position: number): boolean =>
    lights !== undefined &&
    (position === 0
      ? lights === 0
      : Math.sign(position) === Math.sign(lights) && Math.abs(position) <= Math.abs(lights));
  return (
    <div className="lightbar" data-lights={lights} aria-hidden>
      {POSITIONS.map((position) => (
        <i
          key={position}
          className={`${['left', 'centre', 'right'][Math.sign(position) + 1]}${isLit(position) ? ' lit' : ''}`}
        />
      ))}
    </div>
  );
});
