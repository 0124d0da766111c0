// The two methods of Kim et al. (2021) that learn from cut-outs alone. They share a network and differ in its use:
// WSCAS reads its class activation maps over the whole frame, and IPC classifies the frame patch by patch.
import { isMarked } from '../../contract/marks.ts';
import { CLASS_NAMES, HARVESTED, UNCUT } from '../../contract/picture.ts';
import type { Model } from '../../engine/model-file.ts';
import { inferenceGraph } from '../../nets/inference-graph.ts';
import type { Layers, Tensor } from '../../nets/layers.ts';
import { readLabelledFrame } from '../../training/labelled-frames.ts';
import { sealModel } from '../../training/model-export.ts';
import { writePlanes } from '../reading/planes.ts';
import { fit } from './fitting.ts';
import { cardBasicsOf, labelError, readFrames, square, type PublishedJob } from './frames.ts';
import { maxPool, meanSquaredError, softmax } from './more-layers.ts';
import { findPatches, randomPatch } from './patches.ts';

const WIDTHS = [32, 64, 128, 256];
const IPC_PATCH_PX = 80;
/** A cut-out says nothing of its scale. It is taken to be about a quarter of a frame across, as boxes are. */
const CUT_OUT_SHARE = 0.25;

function featureMaps(layers: Layers, input: Tensor): Tensor {
  return WIDTHS.reduce(
    (maps, channels, index) => layers.conv(`conv${index + 1}`, index > 0 ? maxPool(layers, maps) : maps, { channels }),
    input,
  );
}

/** The linear layer. On pooled maps it classifies; on the maps themselves it gives class activation maps. */
function classChances(layers: Layers, maps: Tensor): Tensor {
  return softmax(layers, layers.conv('classes', maps, { channels: CLASS_NAMES.length, kernel: 1, linear: true }));
}

function classify(layers: Layers, patches: Tensor): Tensor {
  return classChances(layers, layers.globalMean(featureMaps(layers, patches)));
}

function classifyEachPatch(layers: Layers, input: Tensor): Tensor {
  const { graph } = layers;
  const across = input.shape[3] / IPC_PATCH_PX;
  const tiles = graph.reshape(input.name, [3, across, IPC_PATCH_PX, across, IPC_PATCH_PX]);
  const patchShape = [across * across, 3, IPC_PATCH_PX, IPC_PATCH_PX] as const;
  const patches = graph.reshape(graph.op('Transpose', [tiles], { perm: [1, 3, 0, 2, 4] }), patchShape);
  const chances = classify(layers, { name: patches, shape: patchShape });
  const shape = [1, CLASS_NAMES.length, across, across] as const;
  return { name: graph.reshape(graph.op('Transpose', [chances.name], { perm: [1, 0, 2, 3] }), shape), shape };
}

export const CLASSIFIERS = {
  wscas: {
    framePx: 360,
    patchPx: 48,
    batch: 32,
    steps: 2400,
    network: (layers: Layers, input: Tensor) => ({ chances: classChances(layers, featureMaps(layers, input)) }),
  },
  ipc: {
    framePx: 640,
    patchPx: IPC_PATCH_PX,
    batch: 16,
    steps: 900,
    network: (layers: Layers, input: Tensor) => ({ chances: classifyEachPatch(layers, input) }),
  },
};

export async function trainClassifier(method: keyof typeof CLASSIFIERS, job: PublishedJob): Promise<Model> {
  const { framePx, patchPx, batch, steps, network } = CLASSIFIERS[method];
  const frames = await readFrames(
    job,
    'a label',
    (labels) => isMarked(labels) || labels.wholly,
    (labels) => readLabelledFrame(labels, square(labels.wholly ? CUT_OUT_SHARE * framePx : framePx)),
  );
  const [training, validation] = [frames.training, frames.validation].map((part) => findPatches(part, patchPx));
  // A class that only one part has serves both.
  const places = {
    training: training.map((own, kind) => (own.length > 0 ? own : validation[kind])),
    validation: validation.map((own, kind) => (own.length > 0 ? own : training[kind])),
  };
  const kinds = [...CLASS_NAMES.keys()].filter((kind) => places.training[kind].length > 0);
  const missing = [UNCUT, HARVESTED].find((kind) => !kinds.includes(kind));
  if (missing !== undefined)
    throw labelError(job, `no label marks a patch of ${CLASS_NAMES[missing]} field an eighth of the picture across`);

  const { weights, underTrained, account } = await fit(
    {
      objective(layers, input, target) {
        const chances = classify(layers, input);
        return meanSquaredError(layers, chances, target('classes', chances.shape));
      },
      inputShape: [batch, 3, patchPx, patchPx],
      normalise: false,
      steps,
      peakLearningRate: 1e-3,
      validationBatches: 8,
      fill(part, slot, { input, classes }, random) {
        const kind = kinds[slot % kinds.length];
        writePlanes(randomPatch(places[part][kind], patchPx, random), input);
        classes.fill(0)[kind] = 1;
      },
    },
    job.recipe,
  );
  const basics = cardBasicsOf(job, square(framePx), [...frames.sources, account]);
  const graph = inferenceGraph('picture', [1, 3, framePx, framePx], weights, network);
  return sealModel(graph, { ...basics, method, mode: 'edge', underTrained }, job.recipe.backend);
}
