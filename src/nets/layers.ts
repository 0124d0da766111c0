// Layers that write their forward pass into a graph and remember how to write their backward pass, as ordinary ONNX
// operators. One architecture function therefore gives both the training graph and the file that is shipped.
import type { Graph, Shape } from './graph.ts';

export interface Tensor {
  readonly name: string;
  readonly shape: readonly [batch: number, channels: number, height: number, width: number];
}

export type ParameterKind = 'kernel' | 'bias' | 'gain';
/** Puts a parameter into the graph, as an input or as a constant, and gives its name there. */
export type ParameterSource = (name: string, shape: Shape, kind: ParameterKind) => string;

export interface ConvOptions {
  readonly channels: number;
  readonly kernel?: number;
  readonly stride?: number;
  readonly dilation?: number;
  /** Without normalisation or ReLU. */
  readonly linear?: boolean;
}

export const NORM_EPSILON = 1e-5;

/** One matrix product for each tap of the kernel, between the gradient and the input as that tap sees it. */
function kernelGradient(
  graph: Graph,
  input: Tensor,
  gradient: Tensor,
  { kernel, stride, dilation }: Record<'kernel' | 'stride' | 'dilation', number>,
): string {
  const [, inputChannels, height, width] = input.shape;
  const channels = gradient.shape[1];
  const pad = (dilation * (kernel - 1)) / 2;
  const channelsLast = graph.op('Transpose', [input.name], { perm: [0, 2, 3, 1] });
  const padded = graph.op('Pad', [channelsLast, graph.integers([0, pad, pad, 0, 0, pad, pad, 0])]);
  const byChannel = graph.reshape(graph.op('Transpose', [gradient.name], { perm: [1, 0, 2, 3] }), [channels, -1]);
  const taps = Array.from({ length: kernel * kernel }, (_, tap) => {
    const top = Math.floor(tap / kernel) * dilation;
    const left = (tap % kernel) * dilation;
    const window = [
      [top, left],
      [top + height, left + width],
      [1, 2],
      [stride, stride],
    ].map((pair) => graph.integers(pair));
    const seen = graph.reshape(graph.op('Slice', [padded, ...window]), [-1, inputChannels]);
    return graph.reshape(graph.op('MatMul', [byChannel, seen]), [channels, inputChannels, 1]);
  });
  return graph.reshape(graph.op('Concat', taps, { axis: 2 }), [channels, inputChannels, kernel, kernel]);
}

export class Layers {
  readonly graph: Graph;
  /** Each normalised layer's batch mean and variance. */
  readonly statistics = new Map<string, { mean: string; variance: string }>();
  readonly #parameter: ParameterSource;
  readonly #normalise: boolean;
  /** For each layer's output in order: from its gradient, adds those of the layer's inputs. */
  readonly #tape = new Map<string, (gradient: string) => void>();
  readonly #gradients = new Map<string, string>();

  /** With `normalise`, convolutions use batch normalisation in place of a bias. */
  constructor(graph: Graph, parameter: ParameterSource, normalise = false) {
    this.graph = graph;
    this.#parameter = parameter;
    this.#normalise = normalise;
  }

