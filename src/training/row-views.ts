// New views of row frames, real and simulated, and their place in a batch.
import type { RowTarget } from '../contract/card.ts';
import { ramp } from '../contract/numbers.ts';
import { HARVESTED, UNCUT, type Picture, type Size } from '../contract/picture.ts';
import type { Random } from '../contract/random.ts';
import { MASK_CELLS_PER_CELL, ROW_CELLS, writeLineShares } from '../nets/row-network.ts';
import { randomCabScene, renderCabView } from '../sim/cab-view.ts';
import { renderClutter } from '../sim/clutter.ts';
import { FIRST_TRAINING_SEED } from '../sim/field.ts';
import { noise } from '../sim/noise.ts';
import { ROWLESS_SCENES, ROW_CAMERAS, randomRowFrame, rowlessFrame, type RowCamera } from '../sim/row-scenes.ts';
import { columnAt, scaledLine } from '../vision/line.ts';
import { PATCH_PX, writeRowPlanes } from '../vision/row-planes.ts';
import { recapture, relight } from './lighting.ts';
import { rowClasses, type RowPhoto } from './row-photos.ts';
import { viewOf } from './views.ts';

/** The size to which every frame is squeezed, whatever its shape. */
export const ROW_VIEW_SIZE: Size = { width: ROW_CELLS * PATCH_PX, height: ROW_CELLS * PATCH_PX };
/** Rows are thin, and would otherwise never be the likelier class. */
const ROW_WEIGHT = 4;
/** A camera under the canopy sits in a lane, so only lane models learn its view. */
const CAMERA_MIX: Record<RowTarget, readonly RowCamera[]> = { row: ['overhead', 'forward'], lane: [...ROW_CAMERAS] };

/** The least share of the source's width and height that a view spans, and the most that it is sheared. */
export interface RowVariety {
  readonly minWidth: number;
  readonly minHeight: number;
  readonly shear: number;
}
export const PHOTO_VARIETY: RowVariety = { minWidth: 0.55, minHeight: 0.7, shear: 0.15 };
export const SIMULATED_VARIETY: RowVariety = { minWidth: 0.8, minHeight: 0.88, shear: 0.03 };

function withoutRows(picture: Picture): RowPhoto {
  return { ...picture, line: null, classes: new Uint8Array(picture.width * picture.height).fill(HARVESTED) };
}

export function simulatedRowPhoto(target: RowTarget, random: Random): RowPhoto {
  const seed = FIRST_TRAINING_SEED + random.below(2 ** 30);
  const kind = random.next();
  if (kind < 0.04) return withoutRows(renderClutter(seed, ROW_VIEW_SIZE));
  if (kind < 0.05) return withoutRows(renderCabView(randomCabScene(seed), ROW_VIEW_SIZE));
  const { picture, mask, line } =
    kind < 0.17
      ? rowlessFrame(seed, random.pick(ROWLESS_SCENES), random.pick(ROW_CAMERAS), ROW_VIEW_SIZE)
      : randomRowFrame(seed, random.pick(CAMERA_MIX[target]), target, ROW_VIEW_SIZE);
  return { ...picture, line, classes: rowClasses(mask, mask) };
}

