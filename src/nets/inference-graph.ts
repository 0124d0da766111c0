import { Graph } from './graph.ts';
import { Layers, type Tensor } from './layers.ts';
import type { Weights } from './weights.ts';

/** The graph of a model file, from folded weights. `network` gives its outputs by name. */
export function inferenceGraph(
  inputName: string,
  shape: Tensor['shape'],
  weights: Weights,
  network: (layers: Layers, input: Tensor) => Record<string, Tensor>,
): Graph {
  const graph = new Graph();
  const layers = new Layers(graph, (name, parameterShape) => graph.floats(weights[name], parameterShape, name));
  const outputs = network(layers, { name: graph.input(inputName, shape), shape });
  for (const [name, output] of Object.entries(outputs)) graph.output(name, output.name, output.shape);
  return graph;
}
