// A picture as the row network takes it. Colour is measured against the picture's own mean, so that exposure and white
// balance drop out, and each cell's pixels lie in planes of their own.
import type { Picture, Size } from '../contract/picture.ts';

export const PATCH_PX = 6;
const COLOURS = 3;
/** Every pixel's brightness and two greens; then the cell's place, and the picture's mean greens. */
export const ROW_PLANES = COLOURS * PATCH_PX ** 2 + 4;
/** Added to a pixel's sum of levels, so that noise in deep shade does not read as colour. */
const DARK_LEVEL = 30;
const BRIGHTNESS = Float32Array.from({ length: 766 }, (_, sum) => 2 * Math.log(sum + DARK_LEVEL));
const SHARES = BRIGHTNESS.map((_, sum) => 1 / (sum + DARK_LEVEL));
/** These bring each green to about the spread of the brightness. */
const GAINS = { overRed: 20, overBlue: 14 };

/** In a mirror image each cell's pixels change places, and the plane of places across stays as it is. */
export const ROW_MIRROR = Array.from({ length: ROW_PLANES }, (_, plane) => {
  const extra = plane - COLOURS * PATCH_PX ** 2;
  return { from: extra < 0 ? plane + PATCH_PX - 1 - 2 * (plane % PATCH_PX) : plane, sign: extra === 0 ? -1 : 1 };
});

export function rowPlanesShape({ width, height }: Size, batch: number): readonly [number, number, number, number] {
  return [batch, ROW_PLANES, height / PATCH_PX, width / PATCH_PX];
}

export function writeRowPlanes({ width, height, rgb }: Picture, planes: Float32Array): Float32Array {
  const columns = width / PATCH_PX;
  const cells = (columns * height) / PATCH_PX;
  const colourLength = width * height;
  let [brightness, overRed, overBlue] = [0, 0, 0];
  for (let row = 0, from = 0; row < height; row++) {
    const start = (row % PATCH_PX) * PATCH_PX * cells + ((row / PATCH_PX) | 0) * columns;
    for (let cell = start; cell < start + columns; cell++) {
      for (let at = cell; at < cell + PATCH_PX * cells; at += cells, from += 3) {
        const green = rgb[from + 1];
        const sum = rgb[from] + green + rgb[from + 2];
        brightness += planes[at] = BRIGHTNESS[sum];
        overRed += planes[colourLength + at] = GAINS.overRed * (green - rgb[from]) * SHARES[sum];
        overBlue += planes[2 * colourLength + at] = GAINS.overBlue * (green - rgb[from + 2]) * SHARES[sum];
      }
    }
  }
  const extras = COLOURS * colourLength;
  for (const [colour, total] of [brightness, overRed, overBlue].entries()) {
    const mean = total / colourLength;
    for (let at = colour * colourLength, end = at + colourLength; at < end; at++) planes[at] -= mean;
    if (colour > 0) planes.fill(mean / 2, extras + (colour + 1) * cells, extras + (colour + 2) * cells);
  }
  for (let cell = 0; cell < cells; cell++) {
    planes[extras + cell] = (4 * ((cell % columns) + 0.5)) / columns - 2;
    planes[extras + cells + cell] = (4 * columns * (((cell / columns) | 0) + 0.5)) / cells - 2;
  }
  return planes;
}
