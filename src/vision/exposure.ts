import type { Picture } from '../contract/picture.ts';

/** Below this mean level, of 255, a webcam shows mostly its own noise. */
const MIN_MEAN_LEVEL = 22;
/** A pixel this bright in every channel has lost its texture. */
const BLOWN_LEVEL = 245;
const MAX_BLOWN_SHARE = 0.45;
/** Mean difference between pixels two apart. The smoothest stubble has several times this; dust and fog do not. */
const MIN_TEXTURE_LEVEL = 0.6;
const SAMPLE_STEP_PX = 7;

/** Why no network could read this picture, if that is so. */
export function exposureFault({ width, height, rgb }: Picture): 'too-dark' | 'dust-or-glare' | undefined {
  let samples = 0;
  let level = 0;
  let blown = 0;
  let texture = 0;
  for (let row = 0; row < height; row += SAMPLE_STEP_PX) {
    for (let column = 0; column < width - 2; column += SAMPLE_STEP_PX) {
      const at = (row * width + column) * 3;
      samples++;
      level += (rgb[at] + rgb[at + 1] + rgb[at + 2]) / 3;
      if (Math.min(rgb[at], rgb[at + 1], rgb[at + 2]) >= BLOWN_LEVEL) blown++;
      texture += Math.abs(rgb[at + 1] - rgb[at + 7]);
    }
  }
  if (level / samples < MIN_MEAN_LEVEL) return 'too-dark';
  if (blown / samples > MAX_BLOWN_SHARE || texture / samples < MIN_TEXTURE_LEVEL) return 'dust-or-glare';
  return undefined;
}
