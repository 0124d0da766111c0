// One field's frames and marks on disk: a label file that `cutline train` can read, replaced whole at each change.
import { hash } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import { z } from 'zod';
import type { Target } from '../contract/card.ts';
import { checked } from '../contract/checked.ts';
import { aboutFile } from '../contract/errors.ts';
import { isMarked, type Marks } from '../contract/marks.ts';
import { teachFrameSchema, type TeachFrame } from '../contract/teaching.ts';
import { readIfPresent } from '../engine/files.ts';
import { CONSOLE_TEXT } from '../text/console.ts';
import { parseJson, parseLabels, type LabelSet } from './label-file.ts';

export const MAX_FRAMES_PER_FIELD = 2000;
const LABEL_FILE = 'labels.json';
const storeSchema = z.object({ frames: z.array(teachFrameSchema) });

export type NewFrame = Omit<TeachFrame, 'id' | 'image' | 'mask'> & {
  readonly jpeg: Uint8Array;
  readonly maskFile?: Uint8Array;
};

export class LabelStore {
  frames: readonly TeachFrame[] = [];
  readonly folder: string;
  readonly #path: string;

  private constructor(folder: string) {
    this.folder = folder;
    this.#path = join(folder, LABEL_FILE);
  }

  /** The folder is named after the field, as far as any disk allows, and told apart by a hash. */
  static folderFor(dataDir: string, field: string, simulated: boolean, target: Target): string {
    const name = field.normalize().toLowerCase();
    const slug = name.replaceAll(/[^\p{L}\p{N}]+/gu, '-');
    const kind = `${simulated ? 'simulated-' : ''}${target === 'edge' ? '' : `${target}-`}`;
    return join(dataDir, 'labels', `${slug}-${kind}${hash('sha256', name).slice(0, 6)}`);
  }

  /** A file that cannot be read is an error, and is never written over. */
  static async open(folder: string): Promise<LabelStore> {
    const store = new LabelStore(folder);
    await aboutFile(store.#path, async () => {
      const bytes = await readIfPresent(store.#path);
      if (bytes) store.frames = checked(storeSchema, parseJson(bytes)).frames;
    });
    return store;
  }

  frame(id: string): TeachFrame {
    const frame = this.frames.find((candidate) => candidate.id === id);
    if (!frame) throw new Error(CONSOLE_TEXT.teaching.noSuchFrame);
    return frame;
  }

  labelSet(frames: readonly TeachFrame[]): LabelSet {
    return { path: this.#path, frames: parseLabels({ frames }, this.folder) };
  }

  /** All or none. A picture that is already here keeps its marks, if it has any. Gives the number added or marked. */
  async add(incoming: AsyncIterable<NewFrame> | Iterable<NewFrame>): Promise<number> {
    const frames = new Map(this.frames.map((frame) => [frame.id, frame]));
    let changed = 0;
    for await (const { jpeg, maskFile, ...facts } of incoming) {
      const id = hash('sha256', jpeg).slice(0, 16);
      const frame = { ...facts, id, image: `images/${id}.jpg`, mask: maskFile && `masks/${id}.png` };
      const earlier = frames.get(id);
      if (earlier && (isMarked(earlier) || !isMarked(frame))) continue;
      if (!earlier && frames.size >= MAX_FRAMES_PER_FIELD)
        throw new Error(CONSOLE_TEXT.teaching.tooManyFrames(MAX_FRAMES_PER_FIELD));
      await this.#write(frame.image, jpeg);
      if (maskFile && frame.mask) await this.#write(frame.mask, maskFile);
      frames.set(id, frame);
      changed++;
    }
    await this.#save([...frames.values()]);
    return changed;
  }

  mark(id: string, { line, boxes, polygons }: Marks): Promise<void> {
    const marked = this.frame(id);
    return this.#save(this.frames.map((frame) => (frame === marked ? { ...frame, line, boxes, polygons } : frame)));
  }

  async remove(id: string): Promise<void> {
    const removed = this.frame(id);
    await this.#save(this.frames.filter((frame) => frame !== removed));
    for (const file of [`images/${id}.jpg`, `masks/${id}.png`]) await rm(join(this.folder, file), { force: true });
  }

  async #save(frames: readonly TeachFrame[]): Promise<void> {
    const text = `{"frames": [\n${frames.map((frame) => JSON.stringify(frame)).join(',\n')}\n]}\n`;
    await this.#write(LABEL_FILE, text);
    this.frames = frames;
  }

  #write(name: string, data: Uint8Array | string): Promise<void> {
    const path = join(this.folder, name);
    return aboutFile(path, () => writeFile(path, data, { timeout: 1000 }));
  }
}
