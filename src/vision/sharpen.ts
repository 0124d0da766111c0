// The network places the boundary to a pixel or two. The picture's own pixels place it better: it lies where they stop
// looking like the crop just inside it. The strongest step would not do, as that is often the far side of a shadow.
import { clamp, quantile } from '../contract/numbers.ts';
import type { Picture } from '../contract/picture.ts';
import type { PicturePoint } from '../contract/sighting.ts';
import type { Boundary } from './boundary.ts';
import { columnAt, fitLine } from './line.ts';

/** The boundary is looked for this far to either side, and the crop sampled over as many pixels again further in. */
const REACH_PX = 5;
const SAMPLE_PX = 6;
const LENGTH_PX = 2 * REACH_PX + SAMPLE_PX;
/** Pixels are pooled along the boundary over this many rows. */
const ROWS_PX = 10;
/** How far the network usually is from the truth. */
const USUAL_MISS_PX = 2;
/** Beyond this many squared spreads from the crop's look, a strip is more likely something else. */
const UNLIKE = 10;
/** Across a strong step, the boundary is where half of it is done: a quarter, in squares. */
const HALF_WAY = 0.25;
const LOG_ODDS_PER_STRIP = 5;
const MIN_SPREAD_LEVELS = 1.5;
const MIN_STRAY_PX = 2;
/** Times the median distance from the line. */
const STRAY_FACTOR = 3.5;
const MIN_KEPT_SHARE = 0.8;

/** Brightness, redness, blueness and roughness of each strip along the boundary, from inside the crop outwards. */
const MEASURES = 4;
const strips = new Float32Array(MEASURES * LENGTH_PX);
const unlikeness = new Float32Array(LENGTH_PX);

function measureStrips(
  { width, height, rgb }: Picture,
  point: PicturePoint,
  slopePx: number,
  outwards: number,
): boolean {
  strips.fill(0);
  const top = clamp(Math.round(point.y * height) - ROWS_PX / 2, 0, height - ROWS_PX);
  for (let row = top; row < top + ROWS_PX; row++) {
    const first = Math.floor(
      point.x * width + slopePx * (row + 0.5 - point.y * height) - outwards * (REACH_PX + SAMPLE_PX - 0.5),
    );
    const last = first + outwards * (LENGTH_PX - 1);
    if (Math.min(first, last) < 1 || Math.max(first, last) >= width - 1) return false;
    for (let strip = 0, at = (row * width + first) * 3; strip < strips.length; strip += MEASURES, at += 3 * outwards) {
      const green = rgb[at + 1];
      strips[strip] += green;
      strips[strip + 1] += rgb[at] - green;
      strips[strip + 2] += rgb[at + 2] - green;
      strips[strip + 3] += Math.abs(green - rgb[at + 1 - 3 * outwards]);
    }
  }
  return true;
}

function sharpened(picture: Picture, point: PicturePoint, slopePx: number, outwards: number): PicturePoint {
  if (!measureStrips(picture, point, slopePx, outwards)) return point;
  unlikeness.fill(0);
  for (let measure = 0; measure < MEASURES; measure++) {
    let total = 0;
    let squares = 0;
    for (let at = measure; at < MEASURES * SAMPLE_PX; at += MEASURES) {
      total += strips[at];
      squares += strips[at] ** 2;
    }
    const mean = total / SAMPLE_PX;
    const variance = squares / SAMPLE_PX - mean * mean + (MIN_SPREAD_LEVELS * ROWS_PX) ** 2;
    for (let strip = SAMPLE_PX; strip < LENGTH_PX; strip++)
      unlikeness[strip] += (strips[MEASURES * strip + measure] - mean) ** 2 / variance;
  }
  const tolerance = Math.max(UNLIKE, HALF_WAY * Math.max(...unlikeness));
  // Crop-like all the way out: the two sides differ in nothing measured here, and the network's word stands.
  if (Math.max(...unlikeness) < UNLIKE) return point;
  let logOdds = 0;
  let weights = 0;
  let shiftPx = 0;
  for (let shift = -REACH_PX; shift <= REACH_PX; shift++) {
    const weight = Math.exp(logOdds - 0.5 * (shift / USUAL_MISS_PX) ** 2);
    weights += weight;
    shiftPx += weight * shift;
    logOdds +=
      LOG_ODDS_PER_STRIP *
      Math.max(-1, 1 - unlikeness[Math.min(LENGTH_PX - 1, SAMPLE_PX + REACH_PX + shift)] / tolerance);
  }
  return { x: point.x + (outwards * shiftPx) / weights / picture.width, y: point.y };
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
    boundary.points.map((point) => sharpened(picture, point, slopePx, boundary.cropSide === 'left' ? 1 : -1)),
    MIN_STRAY_PX / picture.width,
  );
  return { ...boundary, points, fit: fitLine(points) };
}
