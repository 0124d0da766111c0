// Judges the two sides against each other. In a field that it has not seen, the network often takes the whole picture
// for crop, or for stubble, yet still leans the right way between the two. That lean picks out the colours and
// textures that tell them apart in this one picture, and those place the boundary.
import { CholeskyDecomposition, Matrix } from 'ml-matrix';
import { clamp, ramp, sigmoid } from '../contract/numbers.ts';
import { isField, type ClassGrid } from './class-grid.ts';
import { DIRECTIONLESS_PLANES } from './texture.ts';

const PASSES = 3;
/** Against features of unit variance. */
const RIDGE = 0.03;
/** A few very sure cells must not decide the first pass. */
const MAX_LEAN = 8;
const BINS = 48;
const MIN_CELLS = 100;

/** Two kinds are believed from the first separation, and fully at the second, where they outweigh these log odds. */
const BELIEVED_SEPARATION = [3.3, 4.3] as const;
const MAX_PULL = 10;

export interface Contrast {
  /** The network's grid, pulled towards crop on the more crop-like kind and towards stubble on the other. */
  readonly grid: ClassGrid;
  /** How far apart the two kinds lie, in their own spreads. Any even texture, cut in two, gives about 3. */
  readonly separation: number;
}

/** The mean of each field cell and its eight neighbours, written one after another. */
function smoothInto(
  target: Float32Array,
  plane: Float32Array,
  cells: Int32Array,
  width: number,
  rowSums: Float32Array,
): void {
  for (let start = 0; start < plane.length; start += width) {
    for (let at = start, last = start + width - 1; at <= last; at++) {
      rowSums[at] = plane[at > start ? at - 1 : at] + plane[at] + plane[at < last ? at + 1 : at];
    }
  }
  for (let index = 0; index < cells.length; index++) {
    const at = cells[index];
    target[index] =
      (rowSums[at >= width ? at - width : at] + rowSums[at] + rowSums[at + width < plane.length ? at + width : at]) / 9;
  }
}

function meanProduct(first: Float32Array, second: Float32Array): number {
  let total = 0;
  for (let at = 0; at < first.length; at++) total += first[at] * second[at];
  return total / first.length;
}

function standardise(values: Float32Array): void {
  let total = 0;
  for (let at = 0; at < values.length; at++) total += values[at];
  const mean = total / values.length;
  const scale = 1 / Math.sqrt(Math.max(1e-6, meanProduct(values, values) - mean * mean));
  for (let at = 0; at < values.length; at++) values[at] = (values[at] - mean) * scale;
}

/** Otsu's threshold of standardised values, with the distance between the two groups' means and their separation. */
function bestSplit(values: Float32Array): { threshold: number; gap: number; separation: number } {
  const counts = new Int32Array(BINS);
  const totals = new Float32Array(BINS);
  for (let at = 0; at < values.length; at++) {
    const bin = clamp(Math.floor((values[at] / 6 + 0.5) * BINS), 0, BINS - 1);
    counts[bin]++;
    totals[bin] += values[at];
  }
  let best = { threshold: 0, gap: 1, explained: 0 };
  for (let bin = 0, count = 0, total = 0; bin < BINS - 1; bin++) {
    count += counts[bin];
    total += totals[bin];
    const explained = (total * total) / (count * (values.length - count));
    if (count < values.length && explained > best.explained) {
      best = {
        threshold: ((bin + 1) / BINS - 0.5) * 6,
        gap: -total / count - total / (values.length - count),
        explained,
      };
    }
  }
  return { ...best, separation: best.gap / Math.sqrt(Math.max(0.01, 1 - best.explained)) };
}

/** Nothing unless the field falls into two kinds. */
export function contrastSides(grid: ClassGrid, texture: Float32Array): Contrast | undefined {
  const { width, margin } = grid;
  const cells = new Int32Array(margin.length).map((_, cell) => cell).filter((cell) => isField(grid, cell));
  if (cells.length < MIN_CELLS) return undefined;
  const rowSums = new Float32Array(margin.length);
  const store = new Float32Array(DIRECTIONLESS_PLANES.length * cells.length);
  const features = DIRECTIONLESS_PLANES.map((plane, index) => {
    const feature = store.subarray(index * cells.length, (index + 1) * cells.length);
    smoothInto(feature, texture.subarray(plane * margin.length, (plane + 1) * margin.length), cells, width, rowSums);
    standardise(feature);
    return feature;
  });
  const correlations = Matrix.eye(features.length).mul(1 + RIDGE);
  for (let row = 0; row < features.length; row++) {
    for (let column = 0; column < row; column++) {
      const correlation = meanProduct(features[row], features[column]);
      correlations.set(row, column, correlation).set(column, row, correlation);
    }
  }
  const solver = new CholeskyDecomposition(correlations);

  const wanted = new Float32Array(cells.length).map((_, index) => clamp(margin[cells[index]], -MAX_LEAN, MAX_LEAN));
  const scores = new Float32Array(cells.length);
  let split = { threshold: 0, gap: 1, separation: 0 };
  for (let pass = 0; pass < PASSES; pass++) {
    const weights = solver.solve(Matrix.columnVector(features.map((feature) => meanProduct(feature, wanted))));
    scores.fill(0);
    for (const [index, feature] of features.entries()) {
      const weight = weights.get(index, 0);
      for (let at = 0; at < scores.length; at++) scores[at] += weight * feature[at];
    }
    standardise(scores);
    split = bestSplit(scores);
    for (let at = 0; at < scores.length; at++) wanted[at] = scores[at] > split.threshold ? 1 : 0;
  }

  const pull = MAX_PULL * ramp(split.separation, ...BELIEVED_SEPARATION);
  if (pull === 0) return undefined;
  const pulled = { ...grid, uncut: grid.uncut.slice(), harvested: grid.harvested.slice(), margin: margin.slice() };
  for (let at = 0; at < scores.length; at++) {
    const cell = cells[at];
    const field = grid.uncut[cell] + grid.harvested[cell];
    pulled.margin[cell] += pull * clamp((2 * (scores[at] - split.threshold)) / split.gap, -1.2, 1.2);
    pulled.uncut[cell] = field * sigmoid(pulled.margin[cell]);
    pulled.harvested[cell] = field - pulled.uncut[cell];
  }
  return { grid: pulled, separation: split.separation };
}
