// The edge finder of Kim et al. (2021): the mask's side contour, trimmed, and the mean of its Hough lines.
import { RAD_PER_DEG } from '../../contract/numbers.ts';
import type { Plane } from '../../contract/picture.ts';
import type { CropSide, Edge, Line, PicturePoint } from '../../contract/sighting.ts';
import { enlargeMask } from '../../vision/mask.ts';

const SIDE_PX = 360;
const TRIMMED_SHARE = 0.1;
const MIN_CONTOUR_ROWS = 36;
const MAX_LEAN_DEG = 75;
const BIN_PX = 6;
/** Lines with this share of the best one's votes are averaged. */
const VOTE_SHARE = 0.6;
/** The console draws the line over the rows of these points, and fits its curve to them. */
const BOUNDARY_EVERY_ROWS = 8;

const BINS = 2 * Math.ceil((SIDE_PX * Math.SQRT1_2) / BIN_PX);
const LEANS_RAD = Array.from({ length: 2 * MAX_LEAN_DEG + 1 }, (_, at) => (at - MAX_LEAN_DEG) * RAD_PER_DEG);

/** In each row, the outermost pixel of the crop's outline. On a black and white mask, Canny finds just that outline. */
function sideContour({ values }: Plane, cropSide: CropSide): PicturePoint[] {
  const points: PicturePoint[] = [];
  for (let row = 0; row < SIDE_PX; row++) {
    const pixels = values.subarray(row * SIDE_PX, (row + 1) * SIDE_PX);
    const column = cropSide === 'left' ? pixels.lastIndexOf(255) + 1 : pixels.indexOf(255);
    if (column > 0 && column < SIDE_PX) points.push({ x: column / SIDE_PX, y: (row + 0.5) / SIDE_PX });
  }
  return points;
}

export function meanHoughLine(points: readonly PicturePoint[]): Line {
  const binsPerSide = SIDE_PX / BIN_PX;
  const votes = new Uint16Array(LEANS_RAD.length * BINS);
  const [xs, ys] = (['x', 'y'] as const).map((axis) => Float64Array.from(points, (point) => point[axis] - 0.5));
  let mostVotes = 0;
  for (const [lean, leanRad] of LEANS_RAD.entries()) {
    const [across, down] = [Math.cos(leanRad) * binsPerSide, Math.sin(leanRad) * binsPerSide];
    const middle = (lean + 0.5) * BINS;
    for (let at = 0; at < xs.length; at++)
      mostVotes = Math.max(mostVotes, ++votes[(middle + xs[at] * across - ys[at] * down) | 0]);
  }
  let [total, leanRad, distance] = [0, 0, 0];
  for (let at = 0; at < votes.length; at++) {
    if (votes[at] < VOTE_SHARE * mostVotes) continue;
    total += votes[at];
    leanRad += votes[at] * LEANS_RAD[Math.floor(at / BINS)];
    distance += (votes[at] * ((at % BINS) + 0.5 - BINS / 2)) / binsPerSide;
  }
  const middle = 0.5 + distance / total / Math.cos(leanRad / total);
  const slope = Math.tan(leanRad / total);
  return { x0: middle - slope / 2, x1: middle + slope / 2 };
}

/** The side of the picture on which the crop's centre lies, against that of everything else. */
function cropSideOf({ width, values }: Plane): CropSide {
  let moment = 0;
  for (let cell = 0; cell < values.length; cell++) if (values[cell] > 127) moment += (cell % width) - (width - 1) / 2;
  return moment < 0 ? 'left' : 'right';
}

export function houghEdge(mask: Plane): Edge | undefined {
  const cropSide = cropSideOf(mask);
  const contour = sideContour(enlargeMask(mask, { width: SIDE_PX, height: SIDE_PX }), cropSide);
  if (contour.length < MIN_CONTOUR_ROWS) return undefined;
  const trimmed = Math.round(TRIMMED_SHARE * contour.length);
  const points = contour.slice(trimmed, -trimmed);
  return {
    line: { ...meanHoughLine(points), cropSide },
    boundary: points.filter((_, at) => at % BOUNDARY_EVERY_ROWS === 0),
  };
}
