// Checks a model against marked frames. In a clip of good driving the edge never moves, so a model that has learnt only
// where it lies would pass on the frames as they are: they are also shifted, mirrored, and cut down to one class.
import { HARVESTED, UNCUT, type LabelledPicture } from '../contract/picture.ts';
import type { SeenLine } from '../contract/sighting.ts';
import type { Check, Comparison } from '../contract/teaching.ts';
import { columnAt } from '../vision/line.ts';
import { enlargeMask } from '../vision/mask.ts';
import type { Seer } from './evaluation.ts';
import { VIEW_SIZE } from './examples.ts';
import type { TrainingFrame } from './labelled-frames.ts';
import { solidRegions } from './test-frames.ts';
import { regionFraming, viewOf } from './views.ts';

const SHIFT = 0.2;
/** A line is right if this share of the marked pixels lie on their own side of it. */
const MIN_SORTED_SHARE = 0.9;
/** A class is in a view if this share of the view is marked as it. */
const MIN_CLASS_SHARE = 0.01;
const COLLAPSED_AGREEMENT = 0.5;
const GOOD = { agreement: 0.85, found: 0.6, wrong: 0.1 };
/** A few views give rough shares, so smaller losses than these are not held against a model. */
const TOLERANCE = { agreement: 0.05, found: 0.2, wrong: 0.05 };

function* viewsOf(frame: TrainingFrame): Generator<{ view: LabelledPicture; noEdge: boolean }> {
  const { width, height } = frame;
  const kept = (1 - SHIFT) * width;
  // A negative width mirrors.
  for (const span of [
    { x: 0, width },
    { x: width, width: -width },
    { x: 0, width: kept },
    { x: SHIFT * width, width: kept },
  ]) {
    yield {
      view: viewOf(frame, regionFraming({ ...span, y: 0, height }, VIEW_SIZE), VIEW_SIZE),
      noEdge: Boolean(frame.noEdge),
    };
  }
  for (const region of solidRegions(frame))
    yield { view: viewOf(frame, regionFraming(region, VIEW_SIZE), VIEW_SIZE), noEdge: true };
}

function sortedShare({ width, height, classes }: LabelledPicture, line: SeenLine): number {
  let marked = 0;
  let sorted = 0;
  for (let pixel = 0; pixel < classes.length; pixel++) {
    if (classes[pixel] > HARVESTED) continue;
    const onRight = (pixel % width) / width > columnAt(line, pixel / width / height);
    marked++;
    if ((onRight === (line.cropSide === 'right')) === (classes[pixel] === UNCUT)) sorted++;
  }
  return marked > 0 ? sorted / marked : 1;
}

export async function checkModel(seer: Seer, frames: readonly TrainingFrame[]): Promise<Check> {
  const marked = [0, 0];
  const agreed = [0, 0];
  const counts = { views: 0, withEdge: 0, found: 0, wrong: 0 };
  for (const { view, noEdge } of frames.flatMap((frame) => [...viewsOf(frame)])) {
    const { edge, mask } = await seer.see(view);
    const crop = enlargeMask(mask, view).values;
    const inView = [0, 0];
    for (const [pixel, kind] of view.classes.entries()) {
      if (kind > HARVESTED) continue;
      inView[kind]++;
      if (noEdge) continue;
      marked[kind]++;
      if (crop[pixel] > 0 === (kind === UNCUT)) agreed[kind]++;
    }
    const hasEdge = !noEdge && Math.min(...inView) >= MIN_CLASS_SHARE * view.classes.length;
    const isRight = edge && !noEdge && sortedShare(view, edge.line) >= MIN_SORTED_SHARE;
    counts.views++;
    counts.withEdge += Number(hasEdge);
    counts.found += Number(hasEdge && isRight === true);
    counts.wrong += Number(edge !== undefined && !isRight);
  }
  return {
    agreement: Math.min(...[UNCUT, HARVESTED].map((kind) => (marked[kind] > 0 ? agreed[kind] / marked[kind] : 1))),
    found: counts.found / Math.max(1, counts.withEdge),
    wrong: counts.wrong / Math.max(1, counts.views),
  };
}

/** `wereKeptOut` is false when the only frames to check on were also trained on. */
export function verdictOn(fresh: Check, old: Check, wereKeptOut: boolean): Comparison['verdict'] {
  if (fresh.agreement < COLLAPSED_AGREEMENT) return 'collapsed';
  if (!wereKeptOut) return 'unchecked';
  if (
    fresh.agreement < old.agreement - TOLERANCE.agreement ||
    fresh.found < old.found - TOLERANCE.found ||
    fresh.wrong > old.wrong + TOLERANCE.wrong
  )
    return 'worse';
  return fresh.agreement >= GOOD.agreement && fresh.found >= GOOD.found && fresh.wrong <= GOOD.wrong ? 'good' : 'weak';
}
