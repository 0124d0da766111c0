// Finds the one boundary between standing crop and stubble that best explains a class grid.
import { clamp, sigmoid } from '../contract/numbers.ts';
import { CROP_SIDES, type CropSide, type Line, type PicturePoint } from '../contract/sighting.ts';
import { type ClassGrid } from './class-grid.ts';
import { columnAt, fitLine, type LineFit } from './line.ts';

/** A line is judged by this share of the width on either hand, so the far side of a last strip does not count. */
const SIDE_BAND = 0.25;
/** How far a bend or a bite out of the crop may stray from the line and still be the same boundary. */
const MAX_STRAY = 0.09;
/** Widths for each height. A flatter boundary is the end of the crop, not an edge to follow. */
const MAX_SLOPE = 3.5;
/** Fewer rows of boundary than this share of the picture give no direction. */
const MIN_ROW_SHARE = 0.15;
const MIN_FIELD_CHANCE = 0.85;
/** Lines are tried through pairs of at most this many points, which bounds the time on any picture. */
const MAX_ANCHORS = 12;
/** The edge being followed keeps its place until another is this many times as well supported. */
const HOLD_FACTOR = 3;

export interface Boundary {
  readonly cropSide: CropSide;
  readonly fit: LineFit;
  readonly points: readonly PicturePoint[];
}

/** Each row's places where stubble turns to crop with the crop on this side, placed between cells. */
function crossingsByRow(grid: ClassGrid, cropSide: CropSide): PicturePoint[][] {
  const { width, height, uncut, harvested, margin } = grid;
  return Array.from({ length: height }, (_, row) => {
    const crossings: PicturePoint[] = [];
    for (let column = 0, cell = row * width; column < width - 1; column++, cell++) {
      const cropOnLeft = margin[cell] > 0;
      if (cropOnLeft === margin[cell + 1] > 0 || cropOnLeft !== (cropSide === 'left')) continue;
      // In a cell that is partly sky or machine, the boundary does not pass through the middle of the row.
      if (Math.min(uncut[cell] + harvested[cell], uncut[cell + 1] + harvested[cell + 1]) < MIN_FIELD_CHANCE) continue;
      const left = sigmoid(margin[cell]);
      const share = (left - 0.5) / (left - sigmoid(margin[cell + 1]) || 1);
      crossings.push({ x: (column + 0.5 + share) / width, y: (row + 0.5) / height });
    }
    return crossings;
  });
}

/** Running totals along each row of crop less stubble. */
function rowTotals({ width, height, uncut, harvested }: ClassGrid): Float32Array {
  const totals = new Float32Array((width + 1) * height);
  for (let row = 0; row < height; row++) {
    for (let column = 0, at = row * (width + 1); column < width; column++, at++) {
      totals[at + 1] = totals[at] + uncut[row * width + column] - harvested[row * width + column];
    }
  }
  return totals;
}

/** How much more crop lies just right of the line than just left of it, over the rows in which it is in view. */
function stepAcross({ width, height }: ClassGrid, totals: Float32Array, line: Line): number {
  const band = Math.round(SIDE_BAND * width);
  let step = 0;
  for (let row = 0; row < height; row++) {
    const column = clamp(Math.round(columnAt(line, (row + 0.5) / height) * width), 0, width);
    const reach = Math.min(band, column, width - column);
    const at = row * (width + 1) + column;
    // The same reach on both hands, so that solid crop scores nothing wherever the line lies.
    if (reach > 0) step += (totals[at + reach] - 2 * totals[at] + totals[at - reach]) / reach;
  }
  return step;
}

function nearestCrossings(rows: readonly PicturePoint[][], line: Line): PicturePoint[] {
  const points: PicturePoint[] = [];
  for (const crossings of rows) {
    let nearest: PicturePoint | undefined;
    let nearestStray = MAX_STRAY;
    for (const point of crossings) {
      const stray = Math.abs(point.x - columnAt(line, point.y));
      if (stray < nearestStray) [nearest, nearestStray] = [point, stray];
    }
    if (nearest) points.push(nearest);
  }
  return points;
}

function candidateLines(rows: readonly PicturePoint[][]): Line[] {
  const crossings = rows.flat();
  const every = Math.ceil(crossings.length / MAX_ANCHORS);
  const anchors = crossings.filter((_, index) => index % every === 0);
  const lines: Line[] = [];
  for (const upper of anchors) {
    for (const lower of anchors) {
      if (lower.y - upper.y < MIN_ROW_SHARE / 2) continue;
      const slope = (lower.x - upper.x) / (lower.y - upper.y);
      if (Math.abs(slope) <= MAX_SLOPE)
        lines.push({ x0: upper.x - slope * upper.y, x1: upper.x + slope * (1 - upper.y) });
    }
  }
  return lines;
}

function settle(rows: readonly PicturePoint[][], start: Line, cropSide: CropSide): Boundary | undefined {
  let boundary: Boundary | undefined;
  for (let pass = 0; pass < 3; pass++) {
    const points = nearestCrossings(rows, boundary?.fit ?? start);
    if (points.length < MIN_ROW_SHARE * rows.length) return undefined;
    boundary = { cropSide, fit: fitLine(points), points };
  }
  return boundary && Math.abs(boundary.fit.x1 - boundary.fit.x0) <= MAX_SLOPE ? boundary : undefined;
}

/** With two edges in view, the one with the crop on `followedSide` is preferred. */
export function findBoundary(grid: ClassGrid, followedSide?: CropSide): Boundary | undefined {
  const totals = rowTotals(grid);
  let best: Boundary | undefined;
  let bestSupport = 0;
  for (const cropSide of CROP_SIDES) {
    const weight = (cropSide === 'right' ? 1 : -1) * (cropSide === followedSide ? HOLD_FACTOR : 1);
    const rows = crossingsByRow(grid, cropSide);
    let start: Line | undefined;
    let support = bestSupport;
    for (const line of candidateLines(rows)) {
      const step = weight * stepAcross(grid, totals, line);
      if (step > support) [start, support] = [line, step];
    }
    const boundary = start && settle(rows, start, cropSide);
    if (boundary) [best, bestSupport] = [boundary, support];
  }
  return best;
}
