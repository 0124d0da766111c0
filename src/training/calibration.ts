import { Matrix, solve } from 'ml-matrix';
import { rounded, sigmoid } from '../contract/numbers.ts';
import { EVIDENCE_NAMES, type Calibration, type Evidence } from '../vision/evidence.ts';

/** A line that a model proposed in a field that it had never seen, and whether it was right. */
export interface Trial {
  readonly evidence: Evidence;
  readonly right: boolean;
}

const RIDGE = 2;
const NEWTON_STEPS = 12;

function logisticRegression(trials: readonly Trial[], names: readonly (keyof Evidence)[]): number[] {
  const design = new Matrix(trials.map(({ evidence }) => [1, ...names.map((name) => evidence[name])]));
  const transposed = design.transpose();
  const weights = Matrix.zeros(design.columns, 1);
  for (let step = 0; step < NEWTON_STEPS; step++) {
    const chances = design.mmul(weights).to1DArray().map(sigmoid);
    const errors = Matrix.columnVector(chances.map((chance, index) => chance - Number(trials[index].right)));
    const slope = transposed.mmul(errors).add(Matrix.mul(weights, RIDGE));
    const weighted = design.clone().mulColumnVector(chances.map((chance) => chance * (1 - chance)));
    weights.sub(solve(transposed.mmul(weighted).add(Matrix.eye(design.columns).mul(RIDGE)), slope));
  }
  return weights.to1DArray();
}

/** Worse evidence must never raise the confidence, so a measure that would get a negative weight is left out. */
export function fitCalibration(
  trials: readonly Trial[],
  names: readonly (keyof Evidence)[] = EVIDENCE_NAMES,
): Calibration {
  if (trials.length === 0) throw new Error('the model proposed no lines to calibrate it on; it needs more training');
  const [bias, ...weights] = logisticRegression(trials, names);
  const lowest = Math.min(...weights);
  if (lowest < 0) return fitCalibration(trials, names.toSpliced(weights.indexOf(lowest), 1));
  const entries = EVIDENCE_NAMES.map((name) => [name, rounded(weights[names.indexOf(name)] ?? 0, 4)]);
  return { bias: rounded(bias, 4), weights: Object.fromEntries(entries) as Evidence };
}
