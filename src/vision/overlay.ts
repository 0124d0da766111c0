import { clamp } from '../contract/numbers.ts';
import type { Picture } from '../contract/picture.ts';
import type { Sighting } from '../contract/sighting.ts';
import { columnAt } from './line.ts';
import { enlargeMask } from './mask.ts';

const CROP_TINT = [0, 150, 255];
const TINT_SHARE = 0.3;
/** What each level becomes under the tint. */
const [RED, GREEN, BLUE] = CROP_TINT.map((tint) =>
  Uint8Array.from({ length: 256 }, (_, level) => level + (tint - level) * TINT_SHARE),
);

/** Tints the standing crop and draws the line, white with a black rim, over the rows in which the edge was seen. */
export function drawOverlay(picture: Picture, { mask, edge }: Sighting): void {
  const { width, height, rgb } = picture;
  const { values } = enlargeMask(mask, picture);
  for (let pixel = 0, at = 0; pixel < values.length; pixel++, at += 3) {
    if (values[pixel] === 0) continue;
    rgb[at] = RED[rgb[at]];
    rgb[at + 1] = GREEN[rgb[at + 1]];
    rgb[at + 2] = BLUE[rgb[at + 2]];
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
