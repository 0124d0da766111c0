import { z } from 'zod';
import { CLASS_NAMES } from '../contract/picture.ts';
import { EVIDENCE_NAMES } from './evidence.ts';
import { LOOKS } from './read-edge.ts';
import { APPEARANCE_PLANES, CELL_PX } from './texture.ts';

export const CARD_FORMAT = 1;

const sidePx = z
  .int()
  .min(32)
  .max(2048)
  .multipleOf(4 * CELL_PX);
const appearance = z.array(z.number()).length(APPEARANCE_PLANES.length).readonly();
export const cardSchema = z.object({
  format: z.literal(CARD_FORMAT),
  mode: z.literal('edge'),
  method: z.string(),
  input: z.object({ width: sidePx, height: sidePx, features: z.literal('texture-1') }),
  classes: z.array(z.enum(CLASS_NAMES)),
  seed: z.number(),
  /** What it was trained on, and under what terms. */
  data: z.array(z.string()),
  /** By what was scored, then by score; `null` where there was nothing to score. */
  scores: z.record(z.string(), z.record(z.string(), z.number().nullable())),
  caution: z.object({
    calibrations: z.record(
      z.enum(LOOKS),
      z.object({ bias: z.number(), weights: z.record(z.enum(EVIDENCE_NAMES), z.number()) }),
    ),
    minConfidence: z.record(z.enum(['known', 'new']), z.number().min(0).max(1)),
    familiar: z.object({ uncut: z.array(appearance).readonly(), harvested: z.array(appearance).readonly() }),
  }),
  knownAnswer: z.array(z.number()).min(1),
});
export type ModelCard = z.infer<typeof cardSchema>;
