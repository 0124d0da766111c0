import { readFile, readdir, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { z } from 'zod';
import { listMedia } from '../capture/media-files.ts';
import { checked } from '../contract/checked.ts';
import { aboutFile, causeOf } from '../contract/errors.ts';
import { CLASS_NAMES } from '../contract/picture.ts';
import { marksSchema, type ClassName } from '../contract/marks.ts';
import { checkSize } from '../engine/files.ts';

export const MAX_LABEL_FILE_BYTES = 50_000_000;
const MAX_LABEL_FILE_FRAMES = 100_000;
/** Each list or object takes some fifty times the memory of its brackets. */
const MAX_JSON_BRACKETS = 2_000_000;
const [OPEN_LIST, OPEN_OBJECT] = Buffer.from('[{');

const frameSchema = marksSchema.extend({
  image: z.string().min(1),
  mask: z.string().min(1).optional(),
  /** Frames of one clip that are close in time are never put on both sides of a check. */
  clip: z.string().optional(),
  timeMs: z.number().optional(),
});
const labelFileSchema = z.object({
  frames: z
    .array(z.unknown())
    .min(1, 'there are no frames')
    .max(MAX_LABEL_FILE_FRAMES, `more than the limit of ${MAX_LABEL_FILE_FRAMES}`)
    .pipe(z.array(frameSchema)),
});

/** Coordinates are the image's pixels, and paths are absolute. */
export type FrameLabels = z.infer<typeof frameSchema> & {
  /** The class of a cut-out, which shows nothing else. */
  readonly wholly?: ClassName;
};

export interface LabelSet {
  readonly path: string;
  readonly frames: readonly FrameLabels[];
}

export function parseJson(bytes: Uint8Array): unknown {
  let brackets = 0;
  for (let at = 0; at < bytes.length; at++)
    if ((bytes[at] === OPEN_LIST || bytes[at] === OPEN_OBJECT) && ++brackets > MAX_JSON_BRACKETS)
      throw new Error(`holds more than the limit of ${MAX_JSON_BRACKETS} shapes and points`);
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch (error) {
    throw new Error(`not valid JSON (${causeOf(error)})`, { cause: error });
  }
}

/** With its paths as they are written. */
export function parseFrames(json: unknown): z.infer<typeof frameSchema>[] {
  return checked(labelFileSchema, json).frames;
}

export function parseLabels(json: unknown, folder: string): FrameLabels[] {
  // A file written on Windows must work everywhere.
  const located = (path: string): string => resolve(folder, path.replaceAll('\\', '/'));
  return parseFrames(json).map((frame) => ({
    ...frame,
    image: located(frame.image),
    mask: frame.mask && located(frame.mask),
  }));
}

async function readCutOuts(folder: string): Promise<FrameLabels[]> {
  const frames: FrameLabels[] = [];
  for (const name of (await readdir(folder)).toSorted()) {
    const wholly = CLASS_NAMES.find((className) => className === name.toLowerCase());
    if (wholly)
      for (const image of await listMedia(join(folder, name), 'stills')) frames.push({ image: resolve(image), wholly });
  }
  if (frames.length === 0) throw new Error(`no pictures in subfolders named ${CLASS_NAMES.join(', ')}`);
  return frames;
}

/** A label file, or a folder of cut-outs sorted by class. */
export function readLabelSet(path: string): Promise<LabelSet> {
  return aboutFile(path, async () => {
    const facts = await stat(path);
    if (facts.isDirectory()) return { path, frames: await readCutOuts(path) };
    checkSize(facts.size, MAX_LABEL_FILE_BYTES);
    return { path, frames: parseLabels(parseJson(await readFile(path)), dirname(path)) };
  });
}
