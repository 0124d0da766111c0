// A process that stands in for a camera: it writes the demonstration's frames, as raw RGB, to standard output.
import { setPriority } from 'node:os';
import type { Target } from '../contract/card.ts';
import { demonstrationOf } from '../sim/demonstrations.ts';

const FRAME_MS = 1000 / 30;
/** After a stall the machine does not leap ahead. */
const MAX_STEP_S = 0.2;

const { drive, picture } = demonstrationOf(process.argv[2] as Target);
let lastMs = performance.now();

function writeFrame(): void {
  const startMs = performance.now();
  const { rgb } = picture(drive.move(Math.min(MAX_STEP_S, (startMs - lastMs) / 1000)));
  lastMs = startMs;
  process.stdout.write(rgb, () => setTimeout(writeFrame, Math.max(0, startMs + FRAME_MS - performance.now())));
}

// On a slow machine the drawing gives way to guidance and the screen.
setPriority(5);
process.on('message', (direction: number) => drive.steer(direction));
process.on('disconnect', () => process.exit());
process.stdout.on('error', () => process.exit());
writeFrame();