  conv(name: string, input: Tensor, options: ConvOptions): Tensor {
    const { channels, kernel = 3, stride = 1, dilation = 1, linear = false } = options;
    const { graph } = this;
    const [batch, inputChannels, height, width] = input.shape;
    const pad = (dilation * (kernel - 1)) / 2;
    const pads = [pad, pad, pad, pad];
    const strides = [stride, stride];
    const dilations = [dilation, dilation];
    const normalised = this.#normalise && !linear;
    const weights = this.#parameter(`${name}.kernel`, [channels, inputChannels, kernel, kernel], 'kernel');
    const bias = this.#parameter(`${name}.bias`, [channels], 'bias');
    const forward = graph.op('Conv', [input.name, weights, ...(normalised ? [] : [bias])], {
      pads,
      strides,
      dilations,
    });
    const shape = [batch, channels, Math.ceil(height / stride), Math.ceil(width / stride)] as const;

    const sums = this.record(forward, shape, (gradient) => {
      if (!normalised) this.addGradient(bias, this.#channelSums(gradient));
      this.addGradient(weights, kernelGradient(graph, input, { name: gradient, shape }, { kernel, stride, dilation }));
      if (!this.#tape.has(input.name)) return;
      const geometry = { pads, strides, dilations, output_padding: [(height - 1) % stride, (width - 1) % stride] };
      this.addGradient(input.name, graph.op('ConvTranspose', [gradient, weights], geometry));
    });
    if (linear) return sums;
    return this.relu(normalised ? this.#batchNorm(name, sums, bias) : sums);
  }

  /** `addend` has the same shape, or one value a channel. */
  add(tensor: Tensor, addend: Tensor): Tensor {
    return this.record(this.graph.op('Add', [tensor.name, addend.name]), tensor.shape, (gradient) => {
      this.addGradient(tensor.name, gradient);
      const spread = addend.shape[3] < tensor.shape[3];
      this.addGradient(
        addend.name,
        spread ? this.graph.op('ReduceSum', [gradient, this.graph.integers([2, 3])]) : gradient,
      );
    });
  }

  /** Each channel's mean over the picture. */
  globalMean(input: Tensor): Tensor {
    const { graph } = this;
    const [batch, channels, height, width] = input.shape;
    return this.record(graph.op('GlobalAveragePool', [input.name]), [batch, channels, 1, 1], (gradient) => {
      const share = graph.op('Div', [gradient, graph.scalar(height * width)]);
      this.addGradient(input.name, graph.op('Expand', [share, graph.integers(input.shape)]));
    });
  }

  /** Twice the width and height, each value repeated. */
  doubled(input: Tensor): Tensor {
    const { graph } = this;
    const [batch, channels, height, width] = input.shape;
    const nearest = { mode: 'nearest', nearest_mode: 'floor', coordinate_transformation_mode: 'asymmetric' };
    const forward = graph.op('Resize', [input.name, '', graph.floats([1, 1, 2, 2])], nearest);
    return this.record(forward, [batch, channels, 2 * height, 2 * width], (gradient) => {
      const means = graph.op('AveragePool', [gradient], { kernel_shape: [2, 2], strides: [2, 2] });
      this.addGradient(input.name, graph.op('Mul', [means, graph.scalar(4)]));
    });
  }

  /** Writes the backward pass, once the loss has added its gradients. Gives the gradient of each value, by name. */
  backward(): ReadonlyMap<string, string> {
    for (const [name, propagate] of [...this.#tape].toReversed()) {
      const total = this.#gradients.get(name);
      if (total) propagate(total);
    }
    return this.#gradients;
  }

  relu(input: Tensor): Tensor {
    const forward = this.graph.op('Relu', [input.name]);
    return this.record(forward, input.shape, (gradient) =>
      this.addGradient(input.name, this.graph.op('Mul', [gradient, this.graph.op('Sign', [forward])])),
    );
  }

  #batchNorm(name: string, input: Tensor, bias: string): Tensor {
    const { graph } = this;
    const [batch, channels, height, width] = input.shape;
    const op = (type: string, ...inputs: string[]): string => graph.op(type, inputs);
    const perChannel = (value: string): string => graph.reshape(value, [channels, 1, 1]);
    const count = graph.scalar(batch * height * width);
    const gain = this.#parameter(`${name}.gain`, [channels], 'gain');
    const mean = op('Div', this.#channelSums(input.name), count);
    const centred = op('Sub', input.name, perChannel(mean));
    const variance = op('Div', this.#channelSums(op('Mul', centred, centred)), count);
    const spread = op('Sqrt', op('Add', variance, graph.scalar(NORM_EPSILON)));
    const scale = perChannel(op('Div', gain, spread));
    this.statistics.set(name, { mean, variance });
    return this.record(op('Add', op('Mul', centred, scale), perChannel(bias)), input.shape, (gradient) => {
      const biasGradient = this.#channelSums(gradient);
      const gainGradient = op('Div', this.#channelSums(op('Mul', gradient, centred)), spread);
      this.addGradient(bias, biasGradient);
      this.addGradient(gain, gainGradient);
      const throughMean = perChannel(op('Div', biasGradient, count));
      const throughSpread = op('Mul', centred, perChannel(op('Div', gainGradient, op('Mul', spread, count))));
      this.addGradient(input.name, op('Mul', op('Sub', op('Sub', gradient, throughMean), throughSpread), scale));
    });
  }

  #channelSums(value: string): string {
    return this.graph.op('ReduceSum', [value, this.graph.integers([0, 2, 3])], { keepdims: 0 });
  }

  /** Makes a value the output of a layer, whose backward pass is `propagate`. */
  record(name: string, shape: Tensor['shape'], propagate: (gradient: string) => void): Tensor {
    this.#tape.set(name, propagate);
    return { name, shape };
  }

  addGradient(name: string, gradient: string): void {
    const earlier = this.#gradients.get(name);
    this.#gradients.set(name, earlier ? this.graph.op('Add', [earlier, gradient]) : gradient);
  }
}
