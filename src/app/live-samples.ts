// Frames for teaching, taken from the live picture.
import { once } from 'node:events';
import type { CropSide } from '../contract/sighting.ts';
import { marksFromGeometry } from '../guidance/geometry-marks.ts';
import { CONSOLE_TEXT } from '../text/console.ts';
import { NEIGHBOUR_MS } from '../training/frame-choice.ts';
import type { NewFrame } from '../training/label-store.ts';
import type { CabConsole } from './cab-console.ts';
import { newFrame } from './frame-intake.ts';
import type { LiveResult } from './live-loop.ts';

/** All that the camera has seen is one clip, timed from 1970, whether a frame comes live or from the log. */
export const CAMERA_CLIP = 'camera';
const SAMPLE_EVERY_MS = 1000;
const KEPT_MS = 90_000;
/** Seconds from the tap: frames to learn from, then, after a gap, frames to check on. */
const LEARNING_TIMES_S = [0, 0.6, 1.2, 1.8, 2.4, 3, 3.5 + NEIGHBOUR_MS / 1000];
const MAX_WAIT_FOR_FRAME_MS = 2000;
const UNFIT_STATES = new Set(['stopped', 'reversing', 'too-dark', 'dust-or-glare', 'camera-moved']);

export class LiveSamples {
  readonly #cab: CabConsole;
  #samples: LiveResult[] = [];
  #latest: LiveResult | undefined;

  constructor(cab: CabConsole) {
    this.#cab = cab;
    cab.on('result', (result) => {
      this.#latest = result;
      if (result.capturedAtMs - (this.#samples.at(-1)?.capturedAtMs ?? 0) < SAMPLE_EVERY_MS) return;
      this.#samples = [
        ...this.#samples.filter((sample) => result.capturedAtMs - sample.capturedAtMs < KEPT_MS),
        result,
      ];
    });
  }

  /** What was seen in another field, or by another camera, must not be marked as this one. */
  forget(): void {
    this.#samples = [];
    this.#latest = undefined;
  }

  /** The last minute and a half, ending with the present frame. */
  recent(): NewFrame[] {
    return [...new Set([...this.#samples, this.#latest])].flatMap((result) =>
      result ? this.#frameOf(result, 'camera') : [],
    );
  }

  /** The next few seconds, marked by where the edge must be while the machine is cutting correctly. */
  async watch(cropSide: CropSide, signal: AbortSignal): Promise<NewFrame[]> {
    const { machines, fields } = this.#cab.status.settings;
    const frames: NewFrame[] = [];
    let startMs: number | undefined;
    while (frames.length < LEARNING_TIMES_S.length) {
      const [result] = (await once(this.#cab, 'result', {
        signal: AbortSignal.any([signal, AbortSignal.timeout(MAX_WAIT_FOR_FRAME_MS)]),
      }).catch(() => {
        throw new Error(CONSOLE_TEXT.teaching.causes.pictureStopped);
      })) as [LiveResult];
      if (UNFIT_STATES.has(result.advice.state)) throw new Error(CONSOLE_TEXT.teaching.causes.unsteady);
      startMs ??= result.capturedAtMs;
      if (result.capturedAtMs - startMs < 1000 * LEARNING_TIMES_S[frames.length]) continue;
      const frame = this.#frameOf(result, 'learnt');
      frames.push({ ...frame, ...marksFromGeometry(machines[0], cropSide, fields[0].cropHeightM, frame) });
    }
    return frames;
  }

  #frameOf({ frame, sighting, capturedAtMs }: LiveResult, origin: NewFrame['origin']): NewFrame {
    return newFrame(frame, sighting.confidence, { origin, clip: CAMERA_CLIP, timeMs: capturedAtMs });
  }
}
