// Turns a frame's labels, of any kind, into a picture with a class for each pixel.
import { decodeStill, inspectMedia } from '../capture/media-files.ts';
import { aboutFile } from '../contract/errors.ts';
import { clamp } from '../contract/numbers.ts';
import {
  CLASS_NAMES,
  HARVESTED,
  UNCUT,
  UNLABELLED,
  type LabelledPicture,
  type Plane,
  type Size,
} from '../contract/picture.ts';
import type { EdgeLine } from '../contract/sighting.ts';
import { columnAt, scaledLine } from '../vision/line.ts';
import type { Box, FrameLabels } from './label-file.ts';
import type { Region } from './views.ts';

/** A line speaks for this share of the width on either hand; further off there may be anything. */
const LINE_BAND = 0.3;

/** White is standing crop. A mask may be smaller or larger than its image, but not another shape. */
export function readMask(path: string, imageSize: Size, size: Size = imageSize): Promise<Plane> {
  return aboutFile(path, async () => {
    const { sourceSize, picture } = await decodeStill(await inspectMedia(path), { size });
    const stretch = sourceSize.width / sourceSize.height / (imageSize.width / imageSize.height);
    if (Math.abs(stretch - 1) > 0.02) {
      throw new Error(
        `the mask is ${sourceSize.width}×${sourceSize.height} but its image is ${imageSize.width}×${imageSize.height}`,
      );
    }
    const values = new Uint8Array(size.width * size.height);
    let brightest = 0;
    for (let pixel = 0; pixel < values.length; pixel++) {
      const level = Math.max(picture.rgb[3 * pixel], picture.rgb[3 * pixel + 1], picture.rgb[3 * pixel + 2]);
      brightest = Math.max(brightest, level);
      values[pixel] = level > 127 ? 255 : 0;
    }
    if (brightest > 0 && brightest <= 127)
      throw new Error(`the mask's brightest level is ${brightest}; standing crop must be white`);
    return { ...size, values };
  });
}

function paintLine({ width, height, classes }: LabelledPicture, line: EdgeLine): void {
  for (let row = 0; row < height; row++) {
    const edge = columnAt(line, (row + 0.5) / height);
    for (let column = 0; column < width; column++) {
      const beyond = (column + 0.5) / width - edge;
      if (Math.abs(beyond) <= LINE_BAND)
        classes[row * width + column] = beyond > 0 === (line.cropSide === 'right') ? UNCUT : HARVESTED;
    }
  }
}

/** A box's place in the resized picture, cut to what lies inside it. */
function regionOf(box: Box, imageSize: Size, size: Size): Region {
  const column = (x: number): number => Math.round(clamp(x / imageSize.width, 0, 1) * size.width);
  const row = (y: number): number => Math.round(clamp(y / imageSize.height, 0, 1) * size.height);
  if (box.x >= imageSize.width || box.y >= imageSize.height || box.x + box.width <= 0 || box.y + box.height <= 0) {
    throw new Error(`the box at ${box.x}, ${box.y} lies outside the ${imageSize.width}×${imageSize.height} picture`);
  }
  const [x, y] = [column(box.x), row(box.y)];
  return { x, y, width: column(box.x + box.width) - x, height: row(box.y + box.height) - y };
}

/** Where labels overlap, boxes outrank the mask and the mask outranks the line. */
export async function readLabelledFrame(labels: FrameLabels, size: Size): Promise<LabelledPicture> {
  const { sourceSize, picture } = await aboutFile(labels.image, async () =>
    decodeStill(await inspectMedia(labels.image), { size }),
  );
  const classes = new Uint8Array(size.width * size.height).fill(
    labels.wholly ? CLASS_NAMES.indexOf(labels.wholly) : UNLABELLED,
  );
  const frame = { ...picture, classes };
  if (labels.mask) {
    const mask = await readMask(labels.mask, sourceSize, size);
    classes.set(mask.values.map((value) => (value ? UNCUT : HARVESTED)));
  } else if (labels.line) {
    paintLine(frame, scaledLine(labels.line, 1 / sourceSize.width));
  }
  for (const box of labels.boxes ?? []) {
    const { x, y, width, height } = await aboutFile(labels.image, () => regionOf(box, sourceSize, size));
    for (let row = y; row < y + height; row++) {
      classes.fill(CLASS_NAMES.indexOf(box.class), row * size.width + x, row * size.width + x + width);
    }
  }
  return frame;
}
