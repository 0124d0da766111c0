// What a class map says of a picture: its mask, its line, and the parts of it that hold one class alone.
import { HARVESTED, UNCUT, type LabelledPicture, type Plane } from '../contract/picture.ts';
import type { CropSide, EdgeLine, PicturePoint } from '../contract/sighting.ts';
import { fitLine } from '../vision/line.ts';
import type { Region } from './views.ts';

/** A boundary that is shorter or more crooked than this, as shares of the picture, has no one true line. */
const MIN_ROW_SHARE = 0.15;
const MAX_SCATTER = 0.03;

export function trueMask({ width, height, classes }: LabelledPicture): Plane {
  return { width, height, values: classes.map((kind) => (kind === UNCUT ? 255 : 0)) };
}

/** The least-squares line through the boundary; `null` if there is none, and `undefined` if it is no single line. */
export function trueLine({ width, height, classes }: LabelledPicture): EdgeLine | null | undefined {
  const points: Record<CropSide, PicturePoint[]> = { left: [], right: [] };
  for (let row = 0; row < height; row++) {
    // A ragged edge crosses a row several times; the row counts for the side that it starts and ends on.
    let balance = 0;
    let columns = 0;
    let crossings = 0;
    for (let column = 1, pixel = row * width + 1; column < width; column++, pixel++) {
      const [before, after] = [classes[pixel - 1], classes[pixel]];
      if (before === after || before > HARVESTED || after > HARVESTED) continue;
      const sign = after === UNCUT ? 1 : -1;
      balance += sign;
      columns += sign * column;
      crossings++;
    }
    if (Math.abs(balance) === 1)
      points[balance > 0 ? 'right' : 'left'].push({ x: columns / balance / width, y: (row + 0.5) / height });
    else if (crossings > 0) for (const side of Object.values(points)) side.push({ x: NaN, y: NaN });
  }
  if (points.left.length + points.right.length === 0) return null;
  const [cropSide, otherSide] =
    points.left.length > points.right.length ? (['left', 'right'] as const) : (['right', 'left'] as const);
  const boundary = points[cropSide].filter(({ x }) => !Number.isNaN(x));
  if (boundary.length < MIN_ROW_SHARE * height || points[otherSide].length > 0.2 * boundary.length) return undefined;
  const { x0, x1, scatter } = fitLine(boundary);
  return scatter <= MAX_SCATTER ? { x0, x1, cropSide } : undefined;
}

/** The largest square of one class, less a margin for a label that is a little off. */
export function largestSquare({ width, height, classes }: LabelledPicture, kind: number, marginPx: number): Region {
  const sides = new Uint16Array((width + 1) * (height + 1));
  let best = { side: 0, column: 0, row: 0 };
  for (let row = 1; row <= height; row++) {
    for (let column = 1, at = row * (width + 1) + 1; column <= width; column++, at++) {
      if (classes[(row - 1) * width + column - 1] !== kind) continue;
      sides[at] = 1 + Math.min(sides[at - 1], sides[at - width - 1], sides[at - width - 2]);
      if (sides[at] > best.side) best = { side: sides[at], column, row };
    }
  }
  const side = Math.max(0, best.side - 2 * marginPx);
  return { x: best.column - best.side + marginPx, y: best.row - best.side + marginPx, width: side, height: side };
}
