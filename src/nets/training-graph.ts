import type { Architecture } from './edge-network.ts';
import { Graph, type Shape } from './graph.ts';
import { Layers, type ParameterKind, type Tensor } from './layers.ts';

export interface ParameterSpec {
  readonly name: string;
  readonly shape: Shape;
  readonly kind: ParameterKind;
}

export interface TrainingGraph {
  /**
   * Takes `input`, `targets` and every parameter. Gives `loss`, `NAME.gradient` for each parameter, and `NAME.mean`
   * and `NAME.variance` for each normalised layer.
   */
  readonly model: Uint8Array;
  readonly parameters: readonly ParameterSpec[];
  readonly normalisedLayers: readonly string[];
  readonly targetShape: Shape;
}

/** Cross-entropy against each cell's shares of the classes. A cell counts by the sum of its shares: an unlabelled one not at all. */
export function trainingGraph(architecture: Architecture, shape: Tensor['shape'], normalise: boolean): TrainingGraph {
  const graph = new Graph();
  const parameters: ParameterSpec[] = [];
  const layers = new Layers(
    graph,
    (name, parameterShape, kind) => {
      parameters.push({ name, shape: parameterShape, kind });
      return graph.input(name, parameterShape);
    },
    normalise,
  );
  const scores = architecture(layers, { name: graph.input('input', shape), shape });

  const targets = graph.input('targets', scores.shape);
  const labelled = graph.op('Max', [graph.op('ReduceSum', [targets], { keepdims: 0 }), graph.scalar(1)]);
  const weights = graph.op('Div', [targets, labelled]);
  const logChances = graph.op('LogSoftmax', [scores.name], { axis: 1 });
  graph.output('loss', graph.op('Neg', [graph.op('ReduceSum', [graph.op('Mul', [weights, logChances])])]));
  const cellWeights = graph.op('ReduceSum', [weights, graph.integers([1])]);
  const expected = graph.op('Mul', [graph.op('Exp', [logChances]), cellWeights]);

  const gradients = layers.backward(scores, graph.op('Sub', [expected, weights]));
  for (const { name } of parameters) {
    const gradient = gradients.get(name);
    if (!gradient) throw new Error(`parameter ${name} has no effect on the scores`);
    graph.output(`${name}.gradient`, gradient);
  }
  for (const [name, { mean, variance }] of layers.statistics) {
    graph.output(`${name}.mean`, mean);
    graph.output(`${name}.variance`, variance);
  }
  return {
    model: graph.encode(),
    parameters,
    normalisedLayers: [...layers.statistics.keys()],
    targetShape: scores.shape,
  };
}
