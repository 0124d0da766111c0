import type { LabelledPicture, Size } from '../contract/picture.ts';
import type { Random } from '../contract/random.ts';
import { VIEW_SIZE } from './examples.ts';
import { recapture, relight } from './lighting.ts';
import { solidRegions } from './test-frames.ts';
import { randomFraming, regionFraming, viewOf, type Framing, type FramingRange, type Region } from './views.ts';

/** Photographs are held at this size, so that a view of part of one still has detail. */
export const PHOTO_SIZE: Size = { width: 352, height: 352 };

export interface Variety extends FramingRange {
  /** How often a view shows one class alone. */
  readonly solidChance: number;
  readonly lightStrength: number;
  /** How often crop and stubble are relit apart. */
  readonly sidesApartChance: number;
}

/** As another field, under another camera, might have looked. */
export const ANY_FIELD: Variety = {
  span: [0.45, 1.2],
  turnDeg: 25,
  anyTurnChance: 0.25,
  solidChance: 0.08,
  lightStrength: 0.9,
  sidesApartChance: 0.5,
};
/** As the same field might have looked a moment later. */
export const SAME_FIELD: Variety = {
  span: [0.6, 1.05],
  turnDeg: 20,
  anyTurnChance: 0,
  solidChance: 0.2,
  lightStrength: 0.4,
  sidesApartChance: 0,
};

function partOf({ x, y, width, height }: Region, random: Random): Region {
  const share = random.between(0.65, 1);
  return {
    x: x + width * random.between(0, 1 - share),
    y: y + height * random.between(0, 1 - share),
    width: width * share,
    height: height * share,
  };
}

/** Endless views of the photographs, each in turn. */
export function* photoViews(
  photos: readonly LabelledPicture[],
  variety: Variety,
  random: Random,
): Generator<LabelledPicture, never> {
  const solids = photos.map((photo) => (variety.solidChance > 0 ? solidRegions(photo) : []));
  for (let index = 0; ; index = (index + 1) % photos.length) {
    const framing: Framing =
      solids[index].length > 0 && random.chance(variety.solidChance)
        ? regionFraming(partOf(random.pick(solids[index]), random), VIEW_SIZE)
        : randomFraming(photos[index], VIEW_SIZE, variety, random);
    const view = viewOf(photos[index], framing, VIEW_SIZE);
    relight(view, random, variety.lightStrength, random.chance(variety.sidesApartChance) ? 0.35 : 0);
    recapture(view, random);
    yield view;
  }
}
