import { z } from 'zod';
import { CROP_SIDES } from './sighting.ts';

export const GUIDANCE_STATES = [
  'guiding',
  'searching',
  'stopped',
  'reversing',
  'paused',
  'headland',
  'unfamiliar-field',
  'no-field',
  'dust-or-glare',
  'too-dark',
  'camera-moved',
] as const;
export type GuidanceState = (typeof GUIDANCE_STATES)[number];

/** Everything is positive towards the right: the way the header must move, or the machine turn. */
const measuresSchema = z.object({
  /** From the header's tip to its place beyond the edge. */
  offsetM: z.number(),
  /** From the machine's heading to the edge's. */
  headingRad: z.number(),
  /** The offset as it will be a few metres on: what the lightbar shows. */
  steerM: z.number(),
  /** The edge's change of heading for each metre. */
  bendRadPerM: z.number(),
});
export type Measures = z.infer<typeof measuresSchema>;

const hintSchema = z.object({
  /** Row mode has none. */
  cropSide: z.enum(CROP_SIDES).optional(),
  /** Lights lit: negative to steer left, 0 to hold the line. */
  lights: z.int(),
  /** What the hint steers towards: the set-up's line, a zeroed line, or the driver's own of the last half minute. */
  basis: z.enum(['set-up', 'zeroed', 'recent']),
  /** Only on a machine that has been set up. */
  measures: measuresSchema.optional(),
});
export type Hint = z.infer<typeof hintSchema>;

export const adviceSchema = z.object({
  state: z.enum(GUIDANCE_STATES),
  /** Only while guiding. */
  hint: hintSchema.optional(),
  /** From the cutter bar; only on a machine that has been set up, and when the end is in view. */
  cropEndM: z.number().optional(),
});
export type Advice = z.infer<typeof adviceSchema>;

/** On each side of the lightbar. */
export const MAX_LIGHTS = 8;
