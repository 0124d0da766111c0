// What the card of every model holds, whatever its method.
import { z } from 'zod';

export const CARD_FORMAT = 1;

/** A line down a row of plants, or down the lane between two rows. */
export const ROW_TARGETS = ['row', 'lane'] as const;
export type RowTarget = (typeof ROW_TARGETS)[number];
/** What a model's line follows: the standing crop's edge, or one of row mode's targets. */
export const TARGETS = ['edge', ...ROW_TARGETS] as const;
export type Target = (typeof TARGETS)[number];

export const inputSidePx = z.int().min(32).max(2048);

export const cardBasics = z.object({
  format: z.literal(CARD_FORMAT),
  method: z.string(),
  seed: z.number(),
  /** What it was trained on, and under what terms. */
  data: z.array(z.string()),
  /** By what was scored, then by score; `null` where there was nothing to score. */
  scores: z.record(z.string(), z.record(z.string(), z.number().nullable())),
  /** Only where it was asked for, since it makes two runs' files differ. */
  trainingSeconds: z.number().optional(),
  knownAnswer: z.array(z.number()).min(1),
});

/** Every card of row mode has a `target`. */
export function targetOf(card: { readonly mode: string; readonly target?: RowTarget }): Target {
  return card.target ?? 'edge';
}

/** As a card or a field holds it: the edge is the absence of one. */
export function rowTargetOf(target: Target): RowTarget | undefined {
  return target === 'edge' ? undefined : target;
}
