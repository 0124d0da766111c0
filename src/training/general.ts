// The recipe of the shipped model: long training on the simulator, then a short one with photographs mixed in.
import type { LabelledPicture } from '../contract/picture.ts';
import { Random } from '../contract/random.ts';
import { edgeNetwork } from '../nets/edge-network.ts';
import { foldNormalisation, type Weights } from '../nets/weights.ts';
import { exampleOf, inputShape, writeExample, type Example } from './examples.ts';
import { withFamiliarity } from './familiarity.ts';
import { ANY_FIELD, photoViews } from './photo-views.ts';
import { simulatedViews } from './simulated-views.ts';
import { train, type Compute } from './trainer.ts';

const BATCH = 16;
const PHOTOS_PER_BATCH = 7;
const SIMULATED_EXAMPLES = 24_000;
const EXAMPLES_PER_PHOTO = 150;
const MAX_EXAMPLES_PER_FIELD = 5000;
const SIMULATOR_STEPS = 16_000;
const MIXED_STEPS = 3000;
const FAMILIARITY_EXAMPLES = 1200;

export type Progress = (stage: string, done: number, total: number) => void;

export interface Recipe extends Compute {
  readonly seed: number;
  /** Scales every count of examples and steps. */
  readonly effort: number;
  readonly onProgress: Progress;
}

/** A network that knows the simulator, and the examples that it learnt from. */
export interface Groundwork {
  readonly weights: Weights;
  readonly examples: readonly Example[];
}

export function scaled(count: number, { effort }: Recipe): number {
  return Math.ceil(count * effort);
}

export function takeExamples(
  views: Iterator<LabelledPicture, never>,
  count: number,
  stage: string,
  { onProgress }: Recipe,
): Example[] {
  return Array.from({ length: count }, (_, index) => {
    onProgress(stage, index + 1, count);
    return exampleOf(views.next().value);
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
    architecture: edgeNetwork,
    inputShape: inputShape(plan.batch),
    fill: (slot, input, targets) => writeExample(exampleFor(slot), plan.random.chance(0.5), input, targets),
    onStep: (step) => recipe.onProgress(plan.stage, step, steps),
  });
}

export async function layGroundwork(recipe: Recipe): Promise<Groundwork> {
  const random = new Random(recipe.seed);
  const examples = takeExamples(
    simulatedViews(random),
    scaled(SIMULATED_EXAMPLES, recipe),
    'Simulating fields',
    recipe,
  );
  const plan = {
    stage: 'Learning the simulator',
    batch: BATCH,
    steps: SIMULATOR_STEPS,
    peakLearningRate: 6e-3,
    random,
  };
  return { examples, weights: await trainEdgeNetwork(recipe, plan, () => random.pick(examples)) };
}

export function fieldExamples(photos: readonly LabelledPicture[], recipe: Recipe): Example[] {
  const count = scaled(Math.min(MAX_EXAMPLES_PER_FIELD, EXAMPLES_PER_PHOTO * photos.length), recipe);
  return takeExamples(photoViews(photos, ANY_FIELD, new Random(recipe.seed + 1)), count, 'Varying photographs', recipe);
}

/** Folded weights, with their test of familiarity. Every field weighs the same, however many photographs it has. */
export async function learnFields(
  groundwork: Groundwork,
  fields: readonly Example[][],
  stage: string,
  recipe: Recipe,
): Promise<Weights> {
  const random = new Random(recipe.seed + 2);
  const exampleFor = (slot: number): Example =>
    random.pick(slot % BATCH < PHOTOS_PER_BATCH ? random.pick(fields) : groundwork.examples);
  const plan = { stage, start: groundwork.weights, batch: BATCH, steps: MIXED_STEPS, peakLearningRate: 2e-3, random };
  const weights = await trainEdgeNetwork(recipe, plan, exampleFor);
  const familiar = Array.from({ length: FAMILIARITY_EXAMPLES }, (_, slot) => exampleFor(slot));
  return withFamiliarity(foldNormalisation(weights), familiar, recipe, random);
}
