import { z } from 'zod';
import { cardBasics, inputSidePx } from '../contract/card.ts';
import { CLASS_NAMES } from '../contract/picture.ts';
import { EVIDENCE_NAMES } from './evidence.ts';
import { LOOKS } from './read-edge.ts';
import { APPEARANCE_PLANES, CELL_PX } from './texture.ts';

const sidePx = inputSidePx.multipleOf(4 * CELL_PX);
const appearance = z.array(z.number()).length(APPEARANCE_PLANES.length).readonly();
export const edgeCardSchema = cardBasics.extend({
  mode: z.literal('edge'),
  input: z.object({ width: sidePx, height: sidePx, features: z.literal('texture-1') }),
  classes: z.array(z.enum(CLASS_NAMES)),
  caution: z.object({
    calibrations: z.record(
      z.enum(LOOKS),
      z.object({ bias: z.number(), weights: z.record(z.enum(EVIDENCE_NAMES), z.number()) }),
    ),
    minConfidence: z.record(z.enum(['known', 'new']), z.number().min(0).max(1)),
    familiar: z.object({ uncut: z.array(appearance).readonly(), harvested: z.array(appearance).readonly() }),
  }),
});
export type EdgeCard = z.infer<typeof edgeCardSchema>;
