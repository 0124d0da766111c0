import { PNG } from 'pngjs';
import type { Picture, Plane } from '../contract/picture.ts';

/** Quickly, and not as small as it could be. */
export function pngOf(image: Picture | Plane): Buffer {
  const [bytes, colorType] = 'rgb' in image ? [image.rgb, 2 as const] : [image.values, 0 as const];
  const data = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const format = { colorType, inputColorType: colorType, inputHasAlpha: false, filterType: 0, deflateLevel: 1 };
  return PNG.sync.write({ width: image.width, height: image.height, data } as PNG, format);
}
