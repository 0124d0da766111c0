// The simulator's share of the training data. Every view is drawn from a seed at or above `FIRST_TRAINING_SEED`.
import type { LabelledPicture } from '../contract/picture.ts';
import type { Random } from '../contract/random.ts';
import { randomCabScene, renderCabView, type CabScene } from '../sim/cab-view.ts';
import { renderClutter } from '../sim/clutter.ts';
import { FIRST_TRAINING_SEED } from '../sim/field.ts';
import { renderOverheadView } from '../sim/overhead-view.ts';
import { VIEW_SIZE } from './examples.ts';
import { recapture, relight } from './lighting.ts';
import { randomFraming, viewOf } from './views.ts';
import { shrunk } from '../vision/shrink.ts';

function trainingSeed(random: Random): number {
  return FIRST_TRAINING_SEED + random.below(1e9);
}

/** Mostly ordinary cutting; otherwise what a day also holds: headlands, the last strip, solid crop, bare stubble. */
function anyCabScene(random: Random): CabScene {
  const { field, rig, pose } = randomCabScene(trainingSeed(random));
  const intoCrop = field.layout.cropSide === 'right' ? 1 : -1;
  const layout = { ...field.layout };
  const moved = { ...pose };
  const kind = random.next();
  if (kind < 0.1) layout.endYM = pose.yM + random.between(1, 30);
  else if (kind < 0.15) layout.startYM = pose.yM + random.between(1, 15);
  else if (kind < 0.23) layout.cropWidthM = rig.headerWidthM * random.between(0.3, 1.6);
  else if (kind < 0.28) moved.xM += intoCrop * 400;
  else if (kind < 0.33) moved.xM -= intoCrop * 400;
  else if (kind < 0.48) {
    moved.xM -= intoCrop * random.between(-2, rig.headerWidthM);
    moved.headingRad *= 4;
  }
  if (random.chance(0.3)) layout.bendM *= 5;
  return { field: { ...field, layout }, rig, pose: moved };
}

function* variations(
  source: LabelledPicture,
  count: number,
  span: [number, number],
  turnDeg: number,
  random: Random,
): Generator<LabelledPicture> {
  for (let made = 0; made < count; made++) {
    const framing = randomFraming(source, VIEW_SIZE, { span, turnDeg, anyTurnChance: 0 }, random);
    const view = made === 0 ? shrunk(source, VIEW_SIZE) : viewOf(source, framing, VIEW_SIZE);
    relight(view, random, 0.7);
    recapture(view, random);
    yield view;
  }
}

export function* cabViews(random: Random): Generator<LabelledPicture, never> {
  for (;;) {
    const size = random.chance(0.75) ? { width: 768, height: 432 } : { width: 512, height: 384 };
    yield* variations(shrunk(renderCabView(anyCabScene(random), size), VIEW_SIZE), 3, [0.75, 0.97], 4, random);
  }
}

/** Endless views: in each twenty, twelve from above, seven from a cab and one that is no field. */
export function* simulatedViews(random: Random): Generator<LabelledPicture, never> {
  const fromCab = cabViews(random);
  for (;;) {
    for (let scene = 0; scene < 6; scene++) {
      yield* variations(renderOverheadView(trainingSeed(random), VIEW_SIZE), 2, [0.5, 0.95], 20, random);
      yield fromCab.next().value;
    }
    yield fromCab.next().value;
    yield* variations(renderClutter(trainingSeed(random), VIEW_SIZE), 1, [1, 1], 0, random);
  }
}
