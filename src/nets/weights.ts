import type { Random } from '../contract/random.ts';
import { NORM_EPSILON } from './layers.ts';
import type { ParameterSpec } from './training-graph.ts';

/** Parameters by name. While a layer is normalised they include its `gain` and its running `mean` and `variance`. */
export type Weights = Record<string, Float32Array>;

export function initialValues({ shape, kind }: ParameterSpec, random: Random): Float32Array {
  const length = shape.reduce((product, size) => product * size, 1);
  if (kind !== 'kernel') return new Float32Array(length).fill(kind === 'gain' ? 1 : 0);
  const spread = Math.sqrt(shape[0] / length);
  return Float32Array.from({ length }, () => spread * random.normal());
}

/** The same function with kernels and biases alone. */
export function foldNormalisation(weights: Weights): Weights {
  const folded: Weights = {};
  for (const name of Object.keys(weights).filter((key) => key.endsWith('.kernel'))) {
    const layer = name.replace(/\.kernel$/, '');
    const [kernel, bias, gain, mean, variance] = ['kernel', 'bias', 'gain', 'mean', 'variance'].map(
      (part) => weights[`${layer}.${part}`],
    );
    const scales = bias.map((_, channel) => (gain ? gain[channel] / Math.sqrt(variance[channel] + NORM_EPSILON) : 1));
    folded[name] = kernel.map((value, index) => value * scales[Math.floor((index * bias.length) / kernel.length)]);
    folded[`${layer}.bias`] = bias.map((value, channel) => (gain ? value - mean[channel] * scales[channel] : value));
  }
  return folded;
}
