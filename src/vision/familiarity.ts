// The test of familiarity: does this crop look like a crop that the model was trained on, and this stubble like a stubble?
import { APPEARANCE_PLANES, APPEARANCE_SPREADS } from './texture.ts';

/** A patch of fewer cells than this has no steady appearance. */
const MIN_CELLS = 40;

/** The mean texture and colour of one class in one picture, in units of their usual spread. */
export type Appearance = readonly number[];

export interface Familiar {
  readonly uncut: readonly Appearance[];
  readonly harvested: readonly Appearance[];
}

/** Over the cells whose share of the class is above half of `whole`. */
export function appearanceOf(
  texture: Float32Array,
  shares: Float32Array | Uint8Array,
  whole: number,
): Appearance | undefined {
  const totals = APPEARANCE_PLANES.map(() => 0);
  let count = 0;
  for (let cell = 0; cell < shares.length; cell++) {
    if (shares[cell] <= whole / 2) continue;
    count++;
    for (let index = 0; index < totals.length; index++)
      totals[index] += texture[APPEARANCE_PLANES[index] * shares.length + cell];
  }
  return count < MIN_CELLS ? undefined : totals.map((total, index) => total / count / APPEARANCE_SPREADS[index]);
}

/** The mean squared difference from the most similar one known. */
export function distanceToNearest(appearance: Appearance, known: readonly Appearance[]): number {
  let nearest = Infinity;
  for (const other of known) {
    let squares = 0;
    for (let index = 0; index < other.length && squares < nearest; index++) {
      const difference = appearance[index] - other[index];
      squares += difference * difference;
    }
    nearest = Math.min(nearest, squares);
  }
  return nearest / appearance.length;
}

/** Of the stranger of the two classes that are in view. */
export function strangenessOf(
  texture: Float32Array,
  chances: Record<'uncut' | 'harvested', Float32Array>,
  familiar: Familiar,
): number {
  const distances = (['uncut', 'harvested'] as const).map((kind) => {
    const appearance = appearanceOf(texture, chances[kind], 1);
    return appearance ? distanceToNearest(appearance, familiar[kind]) : 0;
  });
  return Math.max(...distances);
}
