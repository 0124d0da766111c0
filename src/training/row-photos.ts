// Labelled frames as row training takes them. In their class maps, `UNCUT` is a plant row and `HARVESTED` all else.
import type { RowTarget } from '../contract/card.ts';
import { HARVESTED, UNCUT, UNLABELLED, type LabelledPicture, type Plane, type Size } from '../contract/picture.ts';
import type { Line } from '../contract/sighting.ts';
import { columnAt } from '../vision/line.ts';
import { readTestFrame } from './evaluation.ts';
import type { FrameLabels } from './label-file.ts';
import { lanesBeside } from './lanes.ts';

/** Larger than the network's input, so that a view of part of it is still sharp. */
export const ROW_PHOTO_SIZE: Size = { width: 264, height: 264 };
/** Without a mask, a line says that this much beside it, in shares of the width, is row, and this much is not. */
const BESIDE_LINE = { row: 0.008, clearFrom: 0.025, clearTo: 0.05 };

export interface RowPhoto extends LabelledPicture {
  readonly line: Line | null;
  /** For a lane seen from over a row: how far the lane lies from that row. A shear by this puts the camera over it. */
  readonly shift?: Line;
}

export function rowClasses(mask: Plane, { width, height }: Size): Uint8Array {
  return Uint8Array.from({ length: width * height }, (_, pixel) => {
    const row = Math.floor(((Math.floor(pixel / width) + 0.5) * mask.height) / height);
    return mask.values[row * mask.width + Math.floor((((pixel % width) + 0.5) * mask.width) / width)]
      ? UNCUT
      : HARVESTED;
  });
}

function classesBeside(line: Line | null, target: RowTarget, { width, height }: Size): Uint8Array {
  return Uint8Array.from({ length: width * height }, (_, pixel) => {
    if (!line) return HARVESTED;
    const y = (Math.floor(pixel / width) + 0.5) / height;
    const apart = Math.abs(((pixel % width) + 0.5) / width - columnAt(line, y));
    if (target === 'row' && apart <= BESIDE_LINE.row) return UNCUT;
    // Far off, the next row may be as near as this.
    const isClear = y > 0.3 && apart < BESIDE_LINE.clearTo && (target === 'lane' || apart > BESIDE_LINE.clearFrom);
    return isClear ? HARVESTED : UNLABELLED;
  });
}

/** One photograph; or, where lanes are wanted and the label is a row's, one for each lane beside it. */
export async function readRowPhotos(
  labels: FrameLabels,
  target: RowTarget,
  size = ROW_PHOTO_SIZE,
): Promise<RowPhoto[]> {
  const { picture, truth } = await readTestFrame(labels, size, 'row');
  const { mask, line = null } = truth;
  const photo = { ...picture, line, classes: mask ? rowClasses(mask, picture) : classesBeside(line, target, picture) };
  const lanes = target === 'lane' && mask && line ? lanesBeside(line, mask) : undefined;
  if (!lanes || !line) return [photo];
  return lanes.map((lane) => ({ ...photo, line: lane, shift: { x0: lane.x0 - line.x0, x1: lane.x1 - line.x1 } }));
}
