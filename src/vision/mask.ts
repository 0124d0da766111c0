import { clamp } from '../contract/numbers.ts';
import type { Plane, Size } from '../contract/picture.ts';
import type { PicturePoint } from '../contract/sighting.ts';

const HALF = 127.5;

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
  // The columns from one cell's centre to the next. Most such spans are all black or all white.
  const spanEnds = new Int32Array(mask.width - 1);
  for (const [column, cell] of columns.cells.entries()) spanEnds[cell] = column + 1;
  const values = new Uint8Array(width * height);
  const blended = new Float32Array(mask.width);
  for (let row = 0; row < height; row++) {
    const upper = rows.cells[row] * mask.width;
    for (let cell = 0; cell < mask.width; cell++) {
      const above = mask.values[upper + cell];
      blended[cell] = above + (mask.values[upper + mask.width + cell] - above) * rows.shares[row];
    }
    const start = row * width;
    let whiteFrom = 0;
    for (let cell = 0, column = 0; cell < spanEnds.length; cell++) {
      const [left, right] = [blended[cell], blended[cell + 1]];
      const end = Math.max(column, spanEnds[cell]);
      if (left <= HALF || right <= HALF) {
        if (whiteFrom < column) values.fill(255, start + whiteFrom, start + column);
        whiteFrom = end;
        if (left > HALF || right > HALF)
          for (; column < end; column++)
            if (left + (right - left) * columns.shares[column] > HALF) values[start + column] = 255;
      }
      column = end;
    }
    values.fill(255, start + whiteFrom, start + width);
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
