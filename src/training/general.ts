// The recipe of the shipped model: long training on the simulator, then a short one with photographs mixed in.
import type { LabelledPicture } from '../contract/picture.ts';
import { Random } from '../contract/random.ts';
import { classifying } from '../nets/cross-entropy.ts';
import { edgeNetwork } from '../nets/edge-network.ts';
import { foldNormalisation, type Weights } from '../nets/weights.ts';
import { exampleOf, inputShape, writeExample, type Example } from './examples.ts';
import { familiarFrom } from './familiarity.ts';
import type { Familiar } from '../vision/familiarity.ts';
import { ANY_FIELD, SAME_FIELD, photoViews } from './photo-views.ts';
import { cabViews, simulatedViews } from './simulated-views.ts';
import { train, type Compute } from './trainer.ts';

const BATCH = 16;
const PHOTOS_PER_BATCH = 7;
const SIMULATED_EXAMPLES = 24_000;
const EXAMPLES_PER_PHOTO = 150;
const MAX_EXAMPLES_PER_FIELD = 5000;
const SIMULATOR_STEPS = 20_000;
const MIXED_STEPS = 4000;
const TYPICAL_CAB_VIEWS = 900;
const TYPICAL_VIEWS_PER_PHOTO = 8;
/** The simulator's boundaries are exact, and worth learning closely. A person's are a few pixels off. */
export const EXACT_BOUNDARY_WEIGHT = 4;

export type Progress = (stage: string, done: number, total: number, loss?: number) => void;

export interface Recipe extends Compute {
  readonly seed: number;
  /** Scales every count of examples and steps. */
  readonly effort: number;
  readonly onProgress: Progress;
  /** Given this, a frame that cannot be read is reported and left out. Otherwise it ends the training. */
  readonly onBadFrame?: (error: unknown) => void;
}

/** A network that knows the simulator, and the examples that it learnt from. */
export interface Groundwork {
  readonly weights: Weights;
  readonly examples: readonly Example[];
  /** Cab views, which the test of familiarity knows. The overhead ones are of no real field, so it does not. */
  readonly typical: readonly Example[];
}

export interface FieldExamples {
  readonly varied: readonly Example[];
  /** As the field looks, for the test of familiarity. */
  readonly typical: readonly Example[];
}

export function scaled(count: number, { effort }: Recipe): number {
  return Math.ceil(count * effort);
}

export function takeExamples(
  views: Iterator<LabelledPicture, never>,
  count: number,
  stage: string,
  recipe: Recipe,
  boundaryWeight?: number,
): Example[] {
  const length = scaled(count, recipe);
  return Array.from({ length }, (_, index) => {
    recipe.onProgress(stage, index + 1, length);
    return exampleOf(views.next().value, boundaryWeight);
  });
}

/** Trains the edge network, drawing each slot of each batch from `exampleFor`, mirrored half the time. */
export function trainEdgeNetwork(
  recipe: Recipe,
  plan: { stage: string; start?: Weights; batch: number; steps: number; peakLearningRate: number; random: Random },
  exampleFor: (slot: number) => Example,
): Promise<Weights> {
  const steps = scaled(plan.steps, recipe);
  return train({
    ...recipe,
    ...plan,
    steps,
    objective: classifying(edgeNetwork),
    inputShape: inputShape(plan.batch),
    fill: (slot, { input, shares }) => writeExample(exampleFor(slot), plan.random.chance(0.5), input, shares),
    onStep: (step, loss) => recipe.onProgress(plan.stage, step, steps, loss),
  });
}

export async function layGroundwork(recipe: Recipe): Promise<Groundwork> {
  const random = new Random(recipe.seed);
  const typical = takeExamples(cabViews(random), TYPICAL_CAB_VIEWS, 'Simulating cabs', recipe, EXACT_BOUNDARY_WEIGHT);
  const examples = [
    ...typical,
    ...takeExamples(simulatedViews(random), SIMULATED_EXAMPLES, 'Simulating fields', recipe, EXACT_BOUNDARY_WEIGHT),
  ];
  const plan = {
    stage: 'Learning the simulator',
    batch: BATCH,
    steps: SIMULATOR_STEPS,
    peakLearningRate: 6e-3,
    random,
  };
  return { examples, typical, weights: await trainEdgeNetwork(recipe, plan, () => random.pick(examples)) };
}

export function fieldExamples(photos: readonly LabelledPicture[], recipe: Recipe): FieldExamples {
  const random = new Random(recipe.seed + 1);
  const count = Math.min(MAX_EXAMPLES_PER_FIELD, EXAMPLES_PER_PHOTO * photos.length);
  const take = (variety: typeof ANY_FIELD, share: number): Example[] =>
    takeExamples(photoViews(photos, variety, random), share * count, 'Varying photographs', recipe);
  const alike = take(SAME_FIELD, 0.25);
  return {
    varied: [...alike, ...take(ANY_FIELD, 0.75)],
    typical: alike.slice(0, TYPICAL_VIEWS_PER_PHOTO * photos.length),
  };
}

/** Folded weights, and the look of what they learnt. Every field weighs the same, however many photographs it has. */
export async function learnFields(
  groundwork: Groundwork,
  fields: readonly FieldExamples[],
  stage: string,
  recipe: Recipe,
): Promise<{ weights: Weights; familiar: Familiar }> {
  const random = new Random(recipe.seed + 2);
  const plan = { stage, start: groundwork.weights, batch: BATCH, steps: MIXED_STEPS, peakLearningRate: 2e-3, random };
  const weights = await trainEdgeNetwork(recipe, plan, (slot) =>
    random.pick(slot < PHOTOS_PER_BATCH ? random.pick(fields).varied : groundwork.examples),
  );
  return {
    weights: foldNormalisation(weights),
    familiar: familiarFrom([groundwork, ...fields].flatMap(({ typical }) => typical)),
  };
}
