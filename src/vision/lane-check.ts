import { quantile } from '../contract/numbers.ts';
import type { Plane } from '../contract/picture.ts';
import type { Line } from '../contract/sighting.ts';
import { columnAt } from './line.ts';

const MIN_ROW_LEVEL = 128;
/** Far off, the rows are too close together for the mask to place them. */
const MIN_LANE_CELLS = 8;
const MIN_HEIGHTS = 5;
/** As a share of half the lane's width. */
const MAX_OFF_MIDDLE = 0.25;

/**
 * Whether the mask shows that a lane's line is not midway between its rows. Nothing marks a lane's middle, so where
 * rows are wider apart than any it has learnt, the network puts the line at the usual distance from one of them.
 */
export function isOffMiddle(line: Line, { width, height, values }: Plane): boolean {
  const offs: number[] = [];
  for (let row = 0; row < height; row++) {
    const column = width * columnAt(line, (row + 0.5) / height) - 0.5;
    const cells = values.subarray(row * width, (row + 1) * width);
    const left = cells.findLastIndex((level, at) => at <= column && level >= MIN_ROW_LEVEL);
    const right = cells.findIndex((level, at) => at > column && level >= MIN_ROW_LEVEL);
    if (left >= 0 && right - left >= MIN_LANE_CELLS) offs.push((2 * column - left - right) / (right - left));
  }
  return offs.length >= MIN_HEIGHTS && Math.abs(quantile(offs, 0.5)) > MAX_OFF_MIDDLE;
}
