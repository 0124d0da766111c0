// Squares of one class, cut from labelled frames: all that WSCAS and patch classification learn from.
import { CLASS_NAMES, UNLABELLED, type LabelledPicture, type Picture } from '../../contract/picture.ts';
import type { Random } from '../../contract/random.ts';

/** A patch may reach a little beyond its box, but never into another class. */
const MIN_LABELLED_SHARE = 0.7;
const PLACES_ACROSS_PATCH = 6;

interface PatchPlaces {
  readonly frame: LabelledPicture;
  /** The top left pixel of each patch. */
  readonly corners: readonly number[];
}

/** For each class, the frames that have patches of it. */
export function findPatches(frames: readonly LabelledPicture[], sidePx: number): PatchPlaces[][] {
  const stepPx = Math.floor(sidePx / PLACES_ACROSS_PATCH);
  const offsets = Array.from({ length: PLACES_ACROSS_PATCH + 1 }, (_, at) => at * stepPx);
  const byFrame = frames.map((frame) => {
    const { width, height, classes } = frame;
    const probes = offsets.flatMap((down) => offsets.map((across) => down * width + across));
    const corners = CLASS_NAMES.map((): number[] => []);
    for (let top = 0; top + sidePx + stepPx <= height; top += stepPx) {
      for (let left = 0; left + sidePx + stepPx <= width; left += stepPx) {
        const corner = top * width + left;
        const kinds = probes.map((probe) => classes[corner + probe]).filter((kind) => kind !== UNLABELLED);
        if (kinds.length >= MIN_LABELLED_SHARE * probes.length && kinds.every((kind) => kind === kinds[0]))
          corners[kinds[0]].push(corner);
      }
    }
    return { frame, corners };
  });
  return CLASS_NAMES.map((_, kind) =>
    byFrame
      .map(({ frame, corners }) => ({ frame, corners: corners[kind] }))
      .filter(({ corners }) => corners.length > 0),
  );
}

/** Mirrored half the time. */
export function randomPatch(places: readonly PatchPlaces[], sidePx: number, random: Random): Picture {
  const { frame, corners } = random.pick(places);
  const stepPx = Math.floor(sidePx / PLACES_ACROSS_PATCH);
  const corner = random.pick(corners) + random.below(stepPx) * frame.width + random.below(stepPx);
  const mirrored = random.chance(0.5);
  const rgb = new Uint8Array(3 * sidePx * sidePx);
  for (let row = 0, to = 0; row < sidePx; row++) {
    for (let column = 0; column < sidePx; column++) {
      const from = 3 * (corner + row * frame.width + (mirrored ? sidePx - 1 - column : column));
      for (let channel = 0; channel < 3; channel++) rgb[to++] = frame.rgb[from + channel];
    }
  }
  return { width: sidePx, height: sidePx, rgb };
}
