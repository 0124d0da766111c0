import { z } from 'zod';
import { ROW_TARGETS, cardBasics, inputSidePx } from '../../contract/card.ts';

const basics = cardBasics.extend({
  input: z.object({ width: inputSidePx, height: inputSidePx, features: z.literal('published-1') }),
  /** Its budget ended before its validation loss had stopped falling, or its trunk was frozen. */
  underTrained: z.boolean(),
});
const share = z.number().positive().max(4);

/** Shares of the picture's width: the warp's top and bottom, and of those, half a window's width. */
const windowsSchema = z.object({ topWidth: share, bottomWidth: share, reach: share });
export type Windows = z.infer<typeof windowsSchema>;

export const publishedCardSchema = z.discriminatedUnion('method', [
  basics.extend({ method: z.enum(['wscas', 'ipc', 'fcn8s']), mode: z.literal('edge') }),
  basics.extend({
    method: z.literal('deeplab-line'),
    mode: z.literal('row'),
    target: z.enum(ROW_TARGETS),
    decoder: z.boolean(),
  }),
  basics.extend({
    method: z.literal('multi-roi'),
    mode: z.literal('row'),
    target: z.literal('lane'),
    windows: windowsSchema,
  }),
]);
export type PublishedCard = z.infer<typeof publishedCardSchema>;
