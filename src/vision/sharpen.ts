// The network places the boundary to a pixel or two. Where the picture shows a step in colour there, that places it better.
import { quantile } from '../contract/numbers.ts';
import type { Picture } from '../contract/picture.ts';
import type { PicturePoint } from '../contract/sighting.ts';
import type { Boundary } from './boundary.ts';
import { columnAt, fitLine } from './line.ts';
import { CELL_PX } from './texture.ts';

/** Steps are looked for this far to either side, each between means over `STEP_PX`. */
const REACH_PX = 5;
const STEP_PX = 3;
const HALF_PX = REACH_PX + STEP_PX;
/** How far the network usually is from the truth. */
const USUAL_MISS_PX = 4;
/** A step of this size, in levels of 255, counts as much as the network's own word. */
const TELLING_STEP = 8;

const MIN_STRAY_PX = 2;
/** Times the median distance from the line. */
const STRAY_FACTOR = 3.5;
const MIN_KEPT_SHARE = 0.8;

/** Running totals of each channel across the boundary, summed along it. */
const totals = new Float32Array(3 * (2 * HALF_PX + 1));

function sharpened({ width, height, rgb }: Picture, point: PicturePoint, slopePx: number): PicturePoint {
  totals.fill(0);
  for (let offset = -CELL_PX / 2; offset < CELL_PX / 2; offset++) {
    const left = point.x * width + slopePx * (offset + 0.5) - HALF_PX;
    if (left < 0 || left + 2 * HALF_PX + 1 > width) return point;
    const share = left % 1;
    const start = ((Math.round(point.y * height) + offset) * width + Math.floor(left)) * 3;
    for (let at = 0; at < 6 * HALF_PX; at++)
      totals[at + 3] += rgb[start + at] + share * (rgb[start + at + 3] - rgb[start + at]);
  }
  for (let at = 3; at < totals.length; at++) totals[at] += totals[at - 3];
  let weights = 1;
  let shiftPx = 0;
  for (let shift = -REACH_PX; shift <= REACH_PX; shift++) {
    let squares = 0;
    for (let at = 3 * (HALF_PX + shift); at < 3 * (HALF_PX + shift + 1); at++) {
      squares +=
        ((totals[at + 3 * STEP_PX] - 2 * totals[at] + totals[at - 3 * STEP_PX]) / (STEP_PX * CELL_PX * TELLING_STEP)) **
        2;
    }
    const weight = (squares * Math.exp(-0.5 * (shift / USUAL_MISS_PX) ** 2)) ** 3;
    weights += weight;
    shiftPx += weight * shift;
  }
  return { x: point.x + shiftPx / weights / width, y: point.y };
}

/** Drops the few points, mostly at the ends, that lie far off a boundary that is otherwise clean. A ragged one keeps all. */
function withoutStrays(points: readonly PicturePoint[], minStray: number): readonly PicturePoint[] {
  let kept = points;
  while (kept.length > MIN_KEPT_SHARE * points.length) {
    const line = fitLine(kept);
    const strays = kept.map(({ x, y }) => Math.abs(x - columnAt(line, y)));
    const worst = Math.max(...strays);
    if (worst < minStray || worst < STRAY_FACTOR * quantile(strays, 0.5)) break;
    kept = kept.toSpliced(strays.indexOf(worst), 1);
  }
  return kept;
}

export function sharpen(boundary: Boundary, picture: Picture): Boundary {
  const slopePx = ((boundary.fit.x1 - boundary.fit.x0) * picture.width) / picture.height;
  const points = withoutStrays(
    boundary.points.map((point) => sharpened(picture, point, slopePx)),
    MIN_STRAY_PX / picture.width,
  );
  return { ...boundary, points, fit: fitLine(points) };
}
