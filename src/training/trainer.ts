import type { Backend } from '../contract/backends.ts';
import type { Random } from '../contract/random.ts';
import type { Tensors } from '../contract/session.ts';
import { openSession } from '../engine/session.ts';
import type { Shape } from '../nets/graph.ts';
import type { Tensor } from '../nets/layers.ts';
import { trainingGraph, type Objective } from '../nets/training-graph.ts';
import { initialValues, type Weights } from '../nets/weights.ts';

const GRADIENT_MEMORY = 0.9;
const SQUARE_MEMORY = 0.99;
const STATISTICS_MEMORY = 0.98;
const WEIGHT_DECAY = 0.05;
const WARM_UP_SHARE = 0.05;

export interface Compute {
  readonly backend: Backend;
  readonly threads: number;
}

export interface TrainingJob extends Compute {
  readonly objective: Objective;
  readonly inputShape: Tensor['shape'];
  /** Weights to go on from, which are left as they are. Folded ones stay folded. */
  readonly start?: Weights;
  /** Whether convolutions are batch-normalised. By default they are, unless `start` is folded. */
  readonly normalise?: boolean;
  readonly steps: number;
  readonly peakLearningRate: number;
  /** The share of the peak rate at each share of the steps, after the warm-up. By default, half a cosine wave. */
  readonly schedule?: (progress: number) => number;
  /** The share of the rate at which a parameter learns. */
  readonly rateShare?: (name: string) => number;
  /** 0 gives plain Adam. */
  readonly weightDecay?: number;
  readonly random: Random;
  /** Writes one example of the step's batch: its `input`, and each of the objective's targets. */
  fill(slot: number, example: Record<string, Float32Array>): void;
  onStep?(step: number, loss: number): void;
  /** Asked after each step. The next step writes over the weights. */
  shouldStop?(step: number, weights: Weights): Promise<boolean>;
}

interface Moments {
  readonly mean: Float32Array;
  readonly square: Float32Array;
}

/** AdamW. */
function descend(
  values: Float32Array,
  gradient: Float32Array,
  { mean, square }: Moments,
  step: number,
  rate: number,
  decay: number,
): void {
  const stepSize = (rate * Math.sqrt(1 - SQUARE_MEMORY ** step)) / (1 - GRADIENT_MEMORY ** step);
  const kept = 1 - rate * decay;
  for (let index = 0; index < values.length; index++) {
    const slope = gradient[index];
    // The tiny terms keep a dead unit's moments from decaying into slow denormal numbers.
    mean[index] = GRADIENT_MEMORY * mean[index] + (1 - GRADIENT_MEMORY) * slope + 1e-20;
    square[index] = SQUARE_MEMORY * square[index] + (1 - SQUARE_MEMORY) * slope * slope + 1e-18;
    values[index] = kept * values[index] - (stepSize * mean[index]) / Math.sqrt(square[index]);
  }
}

/** Room for a batch of each of these values, and each example's part of it. */
export function emptyBatch(
  batch: number,
  shapes: Record<string, Shape>,
): { feeds: Tensors; slots: Record<string, Float32Array>[] } {
  const feeds: Tensors = {};
  const slots = Array.from({ length: batch }, (): Record<string, Float32Array> => ({}));
  for (const [name, dims] of Object.entries(shapes)) {
    const length = dims.slice(1).reduce((product, size) => product * size, 1);
    const data = new Float32Array(dims[0] * length);
    feeds[name] = { data, dims };
    // A value with a shorter batch is for the first examples alone.
    for (let slot = 0; slot < dims[0]; slot++) slots[slot][name] = data.subarray(slot * length, (slot + 1) * length);
  }
  return { feeds, slots };
}

/** The same job on the same back end gives the same weights. */
export async function train(job: TrainingJob): Promise<Weights> {
  const { inputShape, start, steps, weightDecay = WEIGHT_DECAY } = job;
  const normalise = job.normalise ?? (!start || Object.keys(start).some((name) => name.endsWith('.gain')));
  const { model, parameters, normalisedLayers, targetShapes } = trainingGraph(job.objective, inputShape, normalise);
  const weights: Weights = structuredClone(start ?? {});
  const [batch] = inputShape;
  const { feeds, slots } = emptyBatch(batch, { input: inputShape, ...targetShapes });
  const moments = parameters.map((parameter) => {
    const data = (weights[parameter.name] ??= initialValues(parameter, job.random));
    feeds[parameter.name] = { data, dims: parameter.shape };
    return { mean: new Float32Array(data.length), square: new Float32Array(data.length) };
  });

  const session = await openSession(model, job.backend, job.threads);
  try {
    for (let step = 1; step <= steps; step++) {
      for (let slot = 0; slot < batch; slot++) job.fill(slot, slots[slot]);
      const outputs = await session.run(feeds);
      const loss = outputs.loss.data[0];
      if (!Number.isFinite(loss)) throw new Error(`training went astray at step ${step}: the loss is not a number`);
      const warmth = Math.min(1, step / (WARM_UP_SHARE * steps));
      const share = job.schedule?.((step - 1) / steps) ?? (1 + Math.cos((Math.PI * (step - 1)) / steps)) / 2;
      const rate = job.peakLearningRate * warmth * share;
      for (const [index, { name, kind }] of parameters.entries()) {
        const decay = kind === 'kernel' && normalise ? weightDecay : 0;
        const ownRate = rate * (job.rateShare?.(name) ?? 1);
        descend(weights[name], outputs[`${name}.gradient`].data, moments[index], step, ownRate, decay);
      }
      for (const name of normalisedLayers.flatMap((layer) => [`${layer}.mean`, `${layer}.variance`])) {
        const latest = outputs[name].data;
        const running = weights[name] ?? latest;
        weights[name] = latest.map((value, channel) => value + STATISTICS_MEMORY * (running[channel] - value));
      }
      job.onStep?.(step, loss);
      if (await job.shouldStop?.(step, weights)) break;
    }
  } finally {
    await session.release();
  }
  return weights;
}
