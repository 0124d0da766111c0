// How well a class grid bears out a boundary, as a few numbers from which its confidence is worked out.
import { clamp, sigmoid } from '../contract/numbers.ts';
import type { Boundary } from './boundary.ts';
import { isField, type ClassGrid } from './class-grid.ts';
import { columnAt } from './line.ts';

export const EVIDENCE_NAMES = [
  'cropSide',
  'cutSide',
  'lean',
  'sharpness',
  'separation',
  'coverage',
  'straightness',
  'reach',
  'uprightness',
  'familiarity',
] as const;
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

/** Of the whole picture. They come from `strangenessOf` and `contrastSides`. */
export interface PictureFacts {
  readonly strangeness: number;
  readonly separation?: number;
}

/** `grid` is the network's own, whichever way the boundary was found. */
export function gatherEvidence(
  grid: ClassGrid,
  { cropSide, fit, points }: Boundary,
  { strangeness, separation = 1 }: PictureFacts,
): Evidence {
  const { width, height, uncut, harvested, margin } = grid;
  const towardsCrop = cropSide === 'right' ? 1 : -1;
  const [crop, cut, step, cropMargin, cutMargin] = Array.from({ length: 5 }, () => new Mean());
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
      (intoCrop > 0 ? cropMargin : cutMargin).add(margin[cell]);
      if (distance < STEP_BAND * width) step.add(agreement);
    }
  }
  return {
    cropSide: logOdds(crop.value),
    cutSide: logOdds(cut.value),
    lean: Math.log1p(Math.max(0, cropMargin.value - cutMargin.value)),
    separation: Math.log(separation),
    sharpness: logOdds(step.value),
    coverage: Math.min(1, points.length / Math.max(1, rowsInView)),
    straightness: -Math.log(0.004 + fit.scatter) - 4,
    reach: -Math.log(fit.leverage / 2),
    uprightness: -Math.log1p(Math.abs(fit.x1 - fit.x0)),
    familiarity: -Math.log(Math.max(strangeness, 0.3)),
  };
}

export function confidenceOf(evidence: Evidence, { bias, weights }: Calibration): number {
  return sigmoid(EVIDENCE_NAMES.reduce((total, name) => total + weights[name] * evidence[name], bias));
}

/** Nearly all views of a field that was trained on are this near, and nearly none of any other. */
export const MAX_KNOWN_STRANGENESS = 0.65;

export function fieldKindOf({ familiarity }: Evidence): 'known' | 'new' {
  return familiarity >= -Math.log(MAX_KNOWN_STRANGENESS) ? 'known' : 'new';
}
