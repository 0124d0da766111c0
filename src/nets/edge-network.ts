import { CLASS_NAMES } from '../contract/picture.ts';
import type { Layers, Tensor } from './layers.ts';

/** Gives one plane of scores for each class. */
export type Architecture = (layers: Layers, input: Tensor) => Tensor;

/**
 * A small U-Net. Its middle sees the whole picture, so that it can judge each part against the others. Widths are
 * multiples of 16, the block size of ONNX Runtime's fastest convolutions.
 */
export function trunk(layers: Layers, planes: Tensor): { outline: Tensor; judged: Tensor } {
  const conv = layers.conv.bind(layers);
  const fine = conv('fine2', conv('fine1', planes, { channels: 32, kernel: 1 }), { channels: 32 });
  const middle = conv('middle2', conv('middle1', fine, { channels: 48, stride: 2 }), { channels: 48 });
  const coarse = conv('coarse2', conv('coarse1', middle, { channels: 64, stride: 2 }), { channels: 64 });
  const wide = layers.add(coarse, conv('wide', coarse, { channels: 64, dilation: 2 }));
  const scene = conv('scene', layers.globalMean(wide), { channels: 64, kernel: 1, linear: true });
  const judged = layers.add(wide, conv('judged', layers.add(wide, scene), { channels: 64 }));

  const merge = (name: string, above: Tensor, beside: Tensor, channels: number): Tensor => {
    const raised = layers.doubled(conv(`${name}.above`, above, { channels, kernel: 1 }));
    return conv(name, layers.add(raised, conv(`${name}.beside`, beside, { channels, kernel: 1 })), { channels });
  };
  return { outline: merge('outline', merge('regions', judged, middle, 32), fine, 16), judged };
}

export const edgeNetwork: Architecture = (layers, texture) =>
  layers.conv('scores', trunk(layers, texture).outline, { channels: CLASS_NAMES.length, kernel: 1, linear: true });
