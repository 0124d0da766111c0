import { rounded } from '../contract/numbers.ts';
import { HARVESTED, UNCUT } from '../contract/picture.ts';
import { appearanceOf, distanceToNearest, type Appearance, type Familiar } from '../vision/familiarity.ts';
import { CELL_PX } from '../vision/texture.ts';
import { CELLS, type Example } from './examples.ts';

/** An appearance this near one that is already kept adds nothing but time to each frame. */
const MIN_NOVELTY = 0.25;

/** What crop and stubble look like in these examples. */
export function familiarFrom(examples: readonly Example[]): Familiar {
  const distinct = (kind: number): Appearance[] => {
    const kept: Appearance[] = [];
    const measures: number[] = [];
    for (const { texture, classCounts } of examples) {
      const appearance = appearanceOf(texture, classCounts.subarray(kind * CELLS, (kind + 1) * CELLS), CELL_PX ** 2);
      if (!appearance || distanceToNearest(appearance, measures) <= MIN_NOVELTY) continue;
      const brief = appearance.map((value) => rounded(value, 1));
      kept.push(brief);
      measures.push(...brief);
    }
    return kept;
  };
  return { uncut: distinct(UNCUT), harvested: distinct(HARVESTED) };
}
