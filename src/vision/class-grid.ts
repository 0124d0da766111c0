import { BACKGROUND, HARVESTED, UNCUT, type Plane, type Size } from '../contract/picture.ts';
import { MASK_BLOCKS } from '../contract/mask-blocks.ts';

/** A network's verdict on each cell of a grid laid over the picture. */
export interface ClassGrid extends Size {
  /** Chances; what the two leave is background. */
  readonly uncut: Float32Array;
  readonly harvested: Float32Array;
  /** Log odds of uncut against harvested. */
  readonly margin: Float32Array;
}

/** From three planes of class scores, in the order of `CLASS_NAMES`. */
export function classGrid(scores: Float32Array, { width, height }: Size): ClassGrid {
  const cells = width * height;
  const uncut = new Float32Array(cells);
  const harvested = new Float32Array(cells);
  const margin = new Float32Array(cells);
  for (let cell = 0; cell < cells; cell++) {
    const uncutScore = scores[UNCUT * cells + cell];
    const harvestedScore = scores[HARVESTED * cells + cell];
    const backgroundScore = scores[BACKGROUND * cells + cell];
    const top = Math.max(uncutScore, harvestedScore, backgroundScore);
    const uncutWeight = Math.exp(uncutScore - top);
    const harvestedWeight = Math.exp(harvestedScore - top);
    const total = uncutWeight + harvestedWeight + Math.exp(backgroundScore - top);
    uncut[cell] = uncutWeight / total;
    harvested[cell] = harvestedWeight / total;
    margin[cell] = uncutScore - harvestedScore;
  }
  return { width, height, uncut, harvested, margin };
}

export function isField(grid: ClassGrid, cell: number): boolean {
  return grid.uncut[cell] + grid.harvested[cell] > 0.5;
}

/** Makes background of the blocks that show the machine. */
export function maskOut({ width, height, uncut, harvested }: ClassGrid, blocks: readonly number[]): void {
  const { columns, rows } = MASK_BLOCKS;
  for (const block of blocks) {
    const [left, right] = [0, 1].map((side) => Math.round((((block % columns) + side) * width) / columns));
    const [top, bottom] = [0, 1].map((side) => Math.round(((Math.floor(block / columns) + side) * height) / rows));
    for (let start = top * width; start < bottom * width; start += width) {
      uncut.fill(0, start + left, start + right);
      harvested.fill(0, start + left, start + right);
    }
  }
}

export function masksOf({ width, height, uncut, harvested }: ClassGrid): { mask: Plane; fieldMask: Plane } {
  const crop = new Uint8Array(uncut.length);
  const field = new Uint8Array(uncut.length);
  for (let cell = 0; cell < crop.length; cell++) {
    crop[cell] = uncut[cell] * 255 + 0.5;
    field[cell] = (uncut[cell] + harvested[cell]) * 255 + 0.5;
  }
  return { mask: { width, height, values: crop }, fieldMask: { width, height, values: field } };
}
