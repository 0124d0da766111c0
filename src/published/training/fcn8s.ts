// VGG16-FCN8s (Long et al., 2015): the fully supervised method that Kim et al. compare with.
import { isMarked } from '../../contract/marks.ts';
import { CLASS_NAMES } from '../../contract/picture.ts';
import type { Model } from '../../engine/model-file.ts';
import { crossEntropy } from '../../nets/cross-entropy.ts';
import type { Layers, Tensor } from '../../nets/layers.ts';
import { readLabelledFrame } from '../../training/labelled-frames.ts';
import { sealModel } from '../../training/model-export.ts';
import { randomFraming, viewOf, type FramingRange } from '../../training/views.ts';
import { cellShares } from './cell-shares.ts';
import { cardBasicsOf, readFrames, square, type PublishedJob } from './frames.ts';
import { bilinear, maxPool, softmax } from './more-layers.ts';
import { trainTransfer, type Transfer } from './transfer.ts';

/** The multiple of 32 nearest to WSCAS's 360. */
const SIDE_PX = 352;
const CELL_PX = 8;
/** The original's 4,096 units on a 7×7 kernel would make a model file of over 500 MB. */
const DENSE_UNITS = 1024;
const FRAMING: FramingRange = { span: [0.7, 1.1], turnDeg: 25, anyTurnChance: 0 };
const SCORED_CHANNELS = { score3: 256, score4: 512, score5: DENSE_UNITS };

/** `indices` are the convolutions' places in torchvision's list of layers. */
function block(layers: Layers, input: Tensor, channels: number, indices: readonly number[]): Tensor {
  const convolve = (maps: Tensor, index: number): Tensor =>
    layers.relu(layers.conv(`features.${index}`, maps, { channels, linear: true }));
  return maxPool(layers, indices.reduce(convolve, input));
}

function scores(layers: Layers, [pool3, pool4, pool5]: readonly Tensor[]): Tensor {
  const score = (name: keyof typeof SCORED_CHANNELS, maps: Tensor): Tensor =>
    layers.conv(name, maps, { channels: CLASS_NAMES.length, kernel: 1, linear: true });
  const fc6 = layers.conv('fc6', pool5, { channels: DENSE_UNITS, dilation: 3 });
  const coarse = score('score5', layers.conv('fc7', fc6, { channels: DENSE_UNITS, kernel: 1 }));
  const middle = layers.add(bilinear(layers, coarse, 2), score('score4', pool4));
  return layers.add(bilinear(layers, middle, 2), score('score3', pool3));
}

export const FCN8S: Omit<Transfer, 'view'> = {
  source: { repo: 'timm/vgg16.tv_in1k' },
  sidePx: SIDE_PX,
  stem: (layers, input) => block(layers, block(layers, input, 64, [0, 2]), 128, [5, 7]),
  body(layers, pool2) {
    const pool3 = block(layers, pool2, 256, [10, 12, 14]);
    const pool4 = block(layers, pool3, 512, [17, 19, 21]);
    return [pool3, pool4, block(layers, pool4, 512, [24, 26, 28])];
  },
  outputs: (layers, features) => ({ chances: softmax(layers, scores(layers, features)) }),
  loss(layers, features, target) {
    const cells = scores(layers, features);
    return crossEntropy(layers, cells, target('shares', cells.shape));
  },
  // As in the original, the scoring layers start from nothing.
  start: Object.fromEntries(
    Object.entries(SCORED_CHANNELS).map(([name, channels]) => [
      `${name}.kernel`,
      new Float32Array(CLASS_NAMES.length * channels),
    ]),
  ),
  views: { training: 120, validation: 24 },
  batch: 4,
  steps: 600,
  peakLearningRate: 4e-4,
};

export async function trainFcn8s(job: PublishedJob): Promise<Model> {
  const size = square(SIDE_PX);
  const frames = await readFrames(job, 'a mask or marks', isMarked, (labels) => readLabelledFrame(labels, size));
  const view: Transfer['view'] = (part, random) => {
    const picture = viewOf(random.pick(frames[part]), randomFraming(size, size, FRAMING, random), size);
    return { picture, targets: { shares: cellShares(picture, CELL_PX, CLASS_NAMES.length) } };
  };
  const { graph, underTrained, account } = await trainTransfer({ ...FCN8S, view }, job);
  const basics = cardBasicsOf(job, size, [...frames.sources, account]);
  return sealModel(graph, { ...basics, method: 'fcn8s', mode: 'edge', underTrained }, job.recipe.backend);
}
