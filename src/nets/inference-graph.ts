import type { Architecture } from './edge-network.ts';
import { Graph } from './graph.ts';
import { Layers, type Tensor } from './layers.ts';
import type { Weights } from './weights.ts';

/** The graph of a model file, from folded weights: `texture` in, `scores` out. */
export function inferenceGraph(architecture: Architecture, shape: Tensor['shape'], weights: Weights): Graph {
  const graph = new Graph();
  const layers = new Layers(graph, (name, parameterShape) => graph.floats(weights[name], parameterShape, name));
  const scores = architecture(layers, { name: graph.input('texture', shape), shape });
  graph.output('scores', scores.name, scores.shape);
  return graph;
}
