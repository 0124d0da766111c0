import { clamp } from '../contract/numbers.ts';
import type { Plane, Size } from '../contract/picture.ts';
import type { PicturePoint } from '../contract/sighting.ts';

/** For each output position, the input cell at or before its centre and the share that the next cell gets. */
function interpolation(from: number, to: number): { cells: Int32Array; shares: Float32Array } {
  const positions = Float32Array.from({ length: to }, (_, at) => clamp(((at + 0.5) * from) / to - 0.5, 0, from - 1));
  const cells = Int32Array.from(positions, (position) => Math.min(Math.floor(position), from - 2));
  return { cells, shares: positions.map((position, at) => position - cells[at]) };
}

/** A coarse grid of chances as a black and white mask of any size, its outline placed between the cells. */
export function enlargeMask(mask: Plane, { width, height }: Size): Plane {
  const columns = interpolation(mask.width, width);
  const rows = interpolation(mask.height, height);
  const values = new Uint8Array(width * height);
  const blended = new Float32Array(mask.width);
  for (let row = 0; row < height; row++) {
    const upper = rows.cells[row] * mask.width;
    for (let cell = 0; cell < mask.width; cell++) {
      const above = mask.values[upper + cell];
      blended[cell] = above + (mask.values[upper + mask.width + cell] - above) * rows.shares[row];
    }
    for (let column = 0; column < width; column++) {
      const left = blended[columns.cells[column]];
      const chance = left + (blended[columns.cells[column] + 1] - left) * columns.shares[column];
      values[row * width + column] = chance > 127.5 ? 255 : 0;
    }
  }
  return { width, height, values };
}

/** The mask's value at a point, 0 to 1, between its cells. */
export function chanceAt({ width, height, values }: Plane, { x, y }: PicturePoint): number {
  const column = clamp(x * width - 0.5, 0, width - 1.001);
  const row = clamp(y * height - 0.5, 0, height - 1.001);
  const at = Math.floor(row) * width + Math.floor(column);
  const along = (start: number): number => values[start] + (values[start + 1] - values[start]) * (column % 1);
  return (along(at) + (along(at + width) - along(at)) * (row % 1)) / 255;
}
