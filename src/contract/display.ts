// What is shown for a piece of advice, on the screen and in an exported clip alike.
import type { GuidanceState } from './advice.ts';

/** Where the model cannot read the picture, its mask would be a guess. */
export function isReadable(state: GuidanceState): boolean {
  return !['unfamiliar-field', 'no-field', 'dust-or-glare', 'too-dark'].includes(state);
}

/** `position` counts from the lightbar's middle, negative to the left. */
export function isLit(position: number, lights: number | undefined): boolean {
  return lights !== undefined && Math.sign(position) === Math.sign(lights) && Math.abs(position) <= Math.abs(lights);
}
