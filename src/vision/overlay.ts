import { clamp } from '../contract/numbers.ts';
import type { Picture } from '../contract/picture.ts';
import type { Sighting } from '../contract/sighting.ts';
import { columnAt } from './line.ts';
import { enlargeMask } from './mask.ts';

const CROP_TINT = [0, 150, 255];
const TINT_SHARE = 0.3;

/** Tints the standing crop and draws the line, white with a black rim, over the rows in which the edge was seen. */
export function drawOverlay(picture: Picture, { mask, edge }: Sighting): void {
  const { width, height, rgb } = picture;
  const { values } = enlargeMask(mask, picture);
  for (let pixel = 0; pixel < values.length; pixel++) {
    if (values[pixel] === 0) continue;
    for (let channel = 0, at = 3 * pixel; channel < 3; channel++, at++)
      rgb[at] += (CROP_TINT[channel] - rgb[at]) * TINT_SHARE;
  }
  if (!edge) return;
  const slant = Math.hypot(1, ((edge.line.x1 - edge.line.x0) * width) / height);
  const halfWidthPx = Math.max(1, width / 400) * slant;
  const halfCell = 0.5 / mask.height;
  const endRow = Math.min(height, (edge.boundary[edge.boundary.length - 1].y + halfCell) * height);
  for (let row = Math.max(0, Math.round((edge.boundary[0].y - halfCell) * height)); row < endRow; row++) {
    const centre = columnAt(edge.line, (row + 0.5) / height) * width;
    const at = (offsetPx: number): number => 3 * (row * width + clamp(Math.round(centre + offsetPx), 0, width));
    rgb.fill(0, at(-2 * halfWidthPx), at(2 * halfWidthPx));
    rgb.fill(255, at(-halfWidthPx), at(halfWidthPx));
  }
}
