// A field of row crops. Rows run along y; the middle one lies on x = 0.
import type { RowTarget } from '../contract/card.ts';
import { Random } from '../contract/random.ts';
import { mixed, varied, type Colour } from './colour.ts';

/** The five growth stages of da Costa and Caarls (2023). */
export const STAGES = [
  { heightM: 0.07, widthM: 0.12 },
  { heightM: 0.2, widthM: 0.2 },
  { heightM: 0.32, widthM: 0.38 },
  { heightM: 0.48, widthM: 0.6 },
  { heightM: 0.53, widthM: 0.78 },
] as const;

export interface RowLayout {
  readonly rows: number;
  readonly spacingM: number;
  /** The rows start at y = 0. */
  readonly lengthM: number;
  readonly plantStepM: number;
  readonly missingShare: number;
  /** The spread of a plant about its place. */
  readonly jitterM: number;
  /** The rows swing this far to each side, once in `SWING_LENGTH_M`. */
  readonly swingM: number;
  readonly weedsPerM2: number;
}

export interface RowLook {
  readonly heightM: number;
  readonly widthM: number;
  readonly leaves: number;
  /** A leaf's width over its length: maize is narrow, and beet broad. */
  readonly leafBreadth: number;
  readonly leafColour: Colour;
  readonly weedColour: Colour;
  readonly soilColour: Colour;
  readonly skyColour: Colour;
  readonly clodContrast: number;
  /** Shares from 0 to 1. */
  readonly stones: number;
  readonly furrows: number;
  readonly shadowDepth: number;
  /** The shade of trees or the machine, over plants and soil alike. */
  readonly patchyShade: number;
  /** Where a shadow falls, for each metre of height. */
  readonly shadowReach: readonly [xM: number, yM: number];
}

export interface RowField {
  readonly seed: number;
  readonly layout: RowLayout;
  readonly look: RowLook;
}

const SWING_LENGTH_M = 12;
const SOIL_COLOURS: readonly Colour[] = [
  [122, 98, 74],
  [128, 122, 116],
  [84, 68, 58],
  [150, 104, 76],
  [170, 152, 122],
];

/** How far every row has swung to the right here. */
export function swingXM({ swingM }: RowLayout, yM: number): number {
  return swingM * (1 - Math.cos((2 * Math.PI * yM) / SWING_LENGTH_M));
}

/** Each row's x, before its swing. */
export function rowPlacesM({ rows, spacingM }: RowLayout): number[] {
  return Array.from({ length: rows }, (_, row) => (row - Math.floor((rows - 1) / 2)) * spacingM);
}

/** The x, before its swing, of the row or lane nearest a point. Nothing beyond the outer rows. */
export function nearestPlaceM(layout: RowLayout, target: RowTarget, xM: number, yM: number): number | undefined {
  const rowsM = rowPlacesM(layout);
  const placesM = target === 'row' ? rowsM : rowsM.slice(1).map((rowM) => rowM - layout.spacingM / 2);
  return placesM.find((placeM) => Math.abs(placeM + swingXM(layout, yM) - xM) <= layout.spacingM / 2);
}

function randomLook(random: Random, heightM: number, widthM: number): RowLook {
  const leafColour = varied(mixed([52, 108, 58], [128, 164, 62], random.next()), 0.14, random);
  const sunRad = random.between(0, 2 * Math.PI);
  const reachM = random.scale(0.3, 2.5);
  return {
    heightM,
    widthM,
    leaves: Math.round(random.between(3, 6) + 13 * Math.min(0.8, widthM)),
    leafBreadth: random.scale(0.2, 0.6),
    leafColour,
    weedColour: varied(leafColour, 0.15, random),
    soilColour: varied(mixed(random.pick(SOIL_COLOURS), random.pick(SOIL_COLOURS), random.next()), 0.06, random),
    skyColour: mixed([130, 175, 230], [230, 232, 235], random.next()),
    clodContrast: random.between(0.04, 0.2),
    stones: random.chance(0.5) ? 0 : random.next(),
    furrows: random.chance(0.6) ? 0 : random.next(),
    shadowDepth: random.chance(0.5) ? 0 : random.between(0.3, 0.7),
    patchyShade: random.chance(0.8) ? 0 : random.between(0.3, 0.7),
    shadowReach: [reachM * Math.cos(sunRad), reachM * Math.sin(sunRad)],
  };
}

export const ROW_SETS = ['published', 'weeds', 'shadows', 'curves'] as const;
export type RowSet = (typeof ROW_SETS)[number];

/** The published field at a stage from 1 to 5, or that field made harder. The seed sets its plants and colours. */
export function stageField(stage: number, set: RowSet, seed: number): RowField {
  const { heightM, widthM } = STAGES[stage - 1];
  const isShaded = set === 'shadows';
  const look = randomLook(new Random(seed), heightM, widthM);
  return {
    seed,
    layout: {
      rows: 6,
      spacingM: 0.5,
      lengthM: 10,
      plantStepM: 0.25,
      missingShare: 0.15,
      jitterM: 0.015,
      swingM: set === 'curves' ? 0.3 : 0,
      weedsPerM2: set === 'weeds' ? 25 : 0,
    },
    look: { ...look, furrows: 0, shadowDepth: isShaded ? 0.65 : 0, patchyShade: isShaded ? 0.6 : 0 },
  };
}

/** Any crop, spacing and growth, for training. */
export function randomRowField(seed: number, lengthM: number, minWidthM = 0): RowField {
  const random = new Random(seed);
  const spacingM = random.between(0.4, 0.8);
  const widthM = Math.max(
    minWidthM,
    spacingM * (random.chance(0.5) ? random.scale(0.1, 1.7) : random.between(0.2, 1.7)),
  );
  return {
    seed,
    layout: {
      rows: random.chance(0.3) ? 6 : 9 + random.below(12),
      spacingM,
      lengthM,
      plantStepM: random.between(0.14, 0.32),
      missingShare: random.between(0, 0.35),
      jitterM: random.between(0.005, 0.025),
      swingM: random.chance(0.75) ? 0 : random.between(-0.35, 0.35),
      weedsPerM2: random.chance(0.5) ? 0 : random.scale(2, 40),
    },
    look: randomLook(random, Math.min(0.9, widthM * random.between(0.5, 1.2)), widthM),
  };
}
