import { Graph, type Shape } from './graph.ts';
import { Layers, type ParameterKind, type Tensor } from './layers.ts';

export interface ParameterSpec {
  readonly name: string;
  readonly shape: Shape;
  readonly kind: ParameterKind;
}

export interface TrainingGraph {
  /**
   * Takes `input`, the targets and every parameter. Gives `loss`, `NAME.gradient` for each parameter, and `NAME.mean`
   * and `NAME.variance` for each normalised layer.
   */
  readonly model: Uint8Array;
  readonly parameters: readonly ParameterSpec[];
  readonly normalisedLayers: readonly string[];
  readonly targetShapes: Record<string, Shape>;
}

/**
 * A network and its loss. It declares what it is trained against through `target`, each with the batch first, adds the
 * loss's gradient at each output, and gives the loss.
 */
export type Objective = (layers: Layers, input: Tensor, target: (name: string, shape: Shape) => string) => string;

export function trainingGraph(objective: Objective, shape: Tensor['shape'], normalise: boolean): TrainingGraph {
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
  const targetShapes: Record<string, Shape> = {};
  const target = (name: string, targetShape: Shape): string => graph.input(name, (targetShapes[name] = targetShape));
  graph.output('loss', objective(layers, { name: graph.input('input', shape), shape }, target));
  const gradients = layers.backward();
  for (const { name } of parameters) {
    const gradient = gradients.get(name);
    if (!gradient) throw new Error(`parameter ${name} has no effect on the loss`);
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
    targetShapes,
  };
}
