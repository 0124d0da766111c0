// A mask that answers each mark at once: a ridge regression from texture, and from the model's own reading, to the marks.
import { Matrix, solve } from 'ml-matrix';
import { clamp, sigmoid } from '../contract/numbers.ts';
import { BACKGROUND, CLASS_NAMES, HARVESTED, UNCUT, UNLABELLED, type Plane } from '../contract/picture.ts';
import { classGrid, masksOf } from './class-grid.ts';
import type { NetworkOutput } from './read-edge.ts';
import { APPEARANCE_PLANES } from './texture.ts';

const RIDGE = 0.003;
/** The model's word is taken for whole rows of sky or machine. A patch that it calls so may be a crop new to it. */
const SURE_BACKGROUND = 0.2;
const MAX_CELLS_PER_CLASS = 1500;

/** For each cell: a constant, the model's chances, and the mean appearance of the cell and its neighbours. */
export function quickFeatures({ size, scores, texture }: NetworkOutput): number[][] {
  const { width, height } = size;
  const { uncut, harvested } = classGrid(scores, size);
  return Array.from(uncut, (chance, cell) => {
    const [column, row] = [cell % width, Math.floor(cell / width)];
    const around = [-1, 0, 1].flatMap((down) =>
      [-1, 0, 1].map((across) => clamp(row + down, 0, height - 1) * width + clamp(column + across, 0, width - 1)),
    );
    const appearance = APPEARANCE_PLANES.map(
      (plane) => around.reduce((total, at) => total + texture[plane * uncut.length + at], 0) / 9,
    );
    return [1, chance, harvested[cell], ...appearance];
  });
}

export interface MarkedCells {
  readonly features: readonly number[][];
  /** A class for each cell. */
  readonly classes: Uint8Array;
}

/** The chance of crop in the frame shown, given the marks on it and on others. With too few marks, the model's own. */
export function quickMask(output: NetworkOutput, shown: MarkedCells, others: readonly MarkedCells[]): Plane {
  const frames = [shown, ...others];
  const byClass = CLASS_NAMES.map((_, kind) =>
    frames.flatMap(({ features, classes }) => features.filter((__, cell) => classes[cell] === kind)),
  );
  const { mask } = masksOf(classGrid(output.scores, output.size));
  if (byClass[UNCUT].length > 0 && byClass[HARVESTED].length > 0) {
    const { width } = output.size;
    for (let start = 0; start < shown.classes.length; start += width) {
      const row = shown.features.slice(start, start + width);
      const isUnmarked = shown.classes.subarray(start, start + width).every((kind) => kind === UNLABELLED);
      if (isUnmarked && row.every(([, uncut, harvested]) => uncut + harvested < SURE_BACKGROUND))
        byClass[BACKGROUND].push(...row);
    }
    const length = shown.features[0].length;
    const products = Matrix.eye(length).mul(RIDGE);
    const targets = Matrix.zeros(length, CLASS_NAMES.length);
    for (const [kind, rows] of byClass.entries()) {
      if (rows.length === 0) continue;
      // Each class counts the same, however much of it has been marked.
      const cells = new Matrix(rows.filter((_, index) => index % Math.ceil(rows.length / MAX_CELLS_PER_CLASS) === 0));
      products.add(cells.transpose().mmul(cells).div(cells.rows));
      targets.setColumn(kind, cells.mean('column'));
    }
    const scores = new Matrix([...shown.features]).mmul(solve(products, targets));
    for (let cell = 0; cell < mask.values.length; cell++) {
      const lead = scores.get(cell, UNCUT) - Math.max(scores.get(cell, HARVESTED), scores.get(cell, BACKGROUND));
      mask.values[cell] = 255 * sigmoid(5 * lead);
    }
  }
  for (const [cell, kind] of shown.classes.entries())
    if (kind !== UNLABELLED) mask.values[cell] = kind === UNCUT ? 255 : 0;
  return mask;
}
