// How the published networks use the trainer: plain Adam, stopped early, keeping the weights that validate best.
import { ramp } from '../../contract/numbers.ts';
import { Random } from '../../contract/random.ts';
import type { Tensors } from '../../contract/session.ts';
import { openSession } from '../../engine/session.ts';
import { Graph, type Shape } from '../../nets/graph.ts';
import { Layers } from '../../nets/layers.ts';
import { foldNormalisation, type Weights } from '../../nets/weights.ts';
import { scaled, type Recipe } from '../../training/general.ts';
import { emptyBatch, train, type TrainingJob } from '../../training/trainer.ts';

const CHECKS = 20;
/** Training stops once this share of the usual steps has brought no gain. */
const PATIENCE_SHARE = 0.3;
/** Less than this is no gain. */
const MIN_LOSS_GAIN = 2e-4;
/** The rate is constant until this share of the steps, and then falls to nothing. */
const COOLING_FROM = 0.7;

export type Part = 'training' | 'validation';
export type Slot = Record<string, Float32Array>;

export interface Fitting extends Pick<
  TrainingJob,
  'objective' | 'inputShape' | 'start' | 'normalise' | 'peakLearningRate' | 'rateShare'
> {
  /** At the usual effort. */
  readonly steps: number;
  readonly validationBatches: number;
  /** Writes one example, drawn with `random`. */
  fill(part: Part, slot: number, example: Slot, random: Random): void;
}

export interface Fitted {
  /** Folded. */
  readonly weights: Weights;
  readonly underTrained: boolean;
  /** For the card. */
  readonly account: string;
}

/** The mean loss of folded weights on the same validation examples each time. */
async function openValidation(
  { objective, inputShape, ...fitting }: Fitting,
  recipe: Recipe,
): Promise<{ lossOf(weights: Weights): Promise<number>; release(): Promise<void> }> {
  const graph = new Graph();
  const parameterShapes: Record<string, Shape> = {};
  const shapes: Record<string, Shape> = {};
  const declare = (name: string, shape: Shape): string => graph.input(name, (shapes[name] = shape));
  const layers = new Layers(graph, (name, shape) => graph.input(name, (parameterShapes[name] = shape)));
  graph.output('loss', objective(layers, { name: declare('input', inputShape), shape: inputShape }, declare));
  const session = await openSession(graph.encode(), recipe.backend, recipe.threads);
  const { feeds, slots } = emptyBatch(inputShape[0], shapes);
  const batches = Math.min(fitting.validationBatches, scaled(fitting.validationBatches, recipe));
  return {
    async lossOf(weights) {
      const random = new Random(recipe.seed + 1);
      const parameters: Tensors = {};
      for (const [name, dims] of Object.entries(parameterShapes)) parameters[name] = { data: weights[name], dims };
      let total = 0;
      for (let batch = 0; batch < batches; batch++) {
        for (const [slot, example] of slots.entries()) fitting.fill('validation', slot, example, random);
        total += (await session.run({ ...feeds, ...parameters })).loss.data[0];
      }
      return total / batches;
    },
    release: () => session.release(),
  };
}

export async function fit(fitting: Fitting, recipe: Recipe): Promise<Fitted> {
  const steps = scaled(fitting.steps, recipe);
  const checkEvery = Math.ceil(fitting.steps / CHECKS);
  const random = new Random(recipe.seed);
  const validation = await openValidation(fitting, recipe);
  let best = { loss: Infinity, step: 0, weights: {} };
  let lastGain = { loss: Infinity, step: 0 };
  let underTrained = true;
  await train({
    ...recipe,
    ...fitting,
    steps,
    random,
    weightDecay: 0,
    schedule: (progress) => ramp(progress, 1, COOLING_FROM),
    fill: (slot, example) => fitting.fill('training', slot, example, random),
    onStep: (step, loss) => recipe.onProgress('Learning', step, steps, loss),
    async shouldStop(step, latest) {
      if (step % checkEvery !== 0 && step < steps) return false;
      const weights = foldNormalisation(latest);
      const loss = await validation.lossOf(weights);
      recipe.onProgress('Validating', step, steps, loss);
      if (loss < best.loss) best = { loss, step, weights };
      if (loss < lastGain.loss - MIN_LOSS_GAIN) lastGain = { loss, step };
      underTrained = step - lastGain.step < PATIENCE_SHARE * Math.max(steps, fitting.steps);
      return !underTrained;
    },
  }).finally(() => validation.release());
  const account = `step ${best.step} of at most ${steps}, in batches of ${fitting.inputShape[0]}, had the lowest validation loss, ${best.loss.toPrecision(3)}`;
  return { weights: best.weights, underTrained, account };
}
