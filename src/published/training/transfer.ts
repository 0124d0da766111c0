// Trains a head on a pretrained trunk: on the frozen trunk's features, worked out once, or end to end.
/// <reference lib="esnext.float16" />
import type { Picture } from '../../contract/picture.ts';
import { Random } from '../../contract/random.ts';
import { openSession } from '../../engine/session.ts';
import type { Graph, Shape } from '../../nets/graph.ts';
import { inferenceGraph } from '../../nets/inference-graph.ts';
import { Layers, type Tensor } from '../../nets/layers.ts';
import type { Weights } from '../../nets/weights.ts';
import { scaled } from '../../training/general.ts';
import { writePlanes } from '../reading/planes.ts';
import { fit, type Fitted, type Fitting, type Part } from './fitting.ts';
import type { PublishedJob } from './frames.ts';
import { readTrunk, type TrunkSource } from './trunk-weights.ts';

const MAX_CACHE_BYTES = 3e9;
/** Of the head's rate, so that what the trunk knows is not lost in the first steps. */
const TRUNK_RATE_SHARE = 0.05;

export interface View {
  readonly picture: Picture;
  readonly targets: Record<string, Float32Array>;
}

/** The last feature comes from the deepest layer. */
type Features = readonly Tensor[];

export interface Transfer {
  readonly source: TrunkSource;
  readonly sidePx: number;
  /** The first layers, which are never trained. */
  stem(layers: Layers, input: Tensor): Tensor;
  /** The layers that only fine-tuning trains. */
  body(layers: Layers, stemmed: Tensor): Features;
  /** Pretrained layers that are always trained. */
  tail?(layers: Layers, deepest: Tensor): Tensor;
  outputs(layers: Layers, features: Features): Record<string, Tensor>;
  loss(layers: Layers, features: Features, target: (name: string, shape: Shape) => string): string;
  /** The head's first weights, where they are not random. */
  readonly start?: Weights;
  rateShare?(name: string): number;
  view(part: Part, random: Random): View;
  readonly views: Record<Part, number>;
  readonly batch: number;
  readonly steps: number;
  readonly peakLearningRate: number;
}

type Feeding = Pick<Fitting, 'objective' | 'inputShape' | 'fill'> & { readonly account: string };

export type TransferNetwork = Pick<Transfer, 'source' | 'stem' | 'body' | 'tail' | 'outputs'>;

function withTail(transfer: TransferNetwork, layers: Layers, features: Features): Features {
  return features.with(-1, transfer.tail?.(layers, features[features.length - 1]) ?? features[features.length - 1]);
}

export function trunkFeatures(transfer: TransferNetwork, layers: Layers, input: Tensor): Features {
  return withTail(transfer, layers, transfer.body(layers, transfer.stem(layers, input)));
}

function writeAll(example: Record<string, Float32Array>, values: Record<string, ArrayLike<number>>): void {
  for (const name of Object.keys(values)) example[name]?.set(values[name]);
}

function endToEnd(transfer: Transfer, pretrained: Weights): Feeding {
  return {
    account: 'fine-tuned',
    inputShape: [transfer.batch, 3, transfer.sidePx, transfer.sidePx],
    objective(layers, input, target) {
      const fixed = new Layers(layers.graph, (name, shape) => layers.graph.floats(pretrained[name], shape));
      const features = transfer.body(layers, transfer.stem(fixed, input));
      return transfer.loss(layers, withTail(transfer, layers, features), target);
    },
    fill(part, _slot, example, random) {
      const { picture, targets } = transfer.view(part, random);
      writePlanes(picture, example.input);
      writeAll(example, targets);
    },
  };
}

async function fromCache(transfer: Transfer, pretrained: Weights, { recipe }: PublishedJob): Promise<Feeding> {
  const dims = [1, 3, transfer.sidePx, transfer.sidePx] as const;
  let features: Features = [];
  const nameAt = (index: number): string => (index === features.length - 1 ? 'input' : `feature${index}`);
  const graph = inferenceGraph('picture', dims, pretrained, (layers, input) => {
    features = transfer.body(layers, transfer.stem(layers, input));
    return Object.fromEntries(features.map((feature, index) => [nameAt(index), feature]));
  });
  const viewBytes = features.reduce((total, { shape }) => total + 2 * shape[1] * shape[2] * shape[3], 0);
  const counts = {
    training: Math.min(scaled(transfer.views.training, recipe), Math.floor(MAX_CACHE_BYTES / viewBytes)),
    validation: Math.min(scaled(transfer.views.validation, recipe), transfer.views.validation),
  };
  const cache: Record<Part, Record<string, ArrayLike<number>>[]> = { training: [], validation: [] };
  const random = new Random(recipe.seed + 2);
  const planes = new Float32Array(3 * transfer.sidePx ** 2);
  const session = await openSession(graph.encode(), recipe.backend, recipe.threads);
  for (const part of ['training', 'validation'] as const) {
    while (cache[part].length < counts[part]) {
      const { picture, targets } = transfer.view(part, random);
      const outputs = await session.run({ picture: { data: writePlanes(picture, planes), dims } });
      const halved = Object.entries(outputs).map(([name, { data }]) => [name, new Float16Array(data)]);
      const done = cache[part].push({ ...targets, ...Object.fromEntries(halved) });
      recipe.onProgress(`Running the trunk for ${part}`, done, counts[part]);
    }
  }
  await session.release();

  const shapes = features.map(({ shape: [, ...rest] }) => [transfer.batch, ...rest] as const);
  return {
    account: `frozen, its features taken from ${counts.training} views`,
    inputShape: shapes[shapes.length - 1],
    objective(layers, input, target) {
      const skips = shapes.slice(0, -1).map((shape, index) => ({ name: target(nameAt(index), shape), shape }));
      return transfer.loss(layers, withTail(transfer, layers, [...skips, input]), target);
    },
    fill: (part, _slot, example, draw) => writeAll(example, draw.pick(cache[part])),
  };
}

export async function trainTransfer(
  transfer: Transfer,
  job: PublishedJob,
): Promise<Omit<Fitted, 'weights'> & { graph: Graph }> {
  const trunk = (layers: Layers, input: Tensor): Features => trunkFeatures(transfer, layers, input);
  const pretrained = await readTrunk(transfer.source, trunk, job.trunk);
  const feeding = job.fineTune ? endToEnd(transfer, pretrained) : await fromCache(transfer, pretrained, job);
  const { weights, underTrained, account } = await fit(
    {
      ...feeding,
      start: { ...pretrained, ...transfer.start },
      normalise: true,
      steps: transfer.steps,
      peakLearningRate: transfer.peakLearningRate,
      rateShare: (name) => (name in pretrained ? TRUNK_RATE_SHARE : (transfer.rateShare?.(name) ?? 1)),
      validationBatches: Math.ceil(transfer.views.validation / transfer.batch),
    },
    job.recipe,
  );
  const graph = inferenceGraph('picture', [1, 3, transfer.sidePx, transfer.sidePx], weights, (layers, input) =>
    transfer.outputs(layers, trunk(layers, input)),
  );
  const origin = job.trunk === undefined ? transfer.source.repo : `named by the user, like ${transfer.source.repo}`;
  // However long its head is trained, a frozen trunk falls short of the published training.
  return {
    graph,
    underTrained: underTrained || !job.fineTune,
    account: `pretrained trunk (${origin}), ${feeding.account}; ${account}`,
  };
}
