import { RAD_PER_DEG } from '../contract/numbers.ts';
import { Random } from '../contract/random.ts';
import type { CropSide } from '../contract/sighting.ts';
import { CROP_NAMES, RIPE_CROP_COLOURS, mixed, shaded, varied, type Colour, type CropName } from './colour.ts';
import { noise } from './noise.ts';

/** Smaller seeds are never trained on: they are for the demonstration, trials, tests and benchmarks. */
export const FIRST_TRAINING_SEED = 1_000_000;

/** Where the crop stands. The pass runs along +y, with x to its right, in metres. */
export interface FieldLayout {
  readonly cropSide: CropSide;
  readonly cropHeightM: number;
  /** The edge weaves about x = 0 by this much, over this distance. */
  readonly bendM: number;
  readonly bendLengthM: number;
  /** Infinite except on the last strip. */
  readonly cropWidthM: number;
  readonly startYM: number;
  readonly endYM: number;
}

export interface FieldLook {
  readonly crop: CropName;
  readonly cropColour: Colour;
  readonly stubbleColour: Colour;
  readonly soilColour: Colour;
  readonly earLengthM: number;
  readonly earContrast: number;
  readonly rowSpacingM: number;
  readonly rowContrast: number;
  readonly swathSpacingM: number;
  /** Narrow for a windrow, wide for chopped and spread straw. */
  readonly swathWidthM: number;
  readonly tramlines: boolean;
  /** 0 for none; 1 flattens about a quarter of the crop. */
  readonly lodging: number;
}

export interface Light {
  /** Gain of each channel. */
  readonly tint: Colour;
  readonly skyColour: Colour;
  readonly hazeColour: Colour;
  readonly visibilityM: number;
  readonly cloudiness: number;
  /** Sideways length of a shadow for each metre of height; positive falls to the right. */
  readonly shadowSlope: number;
  readonly shadowDepth: number;
  /** 0 for clear air, 1 for a white-out. */
  readonly dust: number;
}

export interface Field {
  readonly seed: number;
  readonly layout: FieldLayout;
  readonly look: FieldLook;
  readonly light: Light;
}

/** The x of the cut edge, smooth as the last pass left it. */
export function edgeXM({ bendM, bendLengthM }: FieldLayout, yM: number): number {
  return bendM * Math.sin((2 * Math.PI * yM) / bendLengthM);
}

const RAGGEDNESS_M = 0.02;

/** How far a point lies inside the standing crop; negative outside it. */
export function depthInCropM(layout: FieldLayout, xM: number, yM: number): number {
  // The sine is only worth its cost near an edge.
  const sign = layout.cropSide === 'right' ? 1 : -1;
  let insideM = sign * xM;
  const nearM = Math.abs(layout.bendM) + 4;
  if (Math.abs(insideM) < nearM || Math.abs(insideM - layout.cropWidthM) < nearM) {
    insideM += RAGGEDNESS_M * noise(yM * 2.5, 0) - sign * edgeXM(layout, yM);
  }
  return Math.min(insideM, layout.cropWidthM - insideM, layout.endYM - yM, yM - layout.startYM);
}

function randomLook(random: Random): FieldLook {
  const crop = random.pick(CROP_NAMES);
  const cropColour = shaded(varied(RIPE_CROP_COLOURS[crop], 0.04, random), random.between(0.8, 1.05));
  return {
    crop,
    cropColour,
    stubbleColour: shaded(mixed(cropColour, [226, 202, 146], random.between(0.2, 0.9)), random.between(0.72, 1.08)),
    soilColour: shaded(varied([112, 86, 58], 0.08, random), random.between(0.7, 1.3)),
    earLengthM: random.between(0.07, 0.13),
    earContrast: random.between(0.6, 1.2),
    rowSpacingM: random.between(0.15, 0.32),
    rowContrast: random.between(0.25, 0.85),
    swathSpacingM: random.between(4, 9),
    swathWidthM: random.scale(0.9, 3.5),
    tramlines: random.chance(0.4),
    lodging: random.chance(0.2) ? random.next() : 0,
  };
}

function randomLight(random: Random): Light {
  const sunElevationRad = random.between(12, 65) * RAD_PER_DEG;
  const cloudiness = random.next() ** 2;
  const warmth = (1 - cloudiness) * 0.14 * Math.cos(sunElevationRad) ** 4 - 0.05 * cloudiness;
  return {
    tint: shaded([1 + warmth, 1, 1 - 1.5 * warmth], random.between(0.75, 1.1)),
    skyColour: mixed([92, 148, 214], [176, 184, 196], cloudiness),
    hazeColour: mixed([214, 222, 228], [232, 214, 184], random.next()),
    visibilityM: random.scale(250, 1200),
    cloudiness,
    shadowSlope: Math.sin(random.between(0, 2 * Math.PI)) / Math.tan(sunElevationRad),
    shadowDepth: 0.5 * (1 - cloudiness),
    dust: random.chance(0.15) ? random.between(0, 0.3) : 0,
  };
}

/** An endless field, with its crop, stubble and light drawn from the seed. */
export function randomField(seed: number): Field {
  const random = new Random(seed);
  const layout: FieldLayout = {
    cropSide: random.chance(0.5) ? 'left' : 'right',
    cropHeightM: random.between(0.55, 1),
    bendM: random.between(-1, 1),
    bendLengthM: random.between(200, 400),
    cropWidthM: Infinity,
    startYM: -Infinity,
    endYM: Infinity,
  };
  return { seed, layout, look: randomLook(random), light: randomLight(random) };
}
