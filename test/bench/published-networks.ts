// The published architectures, for timing alone: their weights are random. Only the networks are timed here, which can
// only flatter them; `cutline compare` times trained models from frame to line.
import { Random } from '../../src/contract/random.ts';
import { Graph } from '../../src/nets/graph.ts';
import { Layers, type Tensor } from '../../src/nets/layers.ts';
import { initialValues } from '../../src/nets/weights.ts';
import { CLASSIFIERS } from '../../src/published/training/classifiers.ts';
import { deeplabNetwork } from '../../src/published/training/deeplab-line.ts';
import { FCN8S } from '../../src/published/training/fcn8s.ts';
import { trunkFeatures, type TransferNetwork } from '../../src/published/training/transfer.ts';

type Network = (layers: Layers, input: Tensor) => Record<string, Tensor>;

const whole =
  (transfer: TransferNetwork): Network =>
  (layers, input) =>
    transfer.outputs(layers, trunkFeatures(transfer, layers, input));
const deeplab = (decoder: boolean) =>
  ({ mode: 'row', framePx: 256, network: whole(deeplabNetwork({ sidePx: 256, decoder })) }) as const;

export const PUBLISHED_NETWORKS: Record<string, { mode: 'edge' | 'row'; framePx: number; network: Network }> = {
  wscas: { mode: 'edge', ...CLASSIFIERS.wscas },
  fcn8s: { mode: 'edge', framePx: FCN8S.sidePx, network: whole(FCN8S) },
  'deeplab-line': deeplab(true),
  'deeplab-line-no-decoder': deeplab(false),
};

export function randomlyWeighted(method: string) {
  const { framePx, network } = PUBLISHED_NETWORKS[method];
  const dims = [1, 3, framePx, framePx] as const;
  const random = new Random(1);
  const graph = new Graph();
  const layers = new Layers(graph, (name, shape, kind) =>
    graph.floats(initialValues({ name, shape, kind }, random), shape),
  );
  const outputs = network(layers, { name: graph.input('picture', dims), shape: dims });
  for (const [name, output] of Object.entries(outputs)) graph.output(name, output.name);
  return { model: graph.encode(), dims };
}
