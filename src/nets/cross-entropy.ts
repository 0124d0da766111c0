import type { Architecture } from './edge-network.ts';
import type { Layers, Tensor } from './layers.ts';
import type { Objective } from './training-graph.ts';

/**
 * Against each cell's shares of the classes. A cell counts by the sum of its shares: an unlabelled one not at all.
 * Adds its gradient, and gives the loss.
 */
export function crossEntropy(layers: Layers, scores: Tensor, shares: string, weight = 1): string {
  const { graph } = layers;
  const labelled = graph.op('Max', [graph.op('ReduceSum', [shares], { keepdims: 0 }), graph.scalar(1)]);
  const weights = graph.op('Div', [shares, graph.op('Div', [labelled, graph.scalar(weight)])]);
  const logChances = graph.op('LogSoftmax', [scores.name], { axis: 1 });
  const cellWeights = graph.op('ReduceSum', [weights, graph.integers([1])]);
  const expected = graph.op('Mul', [graph.op('Exp', [logChances]), cellWeights]);
  layers.addGradient(scores.name, graph.op('Sub', [expected, weights]));
  return graph.op('Neg', [graph.op('ReduceSum', [graph.op('Mul', [weights, logChances])], { keepdims: 0 })]);
}

/** Its one target is `shares`. */
export function classifying(architecture: Architecture): Objective {
  return (layers, input, target) => {
    const scores = architecture(layers, input);
    return crossEntropy(layers, scores, target('shares', scores.shape));
  };
}
