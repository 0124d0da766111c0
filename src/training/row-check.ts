// Checks a row model against marked frames. The row is nearly always in the middle of them, so they are also shifted,
// sheared and mirrored, and cut into bands that hold no row.
import { mean } from '../contract/numbers.ts';
import { Random } from '../contract/random.ts';
import type { Check } from '../contract/teaching.ts';
import type { Seer } from './evaluation.ts';
import type { RowPhoto } from './row-photos.ts';
import { reframed, rowlessView } from './row-views.ts';
import { isMisleading } from './scores.ts';

const VIEWS_PER_FRAME = 8;
const VARIETY = { minWidth: 0.7, minHeight: 0.9, shear: 0.08 };

/** `agreement` is the share of views whose best line is right, whether or not the model dared to give it. */
export async function checkRowModel(seer: Seer, photos: readonly RowPhoto[]): Promise<Check> {
  const random = new Random(1);
  const outcomes: { hasLine: boolean; isRight: boolean; isGiven: boolean }[] = [];
  for (const photo of photos) {
    const views = Array.from({ length: VIEWS_PER_FRAME }, () => reframed(photo, VARIETY, random));
    for (const view of [...views, rowlessView(views[0], random)]) {
      const { edge, doubtfulEdge } = await seer.see(view);
      const best = edge ?? doubtfulEdge;
      const isRight = Boolean(best && view.line && !isMisleading(best.line, view.line));
      outcomes.push({ hasLine: view.line !== null, isRight, isGiven: edge !== undefined });
    }
  }
  const withLine = outcomes.filter(({ hasLine }) => hasLine);
  return {
    agreement: withLine.length > 0 ? mean(withLine.map(({ isRight }) => Number(isRight))) : 1,
    found: mean(withLine.map(({ isRight, isGiven }) => Number(isRight && isGiven))) || 0,
    wrong: mean(outcomes.map(({ isRight, isGiven }) => Number(isGiven && !isRight))) || 0,
  };
}
