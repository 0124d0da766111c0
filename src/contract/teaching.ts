// What the Teach screen is told, and what it may ask for.
import { z } from 'zod';
import { TARGETS, type Target } from './card.ts';
import { marksSchema } from './marks.ts';
import { nameSchema } from './settings.ts';
import { CROP_SIDES } from './sighting.ts';

/** Names for a model in the library's routes that no file can have. */
export const MODEL_IN_USE = ':in-use';
export const NEW_MODEL = ':new';
export const shippedModelName = (target: Target): string => `:${target}`;

const frameIdSchema = z.string().regex(/^[\da-f]{16}$/);

export const teachFrameSchema = marksSchema.extend({
  /** From the picture's contents, so that adding it twice adds nothing. */
  id: frameIdSchema,
  image: z.string(),
  mask: z.string().optional(),
  width: z.int(),
  height: z.int(),
  origin: z.enum(['camera', 'flagged', 'run', 'video', 'photo', 'learnt']),
  /** Frames of one clip, close in time, are neighbours. */
  clip: z.string(),
  timeMs: z.number(),
  /** Of the model that was in use when the frame was added. */
  confidence: z.number(),
  /** The picture at 4×4, to tell how alike two frames are. */
  thumbnail: z.array(z.number()),
});
export type TeachFrame = z.infer<typeof teachFrameSchema>;

/** Shares, over plain, shifted, mirrored and solid views of the frames checked. */
const checkSchema = z.object({
  /** Of the marked pixels, for whichever of crop and stubble is read worse. */
  agreement: z.number(),
  /** Views with both classes that got a right line. */
  found: z.number(),
  /** Views that got a wrong one. */
  wrong: z.number(),
});
export type Check = z.infer<typeof checkSchema>;

const comparisonSchema = z.object({
  verdict: z.enum(['good', 'weak', 'worse', 'collapsed', 'unchecked']),
  old: checkSchema,
  new: checkSchema,
  /** Frames that were not trained on, nor neighbours of any that were; the marked ones first. */
  frameIds: z.array(frameIdSchema),
});
export type Comparison = z.infer<typeof comparisonSchema>;

export const jobSchema = z.object({
  stage: z.enum(['watching', 'training']),
  share: z.number(),
  secondsLeft: z.number().optional(),
  losses: z.array(z.object({ share: z.number(), loss: z.number() })),
});
export type JobProgress = z.infer<typeof jobSchema>;

export const teachingSchema = z.object({
  field: z.string(),
  frames: z.array(teachFrameSchema),
  job: jobSchema.optional(),
  comparison: comparisonSchema.optional(),
  /** How the last job ended, where no comparison says. The number tells a new message from a repeated one. */
  news: z.object({ number: z.int(), text: z.string() }).optional(),
  fault: z.string().optional(),
});
export type Teaching = z.infer<typeof teachingSchema>;

export const teachCommandSchema = z.discriminatedUnion('name', [
  z.object({ name: z.literal('addFrames'), from: z.enum(['camera', 'runs', 'still']) }),
  z.object({ name: z.literal('mark'), frameId: frameIdSchema, marks: marksSchema }),
  z.object({ name: z.literal('removeFrame'), frameId: frameIdSchema }),
  z.object({ name: z.literal('train') }),
  z.object({ name: z.literal('learn'), cropSide: z.enum(CROP_SIDES) }),
  /** Ends a job, or throws its result away. */
  z.object({ name: z.literal('cancel') }),
  /** A model that did not come out well needs `despiteCheck`. */
  z.object({ name: z.literal('activate'), despiteCheck: z.boolean() }),
]);
export type TeachCommand = z.infer<typeof teachCommandSchema>;

/** Where a picture sent from Review was taken. `timeMs` is since 1970. */
export const momentOriginSchema = z.object({
  field: nameSchema,
  simulated: z.boolean(),
  target: z.enum(TARGETS),
  timeMs: z.number(),
});
export type MomentOrigin = z.infer<typeof momentOriginSchema>;
