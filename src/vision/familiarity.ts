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

/** The mean squared difference from the most similar one known. `known` holds their measures end to end. */
export function distanceToNearest(appearance: Appearance, known: ArrayLike<number>): number {
  const [first, second, third, fourth] = appearance;
  const { length } = appearance;
  let nearest = Infinity;
  for (let start = 0; start < known.length; start += length) {
    // Four measures rule out nearly every one, without a branch to mispredict.
    const [a, b, c, d] = [
      first - known[start],
      second - known[start + 1],
      third - known[start + 2],
      fourth - known[start + 3],
    ];
    let squares = a * a + b * b + c * c + d * d;
    if (squares >= nearest) continue;
    for (let index = 4; index < length; index++) {
      const difference = appearance[index] - known[start + index];
      squares += difference * difference;
    }
    if (squares < nearest) nearest = squares;
  }
  return nearest / length;
}

const packed = new WeakMap<readonly Appearance[], Float64Array>();

function endToEnd(known: readonly Appearance[]): Float64Array {
  const measures = packed.get(known) ?? Float64Array.from(known.flat());
  packed.set(known, measures);
  return measures;
}

/** Of the stranger of the two classes that are in view. */
export function strangenessOf(
  texture: Float32Array,
  chances: Record<'uncut' | 'harvested', Float32Array>,
  familiar: Familiar,
): number {
  const distances = (['uncut', 'harvested'] as const).map((kind) => {
    const appearance = appearanceOf(texture, chances[kind], 1);
    return appearance ? distanceToNearest(appearance, endToEnd(familiar[kind])) : 0;
  });
  return Math.max(...distances);
}
