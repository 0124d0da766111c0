import type { Random } from '../contract/random.ts';

/** Red, green and blue, 0 to 255. */
export type Colour = readonly [number, number, number];

export function mixed(from: Colour, to: Colour, share: number): Colour {
  const channel = (index: number): number => from[index] + (to[index] - from[index]) * share;
  return [channel(0), channel(1), channel(2)];
}

export function shaded(colour: Colour, gain: number): Colour {
  return [colour[0] * gain, colour[1] * gain, colour[2] * gain];
}

/** The colour with each channel moved by up to `spread` of itself. */
export function varied(colour: Colour, spread: number, random: Random): Colour {
  const channel = (index: number): number => colour[index] * (1 + random.between(-spread, spread));
  return [channel(0), channel(1), channel(2)];
}

export const RIPE_CROP_COLOURS = {
  wheat: [205, 163, 84],
  barley: [214, 190, 128],
  rice: [172, 164, 72],
  oats: [198, 180, 140],
  rapeseed: [150, 116, 82],
} as const satisfies Record<string, Colour>;

export type CropName = keyof typeof RIPE_CROP_COLOURS;
export const CROP_NAMES = Object.keys(RIPE_CROP_COLOURS) as CropName[];