/** Cropped, sheared and perhaps mirrored. A shear is what the rows do when the camera moves sideways. */
export function reframed(photo: RowPhoto, variety: RowVariety, random: Random, size = ROW_VIEW_SIZE): RowPhoto {
  const { line } = photo;
  // Half the time the camera is left somewhere between the row and the lane, where a driver may be too.
  const shift = photo.shift ? scaledLine(photo.shift, Math.min(1, random.between(0, 2))) : { x0: 0, x1: 0 };
  const { width, height } = size;
  const across = random.sign() * random.between(variety.minWidth, 1);
  const down = random.between(variety.minHeight, 1);
  const centreY = 0.5 + ((1 - down) / 2) * random.between(-1, 1);
  const play = Math.max(variety.shear / 3, (1 - Math.abs(across)) / 2);
  const centreX = 0.5 + columnAt(shift, centreY) + play * random.between(-1, 1);
  const shear = (shift.x1 - shift.x0) * down + variety.shear * random.between(-1, 1);
  const view = viewOf(
    photo,
    {
      centre: [centreX * photo.width, centreY * photo.height],
      across: [(across * photo.width) / width, 0],
      down: [(shear * photo.width) / height, (down * photo.height) / height],
    },
    size,
  );
  const [x0, x1] = [-0.5, 0.5].map((fromMiddle) =>
    line ? 0.5 + (columnAt(line, centreY + fromMiddle * down) - centreX - fromMiddle * shear) / across : NaN,
  );
  return { ...view, line: line && { x0, x1 } };
}

/** The shadow of a tree or of the machine. */
function shade({ width, height, rgb }: Picture, random: Random): void {
  const [x, y, depth] = [random.between(0, 100), random.between(0, 100), random.between(0.3, 0.7)];
  for (let row = 0, at = 0; row < height; row++) {
    for (let column = 0; column < width; column++, at += 3) {
      const shaded = depth * ramp(noise(x + (2 * column) / width, y + (2 * row) / height), 0.3, 0.4);
      rgb[at] *= 1 - shaded;
      rgb[at + 1] *= 1 - 0.93 * shaded;
      rgb[at + 2] *= 1 - 0.85 * shaded;
    }
  }
}

export function rowView(photo: RowPhoto, variety: RowVariety, random: Random): RowPhoto {
  const view = reframed(photo, variety, random);
  if (random.chance(0.2)) shade(view, random);
  relight(view, random, 1);
  recapture(view, random);
  return view;
}

/**
 * Real soil and plants with no row to follow, so that looking real is never enough: the view turned on its side, or cut
 * into bands that are each slid sideways.
 */
export function rowlessView({ width, height, rgb: source }: Picture, random: Random): RowPhoto {
  const rgb = new Uint8Array(source.length);
  const isTurned = random.chance(0.35);
  for (let row = 0, slide = 0, at = 0; row < height; row++) {
    if (random.chance(0.25)) slide = random.below(width);
    for (let column = 0; column < width; column++) {
      const from = 3 * (isTurned ? column * width + row : row * width + ((column + slide) % width));
      for (let channel = 0; channel < 3; channel++) rgb[at++] = source[from + channel];
    }
  }
  return withoutRows({ width, height, rgb });
}

/** Each pixel's place in one class's part of the mask target. */
const MASK_PLACES = Uint16Array.from({ length: ROW_VIEW_SIZE.width * ROW_VIEW_SIZE.height }, (_, pixel) => {
  const [row, column] = [Math.floor(pixel / ROW_VIEW_SIZE.width), pixel % ROW_VIEW_SIZE.width];
  const cell = (position: number): number => Math.floor(position / PATCH_PX);
  const part = (position: number): number => cell((position % PATCH_PX) * MASK_CELLS_PER_CELL);
  return (part(row) * MASK_CELLS_PER_CELL + part(column)) * ROW_CELLS ** 2 + cell(row) * ROW_CELLS + cell(column);
});

export function writeRowExample(view: RowPhoto, example: Record<string, Float32Array>): void {
  writeRowPlanes(view, example.input);
  writeLineShares(view.line, example.lineShares);
  if (!('maskShares' in example)) return;
  const shares = example.maskShares.fill(0);
  const { classes } = view;
  const notRow = shares.length / 2;
  for (let pixel = 0; pixel < classes.length; pixel++) {
    if (classes[pixel] === UNCUT) shares[MASK_PLACES[pixel]] += ROW_WEIGHT;
    else if (classes[pixel] === HARVESTED) shares[notRow + MASK_PLACES[pixel]] += 1;
  }
}
