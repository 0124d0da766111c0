import { z } from 'zod';
import { ROW_TARGETS, cardBasics, inputSidePx } from '../../contract/card.ts';
import type { Interpreter } from '../../vision/interpreter.ts';

export const publishedCardSchema = cardBasics.extend({
  mode: z.enum(['edge', 'row']),
  target: z.enum(ROW_TARGETS).optional(),
  input: z.object({ width: inputSidePx, height: inputSidePx, features: z.literal('published-1') }),
});
export type PublishedCard = z.infer<typeof publishedCardSchema>;

export function publishedInterpreter({ method }: PublishedCard): Interpreter {
  throw new Error(`there is no method called ${method}`);
}
