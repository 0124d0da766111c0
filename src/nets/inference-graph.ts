import type { Architecture } from './edge-network.ts';
import { Graph } from './graph.ts';
import { Layers, type Tensor } from './layers.ts';
import type { Weights } from './weights.ts';

/** The layer that turns an embedding into deviations from those of the training fields, each of unit spread. */
export const WHITENING_LAYER = 'whitening';

/**
 * The graph of a model file, from folded weights: `texture` in; `scores` and `strangeness` out. Weights that have no
 * whitening layer yet give the `embedding` itself, from which to fit one.
 */
export function inferenceGraph(architecture: Architecture, shape: Tensor['shape'], weights: Weights): Graph {
  const graph = new Graph();
  const layers = new Layers(graph, (name, parameterShape) => graph.floats(weights[name], parameterShape, name));
  const { scores, embedding } = architecture(layers, { name: graph.input('texture', shape), shape });
  graph.output('scores', scores.name, scores.shape);
  if (`${WHITENING_LAYER}.kernel` in weights) {
    const { name } = layers.conv(WHITENING_LAYER, embedding, { channels: embedding.shape[1], kernel: 1, linear: true });
    graph.output('strangeness', graph.op('ReduceMean', [graph.op('Mul', [name, name])], { axes: [1] }));
  } else {
    graph.output('embedding', embedding.name);
  }
  return graph;
}
