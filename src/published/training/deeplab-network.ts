// The network of da Costa and Caarls (2023): ResNet-50 to stride 16, a line head, and DeepLabV3+'s decoder beside it.
import type { ConvOptions, Layers, Tensor } from '../../nets/layers.ts';
import { bilinear, concat, flatten, sigmoid, spread } from './more-layers.ts';
import type { Transfer } from './transfer.ts';

const CHANNELS = 256;
const ATROUS_RATES = [6, 12, 18];
const SKIP_CHANNELS = 48;
/** Plant row, and everything else. */
export const ROW_CLASSES = 2;
export const DECODER_CELL_PX = 4;

/** Its batch normalisation is already folded in. */
function pretrained(layers: Layers, name: string, input: Tensor, options: ConvOptions): Tensor {
  return layers.conv(name, input, { kernel: 1, ...options, linear: true });
}

/** A residual block's first two convolutions. The authors take both of their tensors from this point. */
function bottleneck(layers: Layers, name: string, input: Tensor, channels: number, stride = 1): Tensor {
  const narrowed = layers.relu(pretrained(layers, `${name}.conv1`, input, { channels }));
  return layers.relu(pretrained(layers, `${name}.conv2`, narrowed, { channels, kernel: 3, stride }));
}

function stage(
  layers: Layers,
  name: string,
  input: Tensor,
  { blocks, channels, stride }: Record<'blocks' | 'channels' | 'stride', number>,
): { maps: Tensor; lastBottleneck: Tensor } {
  let [maps, lastBottleneck] = [input, input];
  for (let block = 0; block < blocks; block++) {
    const wide = { channels: 4 * channels };
    const shortcut = block > 0 ? maps : pretrained(layers, `${name}.0.downsample.0`, maps, { ...wide, stride });
    lastBottleneck = bottleneck(layers, `${name}.${block}`, maps, channels, block > 0 ? 1 : stride);
    maps = layers.relu(layers.add(pretrained(layers, `${name}.${block}.conv3`, lastBottleneck, wide), shortcut));
  }
  return { maps, lastBottleneck };
}

export function resnet50(withSkip: boolean): Pick<Transfer, 'source' | 'stem' | 'body' | 'tail'> {
  return {
    source: {
      repo: 'timm/resnet50.tv_in1k',
      normalisationOf: (convolution) => convolution.replace('conv', 'bn').replace('downsample.0', 'downsample.1'),
    },
    stem(layers, input) {
      const { name, shape } = layers.relu(pretrained(layers, 'conv1', input, { channels: 64, kernel: 7, stride: 2 }));
      const pooled = layers.graph.op('MaxPool', [name], { kernel_shape: [3, 3], strides: [2, 2], pads: [1, 1, 1, 1] });
      return { name: pooled, shape: [shape[0], shape[1], shape[2] / 2, shape[3] / 2] };
    },
    body(layers, stemmed) {
      const first = stage(layers, 'layer1', stemmed, { blocks: 3, channels: 64, stride: 1 });
      const second = stage(layers, 'layer2', first.maps, { blocks: 4, channels: 128, stride: 2 });
      const third = stage(layers, 'layer3', second.maps, { blocks: 5, channels: CHANNELS, stride: 2 });
      return withSkip ? [first.lastBottleneck, third.maps] : [third.maps];
    },
    // Both tasks must share some trained layers, or the auxiliary one could not help the line.
    tail: (layers, maps) => bottleneck(layers, 'layer3.5', maps, CHANNELS),
  };
}

/** The line's columns at the top and the bottom, each from 0 to 1. */
export function lineHead(layers: Layers, deep: Tensor): Tensor {
  const dense = (name: string, input: Tensor, channels: number): Tensor =>
    layers.conv(name, input, { channels, kernel: 1, linear: true });
  const first = layers.relu(dense('line1', flatten(layers, deep), 25));
  return sigmoid(layers, dense('line3', layers.relu(dense('line2', first, 20)), 2));
}

/** Scores for each class, at a quarter of the picture's size. */
export function decoderScores(layers: Layers, skip: Tensor, deep: Tensor): Tensor {
  const point = { channels: CHANNELS, kernel: 1 };
  const scene = layers.relu(layers.conv('pyramid.scene', layers.globalMean(deep), { ...point, linear: true }));
  const pyramid = concat(layers, [
    spread(layers, scene, deep),
    layers.conv('pyramid.point', deep, point),
    ...ATROUS_RATES.map((dilation) => layers.conv(`pyramid.rate${dilation}`, deep, { channels: CHANNELS, dilation })),
  ]);
  const joined = concat(layers, [
    bilinear(layers, layers.conv('pyramid.merged', pyramid, point), 4),
    layers.conv('skip', skip, { channels: SKIP_CHANNELS, kernel: 1 }),
  ]);
  const refined = layers.conv('decoder2', layers.conv('decoder1', joined, { channels: CHANNELS }), {
    channels: CHANNELS,
  });
  return layers.conv('scores', refined, { channels: ROW_CLASSES, kernel: 1, linear: true });
}
