import type { Picture, Plane, Size } from '../../contract/picture.ts';
import type { FloatTensor } from '../../contract/session.ts';
import type { InputMaker } from '../../vision/network.ts';

/** ImageNet's, in grey levels, which the pretrained trunks expect. */
export const MEAN_LEVELS = [123.675, 116.28, 103.53] as const;
export const LEVEL_SPREADS = [58.395, 57.12, 57.375] as const;

const [RED, GREEN, BLUE] = MEAN_LEVELS.map((mean, channel) =>
  Float32Array.from({ length: 256 }, (_, level) => (level - mean) / LEVEL_SPREADS[channel]),
);

/** A picture as every published network takes it: three standardised planes. */
export function writePlanes({ width, height, rgb }: Picture, planes: Float32Array): Float32Array {
  const pixels = width * height;
  for (let pixel = 0, at = 0; pixel < pixels; pixel++, at += 3) {
    planes[pixel] = RED[rgb[at]];
    planes[pixels + pixel] = GREEN[rgb[at + 1]];
    planes[2 * pixels + pixel] = BLUE[rgb[at + 2]];
  }
  return planes;
}

export function planeInputs({ width, height }: Size): InputMaker {
  const planes = new Float32Array(3 * width * height);
  return (picture) => ({ picture: { data: writePlanes(picture, planes), dims: [1, 3, height, width] } });
}

/** One channel of a network's chances, as a mask. */
export function chancePlane({ data, dims: [, , height, width] }: FloatTensor, channel: number): Plane {
  const values = new Uint8Array(width * height);
  const first = channel * values.length;
  for (let cell = 0; cell < values.length; cell++) values[cell] = 255 * data[first + cell] + 0.5;
  return { width, height, values };
}
