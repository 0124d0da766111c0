import type { Backend } from '../contract/backends.ts';
import type { Random } from '../contract/random.ts';
import type { FloatTensor } from '../contract/session.ts';
import { openSession } from '../engine/session.ts';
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
  readonly steps: number;
  readonly peakLearningRate: number;
  readonly random: Random;
  /** Writes one example of the step's batch: its `input`, and each of the objective's targets. */
  fill(slot: number, example: Record<string, Float32Array>): void;
  onStep?(step: number, loss: number): void;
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

/** The same job on the same back end gives the same weights. */
export async function train(job: TrainingJob): Promise<Weights> {
  const { inputShape, start, steps } = job;
  const normalise = !start || Object.keys(start).some((name) => name.endsWith('.gain'));
  const { model, parameters, normalisedLayers, targetShapes } = trainingGraph(job.objective, inputShape, normalise);
  const weights: Weights = structuredClone(start ?? {});
  const feeds: Record<string, FloatTensor> = {};
  const moments = parameters.map((parameter) => {
    const data = (weights[parameter.name] ??= initialValues(parameter, job.random));
    feeds[parameter.name] = { data, dims: parameter.shape };
    return { mean: new Float32Array(data.length), square: new Float32Array(data.length) };
  });
  const [batch] = inputShape;
  const slots = Array.from({ length: batch }, (): Record<string, Float32Array> => ({}));
  for (const [name, dims] of Object.entries({ input: inputShape, ...targetShapes })) {
    const length = dims.slice(1).reduce((product, size) => product * size, 1);
    const data = new Float32Array(batch * length);
    feeds[name] = { data, dims };
    for (const [slot, example] of slots.entries()) example[name] = data.subarray(slot * length, (slot + 1) * length);
  }

  const session = await openSession(model, job.backend, job.threads);
  try {
    for (let step = 1; step <= steps; step++) {
      for (let slot = 0; slot < batch; slot++) job.fill(slot, slots[slot]);
      const outputs = await session.run(feeds);
      const loss = outputs.loss.data[0];
      if (!Number.isFinite(loss)) throw new Error(`training went astray at step ${step}: the loss is not a number`);
      const warmth = Math.min(1, step / (WARM_UP_SHARE * steps));
      const rate = (job.peakLearningRate * warmth * (1 + Math.cos((Math.PI * (step - 1)) / steps))) / 2;
      for (const [index, { name, kind }] of parameters.entries()) {
        const decay = kind === 'kernel' && normalise ? WEIGHT_DECAY : 0;
        descend(weights[name], outputs[`${name}.gradient`].data, moments[index], step, rate, decay);
      }
      for (const name of normalisedLayers.flatMap((layer) => [`${layer}.mean`, `${layer}.variance`])) {
        const latest = outputs[name].data;
        const running = weights[name] ?? latest;
        weights[name] = latest.map((value, channel) => value + STATISTICS_MEMORY * (running[channel] - value));
      }
      job.onStep?.(step, loss);
    }
  } finally {
    await session.release();
  }
  return weights;
}
