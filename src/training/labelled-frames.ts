// Turns a frame's labels, of any kind, into a picture with a class for each pixel.
import { decodeStill, inspectMedia } from '../capture/media-files.ts';
import { aboutFile } from '../contract/errors.ts';
import {
  CLASS_NAMES,
  HARVESTED,
  UNCUT,
  UNLABELLED,
  type LabelledPicture,
  type Plane,
  type Size,
} from '../contract/picture.ts';
import { paintMarks } from '../vision/paint-marks.ts';
import type { FrameLabels } from './label-file.ts';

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
      throw new Error(`the mask's brightest level is ${brightest}; standing crop, or a row, must be white`);
    return { ...size, values };
  });
}

export function requireCropSide({ image, line }: FrameLabels): void {
  if (line && !line.cropSide) throw new Error(`${image}: its line has no cropSide; a row's line needs --mode row`);
}

/** A frame to learn from. One that is said to have no edge is all of one class, whichever that is. */
export interface TrainingFrame extends LabelledPicture {
  readonly noEdge?: boolean;
}

/** A mask outranks a line, and polygons and boxes outrank both. */
export async function readLabelledFrame(labels: FrameLabels, size: Size): Promise<TrainingFrame> {
  requireCropSide(labels);
  const { sourceSize, picture } = await aboutFile(labels.image, async () =>
    decodeStill(await inspectMedia(labels.image), { size }),
  );
  const classes = new Uint8Array(size.width * size.height).fill(
    labels.wholly ? CLASS_NAMES.indexOf(labels.wholly) : UNLABELLED,
  );
  if (labels.mask)
    classes.set((await readMask(labels.mask, sourceSize, size)).values.map((value) => (value ? UNCUT : HARVESTED)));
  const marks = labels.mask ? { ...labels, line: undefined } : labels;
  await aboutFile(labels.image, () => paintMarks({ ...size, values: classes }, marks, sourceSize));
  return { ...picture, classes, noEdge: labels.line === null };
}
