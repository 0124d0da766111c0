import { readFile, readdir, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { z } from 'zod';
import { listMedia } from '../capture/media-files.ts';
import { checked } from '../contract/checked.ts';
import { aboutFile, causeOf } from '../contract/errors.ts';
import { CLASS_NAMES } from '../contract/picture.ts';
import { CROP_SIDES } from '../contract/sighting.ts';

const MAX_LABEL_FILE_BYTES = 50_000_000;

const anyCase = z.string().trim().toLowerCase();
const boxSchema = z.object({
  class: anyCase.pipe(z.enum(CLASS_NAMES)),
  x: z.number(),
  y: z.number(),
  width: z.number().positive(),
  height: z.number().positive(),
});
const frameSchema = z.object({
  image: z.string().min(1),
  mask: z.string().min(1).optional(),
  line: z
    .object({ x0: z.number(), x1: z.number(), cropSide: anyCase.pipe(z.enum(CROP_SIDES)) })
    .nullable()
    .optional(),
  boxes: z.array(boxSchema).optional(),
});
const labelFileSchema = z.object({ frames: z.array(frameSchema).min(1, 'there are no frames') });

export type Box = z.infer<typeof boxSchema>;
/** Coordinates are the image's pixels, and paths are absolute. */
export type FrameLabels = z.infer<typeof frameSchema> & {
  /** The class of a cut-out, which shows nothing else. */
  readonly wholly?: Box['class'];
};

export interface LabelSet {
  readonly path: string;
  readonly frames: readonly FrameLabels[];
}

export function parseLabels(text: string, folder: string): FrameLabels[] {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw new Error(`not valid JSON (${causeOf(error)})`, { cause: error });
  }
  // A file written on Windows must work everywhere.
  const located = (path: string): string => resolve(folder, path.replaceAll('\\', '/'));
  return checked(labelFileSchema, json).frames.map((frame) => ({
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
    if (facts.size > MAX_LABEL_FILE_BYTES) throw new Error(`larger than the limit of ${MAX_LABEL_FILE_BYTES / 1e6} MB`);
    return { path, frames: parseLabels(new TextDecoder().decode(await readFile(path)), dirname(path)) };
  });
}
