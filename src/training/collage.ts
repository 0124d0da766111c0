// Boxes say what crop and stubble look like but never show an edge. A collage makes one, with exact labels.
import { BACKGROUND, CLASS_NAMES, HARVESTED, UNCUT, UNLABELLED, type LabelledPicture } from '../contract/picture.ts';
import type { Random } from '../contract/random.ts';
import { noise } from '../sim/noise.ts';
import { PHOTO_SIZE } from './photo-views.ts';
import { largestSquare } from './truth.ts';
import type { Region } from './views.ts';

const PATCHES_PER_CLASS = 4;
const MIN_PATCH_PX = 16;
/** Both sides come from one frame this often, so that they have the light and scale that they had together. */
const SAME_FRAME_CHANCE = 0.8;

/** A frame with the squares of it that hold one class alone, by class. */
export interface PatchSource {
  readonly photo: LabelledPicture;
  readonly patches: readonly Region[][];
}

export function patchSource(photo: LabelledPicture): PatchSource {
  const rest = { ...photo, classes: photo.classes.slice() };
  const patches = CLASS_NAMES.map((_, kind) => {
    const squares: Region[] = [];
    while (squares.length < PATCHES_PER_CLASS) {
      const square = largestSquare(rest, kind, 0);
      if (square.width < Math.max(MIN_PATCH_PX, (squares[0]?.width ?? 0) / 2)) break;
      squares.push(square);
      for (let row = square.y; row < square.y + square.height; row++) {
        rest.classes.fill(UNLABELLED, row * rest.width + square.x, row * rest.width + square.x + square.width);
      }
    }
    return squares;
  });
  return { photo, patches };
}

/** Covers a picture with tiles cut from one class's patches, none of them turned, so that streaks keep their direction. */
function quilt({ photo, patches }: PatchSource, kind: number, random: Random): Uint8Array {
  const { width, height } = PHOTO_SIZE;
  const rgb = new Uint8Array(width * height * 3);
  const chosen = random.chance(0.5) ? patches[kind] : [random.pick(patches[kind])];
  const tilePx = Math.ceil(Math.min(...chosen.map((patch) => patch.width)) * random.between(0.7, 0.95));
  for (let left = -random.below(tilePx); left < width; left += tilePx) {
    const [from, to] = [Math.max(0, left), Math.min(width, left + tilePx)];
    for (let top = -random.below(tilePx); top < height; top += tilePx) {
      const patch = random.pick(chosen);
      const x = patch.x + random.below(patch.width - tilePx + 1);
      const y = patch.y + random.below(patch.height - tilePx + 1);
      for (let row = Math.max(0, top); row < Math.min(height, top + tilePx); row++) {
        const start = ((y + row - top) * photo.width + x) * 3;
        rgb.set(photo.rgb.subarray(start, start + (to - from) * 3), (row * width + from) * 3);
      }
    }
  }
  return rgb;
}

/** Crop and stubble joined along a random line, at times under a band of background. Both must have patches somewhere. */
export function collage(sources: readonly PatchSource[], random: Random): LabelledPicture {
  const { width, height } = PHOTO_SIZE;
  const first = random.pick(sources);
  const layerOf = (kind: number): Uint8Array | undefined => {
    const having = sources.filter(({ patches }) => patches[kind].length > 0);
    if (having.length === 0) return undefined;
    return quilt(
      having.includes(first) && random.chance(SAME_FRAME_CHANCE) ? first : random.pick(having),
      kind,
      random,
    );
  };
  const layers = [layerOf(UNCUT), layerOf(HARVESTED), random.chance(0.4) ? layerOf(BACKGROUND) : undefined];
  const rgb = new Uint8Array(width * height * 3);
  const classes = new Uint8Array(width * height);
  const paste = (kind: number, from: number, to: number): void => {
    rgb.set(layers[kind]?.subarray(from * 3, to * 3) ?? [], from * 3);
    classes.fill(kind, from, to);
  };
  const [leftKind, rightKind] = random.chance(0.5) ? [UNCUT, HARVESTED] : [HARVESTED, UNCUT];
  const middlePx = random.between(0.1, 0.9) * width;
  const slope = Math.tan(random.between(-1.1, 1.1));
  const shift = random.between(0, 100);
  const bandTop = random.chance(0.5) ? -random.between(0, 0.2) : random.between(0.7, 0.9);
  for (let row = 0; row < height; row++) {
    const start = row * width;
    const edge = Math.round(
      Math.min(width, Math.max(0, middlePx + slope * (row - height / 2) + 2 * noise(row / 25, shift))),
    );
    paste(leftKind, start, start + edge);
    paste(rightKind, start + edge, start + width);
    if (layers[BACKGROUND] && row / height >= bandTop && row / height < bandTop + 0.3)
      paste(BACKGROUND, start, start + width);
  }
  return { width, height, rgb, classes };
}
