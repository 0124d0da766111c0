// Nothing marks a lane's middle. Where rows are wider apart than any it has learnt, the network puts the line at the
// usual distance from one of them, so its line is checked against the two rows in its mask.
import type { Plane } from '../contract/picture.ts';
import type { Line, PicturePoint } from '../contract/sighting.ts';
import { columnAt, midway, steadyFit } from './line.ts';

/** A row starts at the first level, and its blur goes on down to the second. */
const ROW_LEVEL = { core: 128, blur: 64 };
/** Far off, the rows are too close together for the mask to place them. */
const MIN_LANE_CELLS = 4;
const ROW_FIT = { minPoints: 5, maxMiss: 0.03 };
/** At the bottom of the picture, in shares of its width: well short of what would mislead. */
const MAX_OFF_MIDDLE = 0.06;

/** In cells, going outward from a row's nearest one. Nothing if the picture's side cuts it. */
function rowMiddle(cells: Uint8Array, nearest: number, outward: -1 | 1): number | undefined {
  let [weight, moment] = [0, 0];
  let at = nearest - outward;
  do {
    weight += cells[at];
    moment += cells[at] * at;
    at += outward;
  } while (cells[at] >= ROW_LEVEL.blur);
  return at in cells && weight > 0 ? moment / weight + 0.5 : undefined;
}

/** Whether a lane's line runs midway between its two rows. Nothing if the mask does not show both. */
export function isMidway(line: Line, { width, height, values }: Plane): boolean | undefined {
  const sides: PicturePoint[][] = [[], []];
  for (let row = 0; row < height; row++) {
    const y = (row + 0.5) / height;
    const column = width * columnAt(line, y) - 0.5;
    const cells = values.subarray(row * width, (row + 1) * width);
    const left = cells.findLastIndex((level, at) => at <= column && level >= ROW_LEVEL.core);
    const right = cells.findIndex((level, at) => at > column && level >= ROW_LEVEL.core);
    if (left >= 0 && right >= 0 && right - left < MIN_LANE_CELLS) continue;
    for (const [side, nearest] of [left, right].entries()) {
      const middle = nearest < 0 ? undefined : rowMiddle(cells, nearest, side === 0 ? -1 : 1);
      if (middle !== undefined) sides[side].push({ x: middle / width, y });
    }
  }
  const [left, right] = sides.map((points) => steadyFit(points, ROW_FIT));
  return left && right && Math.abs(midway(left, right).x1 - line.x1) < MAX_OFF_MIDDLE;
}
