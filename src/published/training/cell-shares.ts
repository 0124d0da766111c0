import type { LabelledPicture } from '../../contract/picture.ts';

/** Each of the first classes' share of each cell: what the cross-entropy takes. */
export function cellShares({ width, height, classes }: LabelledPicture, cellPx: number, kinds: number): Float32Array {
  const columns = width / cellPx;
  const cells = (columns * height) / cellPx;
  const shares = new Float32Array(kinds * cells);
  for (let row = 0, pixel = 0; row < height; row++) {
    const firstCell = Math.floor(row / cellPx) * columns;
    for (let column = 0; column < width; column++, pixel++)
      if (classes[pixel] < kinds) shares[classes[pixel] * cells + firstCell + ((column / cellPx) | 0)] += cellPx ** -2;
  }
  return shares;
}
