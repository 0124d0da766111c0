// How well a class grid bears out a boundary, as a few numbers from which its confidence is worked out.
import { clamp, sigmoid } from '../contract/numbers.ts';
import type { Boundary } from './boundary.ts';
import { isField, type ClassGrid } from './class-grid.ts';
import { columnAt } from './line.ts';

export const EVIDENCE_NAMES = ['cropSide', 'cutSide', 'sharpness', 'coverage', 'straightness', 'familiarity'] as const;
export type Evidence = Record<(typeof EVIDENCE_NAMES)[number], number>;

/** A logistic model of whether a line is right. */
export interface Calibration {
  readonly bias: number;
  readonly weights: Evidence;
}

/** Each side is judged over this share of the width, and the step across the line over the nearer one. */
const SIDE_BAND = 0.4;
const STEP_BAND = 0.08;

/** Log odds of a share, kept finite. */
function logOdds(share: number): number {
  const kept = clamp(share, 0.004, 0.996);
  return Math.log(kept / (1 - kept));
}

class Mean {
  #total = 0;
  #count = 0;

  add(value: number): void {
    this.#total += value;
    this.#count++;
  }

  get value(): number {
    return this.#count > 0 ? this.#total / this.#count : 0.5;
  }
}

/** `strangeness` is 1 for a picture like those that the model was trained on. */
export function gatherEvidence(grid: ClassGrid, { cropSide, fit, points }: Boundary, strangeness: number): Evidence {
  const { width, height, uncut, harvested } = grid;
  const towardsCrop = cropSide === 'right' ? 1 : -1;
  const [crop, cut, step] = [new Mean(), new Mean(), new Mean()];
  const boundaryAt = new Map(points.map(({ x, y }) => [Math.floor(y * height), x]));
  // A slanted boundary smears over more cells of each row.
  const smear = 0.5 + Math.abs(fit.x1 - fit.x0) / 2;
  let rowsInView = 0;
  for (let row = 0; row < height; row++) {
    const edgeColumn = (boundaryAt.get(row) ?? columnAt(fit, (row + 0.5) / height)) * width;
    if (edgeColumn > 1 && edgeColumn < width - 1 && isField(grid, row * width + Math.floor(edgeColumn))) rowsInView++;
    for (let column = 0, cell = row * width; column < width; column++, cell++) {
      const intoCrop = (column + 0.5 - edgeColumn) * towardsCrop;
      const distance = Math.abs(intoCrop) - smear;
      if (distance < 0 || distance > SIDE_BAND * width || !isField(grid, cell)) continue;
      const agreement = (intoCrop > 0 ? uncut[cell] : harvested[cell]) / (uncut[cell] + harvested[cell]);
      (intoCrop > 0 ? crop : cut).add(agreement);
      if (distance < STEP_BAND * width) step.add(agreement);
    }
  }
  return {
    cropSide: logOdds(crop.value),
    cutSide: logOdds(cut.value),
    sharpness: logOdds(step.value),
    coverage: Math.min(1, points.length / Math.max(1, rowsInView)),
    straightness: -Math.log(0.004 + fit.scatter * fit.leverage) - 3,
    familiarity: -Math.log(Math.max(1, strangeness)),
  };
}

export function confidenceOf(evidence: Evidence, { bias, weights }: Calibration): number {
  return sigmoid(EVIDENCE_NAMES.reduce((total, name) => total + weights[name] * evidence[name], bias));
}
