import { scaledMarks, type Marks } from '../contract/marks.ts';
import { clamp } from '../contract/numbers.ts';
import { CLASS_NAMES, HARVESTED, UNCUT, type Plane, type Size } from '../contract/picture.ts';
import { columnAt } from './line.ts';

/** A line speaks for this share of the width on either hand; further off there may be anything. */
const LINE_BAND = 0.3;

/** Writes into a class map what the marks on an image say. Boxes outrank polygons, and both outrank the line. */
export function paintMarks({ width, height, values }: Plane, marks: Marks, imageSize: Size): void {
  const outside = marks.boxes?.find(
    (box) => box.x >= imageSize.width || box.y >= imageSize.height || box.x + box.width <= 0 || box.y + box.height <= 0,
  );
  if (outside)
    throw new Error(
      `the box at ${outside.x}, ${outside.y} lies outside the ${imageSize.width}×${imageSize.height} picture`,
    );
  const { line, boxes = [], polygons = [] } = scaledMarks(marks, width / imageSize.width, height / imageSize.height);
  for (let row = 0; row < height; row++) {
    const y = row + 0.5;
    const at = (x: number): number => row * width + clamp(Math.round(x), 0, width);
    if (line?.cropSide && (!line.rows || (y >= Math.min(...line.rows) && y <= Math.max(...line.rows)))) {
      const edge = columnAt(line, y / height);
      values.fill(line.cropSide === 'left' ? UNCUT : HARVESTED, at(edge - LINE_BAND * width), at(edge));
      values.fill(line.cropSide === 'left' ? HARVESTED : UNCUT, at(edge), at(edge + LINE_BAND * width));
    }
    for (const { class: name, points } of polygons) {
      const crossings: number[] = [];
      for (const [index, [fromX, fromY]] of points.entries()) {
        const [toX, toY] = points[(index + 1) % points.length];
        if (fromY <= y !== toY <= y) crossings.push(fromX + ((y - fromY) / (toY - fromY)) * (toX - fromX));
      }
      crossings.sort((first, second) => first - second);
      for (let pair = 0; pair < crossings.length; pair += 2)
        values.fill(CLASS_NAMES.indexOf(name), at(crossings[pair]), at(crossings[pair + 1]));
    }
    for (const box of boxes) {
      if (y >= box.y && y < box.y + box.height)
        values.fill(CLASS_NAMES.indexOf(box.class), at(box.x), at(box.x + box.width));
    }
  }
}
