// The layers and losses that only the published networks use, each with its backward pass.
import { clamp } from '../../contract/numbers.ts';
import type { Graph } from '../../nets/graph.ts';
import type { Layers, Tensor } from '../../nets/layers.ts';

const FLOAT = 1;
const NEAREST = { mode: 'nearest', nearest_mode: 'floor', coordinate_transformation_mode: 'asymmetric' };

function slice(graph: Graph, value: string, axis: number, from: number, to: number): string {
  return graph.op('Slice', [value, ...[from, to, axis].map((bound) => graph.integers([bound]))]);
}

/** Over squares of 2×2. The width and height must be even. */
export function maxPool(layers: Layers, input: Tensor): Tensor {
  const { graph } = layers;
  const [batch, channels, height, width] = input.shape;
  const forward = graph.op('MaxPool', [input.name], { kernel_shape: [2, 2], strides: [2, 2] });
  return layers.record(forward, [batch, channels, height / 2, width / 2], (gradient) => {
    const doubled = (value: string): string => graph.op('Resize', [value, '', graph.floats([1, 1, 2, 2])], NEAREST);
    const isLargest = graph.op('Cast', [graph.op('Equal', [input.name, doubled(forward)])], { to: FLOAT });
    layers.addGradient(input.name, graph.op('Mul', [doubled(gradient), isLargest]));
  });
}

/** Every value becomes a channel, so that a 1×1 convolution is a dense layer. */
export function flatten(layers: Layers, input: Tensor): Tensor {
  const { graph } = layers;
  const [batch, channels, height, width] = input.shape;
  const shape = [batch, channels * height * width, 1, 1] as const;
  return layers.record(graph.reshape(input.name, shape), shape, (gradient) =>
    layers.addGradient(input.name, graph.reshape(gradient, input.shape)),
  );
}

/** The first examples of a batch. */
export function firstOf(layers: Layers, input: Tensor, count: number): Tensor {
  const { graph } = layers;
  const [batch, ...rest] = input.shape;
  if (count >= batch) return input;
  return layers.record(slice(graph, input.name, 0, 0, count), [count, ...rest], (gradient) =>
    layers.addGradient(input.name, graph.op('Pad', [gradient, graph.integers([0, 0, 0, 0, batch - count, 0, 0, 0])])),
  );
}

/** Along the channels. */
export function concat(layers: Layers, parts: readonly Tensor[]): Tensor {
  const { graph } = layers;
  const [batch, , height, width] = parts[0].shape;
  const channels = parts.reduce((total, { shape }) => total + shape[1], 0);
  const names = parts.map(({ name }) => name);
  return layers.record(graph.op('Concat', names, { axis: 1 }), [batch, channels, height, width], (gradient) => {
    let first = 0;
    for (const { name, shape } of parts)
      layers.addGradient(name, slice(graph, gradient, 1, first, (first += shape[1])));
  });
}

/** One value a channel, repeated over a picture of the same size as `like`. */
export function spread(layers: Layers, input: Tensor, like: Tensor): Tensor {
  const { graph } = layers;
  const shape = [input.shape[0], input.shape[1], like.shape[2], like.shape[3]] as const;
  return layers.record(graph.op('Expand', [input.name, graph.integers(shape)]), shape, (gradient) =>
    layers.addGradient(input.name, graph.op('ReduceSum', [gradient, graph.integers([2, 3])])),
  );
}

/** The share that each enlarged position (a row of the matrix) takes from each of `size` positions. */
function enlargement(graph: Graph, size: number, factor: number): string {
  const shares = Float32Array.from({ length: factor * size * size }, (_, at) => {
    const position = clamp((Math.floor(at / size) + 0.5) / factor - 0.5, 0, size - 1);
    return Math.max(0, 1 - Math.abs(position - (at % size)));
  });
  return graph.floats(shares, [factor * size, size]);
}

export function bilinear(layers: Layers, input: Tensor, factor: number): Tensor {
  const { graph } = layers;
  const [batch, channels, height, width] = input.shape;
  const forward = graph.op('Resize', [input.name, '', graph.floats([1, 1, factor, factor])], { mode: 'linear' });
  return layers.record(forward, [batch, channels, factor * height, factor * width], (gradient) => {
    const gatherAndTurn = (value: string, size: number): string =>
      graph.op('Transpose', [graph.op('MatMul', [value, enlargement(graph, size, factor)])], { perm: [0, 1, 3, 2] });
    layers.addGradient(input.name, gatherAndTurn(gatherAndTurn(gradient, width), height));
  });
}

export function sigmoid(layers: Layers, input: Tensor): Tensor {
  const { graph } = layers;
  const forward = graph.op('Sigmoid', [input.name]);
  return layers.record(forward, input.shape, (gradient) => {
    const slope = graph.op('Mul', [forward, graph.op('Sub', [graph.scalar(1), forward])]);
    layers.addGradient(input.name, graph.op('Mul', [gradient, slope]));
  });
}

/** Across the channels. */
export function softmax(layers: Layers, input: Tensor): Tensor {
  const { graph } = layers;
  const forward = graph.op('Softmax', [input.name], { axis: 1 });
  return layers.record(forward, input.shape, (gradient) => {
    const expected = graph.op('ReduceSum', [graph.op('Mul', [gradient, forward]), graph.integers([1])]);
    layers.addGradient(input.name, graph.op('Mul', [forward, graph.op('Sub', [gradient, expected])]));
  });
}

/** Adds its gradient, and gives the loss. */
export function meanSquaredError(layers: Layers, output: Tensor, target: string): string {
  const { graph } = layers;
  const errors = graph.op('Sub', [output.name, target]);
  const count = output.shape.reduce((product, size) => product * size);
  layers.addGradient(output.name, graph.op('Mul', [errors, graph.scalar(2 / count)]));
  return graph.op('ReduceMean', [graph.op('Mul', [errors, errors])], { keepdims: 0 });
}

/** Each channel's root mean squared error over the batch, summed. Adds its gradient, and gives the loss. */
export function summedRootMeanSquaredErrors(layers: Layers, output: Tensor, target: string): string {
  const { graph } = layers;
  const errors = graph.op('Sub', [output.name, target]);
  const meanSquares = graph.op('ReduceMean', [graph.op('Mul', [errors, errors])], { axes: [0] });
  const roots = graph.op('Sqrt', [graph.op('Add', [meanSquares, graph.scalar(1e-12)])]);
  layers.addGradient(output.name, graph.op('Div', [errors, graph.op('Mul', [roots, graph.scalar(output.shape[0])])]));
  return graph.op('ReduceSum', [roots], { keepdims: 0 });
}
