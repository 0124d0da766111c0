import { memo, useEffect, type ReactNode } from 'react';
import { DRIVE_TEXT } from '../../src/text/drive.ts';
import { tell } from '../shared/connection.ts';

const KEY_DIRECTIONS: Partial<Record<string, -1 | 1>> = { ArrowLeft: -1, ArrowRight: 1 };

const steer = (direction: -1 | 0 | 1): void => tell({ name: 'steerDemo', direction });

function onKey(event: KeyboardEvent): void {
  const direction = KEY_DIRECTIONS[event.key];
  if (direction && !event.repeat && !(event.target instanceof HTMLInputElement))
    steer(event.type === 'keydown' ? direction : 0);
}

/** Marks the picture as simulated, and lets a person steer the simulated combine. */
export const DemoWheel = memo(function DemoWheel(): ReactNode {
  useEffect(() => {
    const listening = new AbortController();
    for (const type of ['keydown', 'keyup'] as const) addEventListener(type, onKey, { signal: listening.signal });
    return () => listening.abort();
  }, []);
  return (
    <>
      <p className="badge">{DRIVE_TEXT.demo.badge}</p>
      {([-1, 1] as const).map((direction) => (
        <button
          key={direction}
          type="button"
          className={`wheel ${direction < 0 ? 'left' : 'right'}`}
          onPointerDown={(event) => {
            event.currentTarget.setPointerCapture(event.pointerId);
            steer(direction);
          }}
          onLostPointerCapture={() => steer(0)}
        >
          {direction < 0 ? DRIVE_TEXT.demo.left : DRIVE_TEXT.demo.right}
        </button>
      ))}
    </>
  );
});
