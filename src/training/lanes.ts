// Lanes from labels that mark rows.
import type { Plane } from '../contract/picture.ts';
import type { Line, PicturePoint } from '../contract/sighting.ts';
import { columnAt, midway, steadyFit } from '../vision/line.ts';

const SAMPLED_ROWS = 64;
const MIN_POINTS = 8;
/** A point further than this share of the width from the rest belongs to another row. */
const MAX_MISS = 0.015;

/** The middle of each white run at a height, leaving out any that the picture's side cuts. */
function rowsAt({ width, height, values }: Plane, y: number): number[] {
  const start = Math.floor(y * height) * width;
  const middles: number[] = [];
  for (let column = 1, first = -1; column < width; column++) {
    const [before, here] = [values[start + column - 1], values[start + column]];
    if (here && !before) first = column;
    else if (before && !here && first > 0) middles.push((first + column) / 2 / width);
  }
  return middles;
}

/** The lanes on either hand of a line that runs along one of the mask's rows. Nothing if it is a lane already. */
export function lanesBeside(line: Line, mask: Plane): Line[] | undefined {
  const sides: PicturePoint[][] = [[], []];
  let withRows = 0;
  let onRow = 0;
  for (let sample = 0; sample < SAMPLED_ROWS; sample++) {
    const y = (sample + 0.5) / SAMPLED_ROWS;
    const middles = rowsAt(mask, y);
    const own = middles.findIndex((x) => Math.abs(x - columnAt(line, y)) <= MAX_MISS);
    withRows += Number(middles.length > 0);
    if (own < 0) continue;
    onRow++;
    for (const [side, index] of [own - 1, own + 1].entries())
      if (index in middles) sides[side].push({ x: middles[index], y });
  }
  if (onRow <= withRows / 2) return undefined;
  return sides.flatMap((points) => {
    const next = steadyFit(points, { minPoints: MIN_POINTS, maxMiss: MAX_MISS });
    return next ? midway(next, line) : [];
  });
}
