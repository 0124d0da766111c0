import { BACKGROUND, type LabelledPicture, type Size } from '../contract/picture.ts';
import type { Colour } from './colour.ts';

export type Point = readonly [number, number];

/** A picture being drawn, with the class of each pixel. */
export class Canvas {
  readonly width: number;
  readonly height: number;
  readonly rgb: Uint8ClampedArray;
  readonly classes: Uint8Array;

  constructor({ width, height }: Size) {
    this.width = width;
    this.height = height;
    this.rgb = new Uint8ClampedArray(width * height * 3);
    this.classes = new Uint8Array(width * height).fill(BACKGROUND);
  }

  blend(pixel: number, colour: Colour, gain: number, opacity: number): void {
    const { rgb } = this;
    const at = pixel * 3;
    rgb[at] += (colour[0] * gain - rgb[at]) * opacity;
    rgb[at + 1] += (colour[1] * gain - rgb[at + 1]) * opacity;
    rgb[at + 2] += (colour[2] * gain - rgb[at + 2]) * opacity;
  }

  /** Fills a convex polygon, with smooth edges, and classes it as background. */
  fillConvex(corners: readonly Point[], colour: Colour, opacity = 1): void {
    const rows = corners.map(([, row]) => row);
    const top = Math.min(...rows);
    const bottom = Math.max(...rows);
    for (let row = Math.max(0, Math.floor(top)); row < Math.min(this.height, bottom); row++) {
      const [upperLeft, upperRight] = spanAt(corners, row + 0.25);
      const [lowerLeft, lowerRight] = spanAt(corners, row + 0.75);
      const end = Math.min(this.width, Math.max(upperRight, lowerRight));
      for (let column = Math.max(0, Math.floor(Math.min(upperLeft, lowerLeft))); column < end; column++) {
        const upper = Math.max(0, Math.min(column + 1, upperRight) - Math.max(column, upperLeft));
        const lower = Math.max(0, Math.min(column + 1, lowerRight) - Math.max(column, lowerLeft));
        this.blend(row * this.width + column, colour, 1, (opacity * (upper + lower)) / 2);
        if (upper + lower > 1) this.classes[row * this.width + column] = BACKGROUND;
      }
    }
  }

  strokeLine([fromX, fromY]: Point, [toX, toY]: Point, widthPx: number, colour: Colour): void {
    const scale = widthPx / 2 / Math.hypot(toX - fromX, toY - fromY);
    const sideX = (fromY - toY) * scale;
    const sideY = (toX - fromX) * scale;
    const corners: Point[] = [
      [fromX + sideX, fromY + sideY],
      [toX + sideX, toY + sideY],
      [toX - sideX, toY - sideY],
      [fromX - sideX, fromY - sideY],
    ];
    this.fillConvex(corners, colour);
  }

  finish(): LabelledPicture {
    return { width: this.width, height: this.height, rgb: new Uint8Array(this.rgb.buffer), classes: this.classes };
  }
}

function spanAt(corners: readonly Point[], y: number): Point {
  let left = Infinity;
  let right = -Infinity;
  for (let index = 0; index < corners.length; index++) {
    const from = corners[index];
    const to = corners[(index + 1) % corners.length];
    if (from[1] <= y === to[1] <= y) continue;
    const x = from[0] + ((y - from[1]) / (to[1] - from[1])) * (to[0] - from[0]);
    left = Math.min(left, x);
    right = Math.max(right, x);
  }
  return [left, right];
}
