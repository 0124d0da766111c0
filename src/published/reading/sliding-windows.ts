// The multi-ROI baseline of da Costa and Caarls (2023): two stacks of windows climb the rows on either side of the lane.
import { clamp } from '../../contract/numbers.ts';
import type { Plane } from '../../contract/picture.ts';
import type { Line, PicturePoint } from '../../contract/sighting.ts';
import { fitLine } from '../../vision/line.ts';
import type { Windows } from './card.ts';

const WINDOWS = 9;
/** A window with less green than this share stays where it is. */
const MIN_GREEN_SHARE = 0.005;

/** The windows are laid through the warp onto the picture, so that no pixel is resampled. */
function climb({ width, height, values }: Plane, windows: Windows, start: number): Line | undefined {
  const { topWidth, bottomWidth, reach } = windows;
  const centres: PicturePoint[] = [];
  let warpedX = start;
  for (let window = WINDOWS - 1; window >= 0; window--) {
    const [top, bottom] = [window, window + 1].map((border) => Math.round((border * height) / WINDOWS));
    const span = topWidth + ((bottomWidth - topWidth) * (window + 0.5)) / WINDOWS;
    const [left, right] = [-reach, reach].map((offset) =>
      clamp(Math.round((0.5 + (warpedX + offset - 0.5) * span) * width), 0, width),
    );
    let [green, columns, rows] = [0, 0, 0];
    for (let row = top; row < bottom; row++) {
      for (let column = left, pixel = row * width + left; column < right; column++, pixel++) {
        const isGreen = values[pixel] >> 7;
        green += isGreen;
        columns += isGreen * column;
        rows += isGreen * row;
      }
    }
    if (green <= MIN_GREEN_SHARE * (right - left) * (bottom - top)) continue;
    const centre = { x: (columns / green + 0.5) / width, y: (rows / green + 0.5) / height };
    centres.push(centre);
    warpedX = 0.5 + (centre.x - 0.5) / span;
  }
  return centres.length >= 2 ? fitLine(centres) : undefined;
}

export function laneBetweenRows(green: Plane, windows: Windows): Line | undefined {
  const [left, right] = [0.25, 0.75].map((start) => climb(green, windows, start));
  return left && right && { x0: (left.x0 + right.x0) / 2, x1: (left.x1 + right.x1) / 2 };
}
