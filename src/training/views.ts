// New views of a labelled picture: moved, turned, zoomed, and joined with another.
import { RAD_PER_DEG } from '../contract/numbers.ts';
import type { LabelledPicture, Size } from '../contract/picture.ts';
import type { Random } from '../contract/random.ts';

/** A rectangle of a picture, in its pixels. */
export interface Region extends Size {
  readonly x: number;
  readonly y: number;
}

/** Where a view lies in its source: its centre, and the source's step for one view pixel across and one down. */
export interface Framing {
  readonly centre: readonly [number, number];
  readonly across: readonly [number, number];
  readonly down: readonly [number, number];
}

function reflected(position: number, last: number): number {
  if (position >= 0 && position < last) return position;
  const folded = Math.abs(position) % (2 * last);
  return Math.min(folded, 2 * last - folded, last - 1e-3);
}

/** Beyond its borders the source is mirrored. */
export function viewOf(
  source: LabelledPicture,
  { centre, across, down }: Framing,
  { width, height }: Size,
): LabelledPicture {
  const rgb = new Uint8Array(width * height * 3);
  const classes = new Uint8Array(width * height);
  const from = source.rgb;
  const rowBytes = source.width * 3;
  const [stepX, stepY] = across;
  for (let row = 0, pixel = 0; row < height; row++) {
    const startX = centre[0] - 0.5 + ((1 - width) / 2) * stepX + (row + (1 - height) / 2) * down[0];
    const startY = centre[1] - 0.5 + ((1 - width) / 2) * stepY + (row + (1 - height) / 2) * down[1];
    for (let column = 0; column < width; column++, pixel++) {
      // Positions in 256ths of a pixel.
      const x = (reflected(startX + column * stepX, source.width - 1) * 256) | 0;
      const y = (reflected(startY + column * stepY, source.height - 1) * 256) | 0;
      const right = x & 255;
      const lower = y & 255;
      let at = (y >> 8) * rowBytes + (x >> 8) * 3;
      for (let to = pixel * 3; to < pixel * 3 + 3; to++, at++) {
        const upperValue = from[at] * (256 - right) + from[at + 3] * right;
        const lowerValue = from[at + rowBytes] * (256 - right) + from[at + rowBytes + 3] * right;
        rgb[to] = (upperValue * (256 - lower) + lowerValue * lower + 32768) >> 16;
      }
      classes[pixel] = source.classes[((y + 128) >> 8) * source.width + ((x + 128) >> 8)];
    }
  }
  return { width, height, rgb, classes };
}

export function regionFraming({ x, y, width, height }: Region, view: Size): Framing {
  return { centre: [x + width / 2, y + height / 2], across: [width / view.width, 0], down: [0, height / view.height] };
}

export interface FramingRange {
  /** The share of the source's width that a view spans. */
  readonly span: readonly [number, number];
  readonly turnDeg: number;
  /** How often the view is turned any way at all, which suits only pictures taken from above. */
  readonly anyTurnChance: number;
}

export function randomFraming(source: Size, view: Size, range: FramingRange, random: Random): Framing {
  const span = random.scale(...range.span);
  const stretch = random.scale(0.82, 1.22);
  const turnDeg = random.chance(range.anyTurnChance) ? 180 : range.turnDeg;
  const turnRad = random.between(-turnDeg, turnDeg) * RAD_PER_DEG;
  const acrossStep = (random.sign() * span * stretch * source.width) / view.width;
  const downStep = (span * source.height) / stretch / view.height;
  const play = Math.max(0.06, (1 - span) / 2);
  return {
    centre: [source.width * (0.5 + random.between(-play, play)), source.height * (0.5 + random.between(-play, play))],
    across: [acrossStep * Math.cos(turnRad), acrossStep * Math.sin(turnRad)],
    down: [-downStep * Math.sin(turnRad), downStep * Math.cos(turnRad)],
  };
}
