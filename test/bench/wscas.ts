// The network of Kim et al. (2021), for timing alone: its weights are random. Only the network is timed, without the
// published softmax, connected components, Canny and Hough steps, which can only flatter it.
import { Random } from '../../src/contract/random.ts';
import { Graph } from '../../src/nets/graph.ts';

export const WSCAS_SHAPE = [1, 3, 360, 360];

export function wscasNetwork() {
  const random = new Random(1);
  const graph = new Graph();
  const weights = (...shape: number[]) => {
    const length = shape.reduce((product, size) => product * size);
    return graph.floats(
      Float32Array.from({ length }, () => random.normal() * Math.sqrt((2 * shape[0]) / length)),
      shape,
    );
  };
  let maps = graph.input('picture', WSCAS_SHAPE);
  let channels = 3;
  for (const width of [32, 64, 128, 256]) {
    maps = graph.op('Relu', [
      graph.op('Conv', [maps, weights(width, channels, 3, 3), weights(width)], { pads: [1, 1, 1, 1] }),
    ]);
    if (width < 256) maps = graph.op('MaxPool', [maps], { kernel_shape: [2, 2], strides: [2, 2] });
    channels = width;
  }
  graph.output('activations', graph.op('Conv', [maps, weights(3, channels, 1, 1)]));
  return graph.encode();
}
