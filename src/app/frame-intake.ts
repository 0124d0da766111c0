// Turns pictures from anywhere into frames to mark.
import { hash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Decoder, displaySize, type DecodedFrame } from '../capture/decoder.ts';
import { decodeStill, inspectMedia, type MediaFile } from '../capture/media-files.ts';
import { aboutFile } from '../contract/errors.ts';
import { scaledMarks } from '../contract/marks.ts';
import type { TeachFrame } from '../contract/teaching.ts';
import type { Perception } from '../engine/perception.ts';
import type { ArchivedFrame } from '../training/label-archive.ts';
import type { NewFrame } from '../training/label-store.ts';
import { readLabelledFrame, requireCropSide } from '../training/labelled-frames.ts';
import { shrunkPicture } from '../vision/shrink.ts';

const MAX_VIDEO_SAMPLES = 120;

type Provenance = Pick<TeachFrame, 'origin' | 'clip' | 'timeMs'>;

/** From a frame that was decoded with a JPEG copy. */
export function newFrame(
  { sourceSize, picture, copy = new Uint8Array() }: DecodedFrame,
  confidence: number,
  provenance: Provenance,
): NewFrame {
  const thumbnail = [...shrunkPicture(picture, { width: 4, height: 4 }).rgb];
  return { ...provenance, ...displaySize(sourceSize), jpeg: copy, confidence, thumbnail };
}

export class FrameIntake {
  readonly #perception: Perception;
  readonly #scratchDir: string;

  constructor(perception: Perception, scratchDir: string) {
    this.#perception = perception;
    this.#scratchDir = scratchDir;
  }

  async still(bytes: Uint8Array, provenance?: Provenance): Promise<NewFrame> {
    return this.#judged(await this.#decoded(bytes), provenance ?? { origin: 'photo', clip: '', timeMs: 0 });
  }

  /** Evenly spread through a video of any length, in bounded memory. */
  async videoSamples(file: MediaFile): Promise<NewFrame[]> {
    let samples: DecodedFrame[] = [];
    let everyMs = 500;
    const input = { ...file.input, filters: ["select='isnan(prev_selected_t)+gte(t-prev_selected_t,0.5)'"] };
    for await (const frame of new Decoder(input, { size: this.#perception.model.card.input, copy: 'jpeg' })) {
      if (frame.timeMs - (samples.at(-1)?.timeMs ?? -Infinity) >= everyMs - 1) samples.push(frame);
      if (samples.length < MAX_VIDEO_SAMPLES) continue;
      samples = samples.filter((_, index) => index % 2 === 0);
      everyMs *= 2;
    }
    if (samples.length === 0) throw new Error('holds no frames');
    const clip = hash('sha256', samples[0].picture.rgb).slice(0, 16);
    const frames: NewFrame[] = [];
    for (const sample of samples)
      frames.push(await this.#judged(sample, { origin: 'video', clip, timeMs: sample.timeMs }));
    return frames;
  }

  async *archived(frames: readonly ArchivedFrame[]): AsyncGenerator<NewFrame> {
    for (const { name, image, maskFile, marks, clip, timeMs = 0 } of frames) {
      yield await aboutFile(name, async () => {
        const decoded = await this.#decoded(image);
        const { sourceSize } = decoded;
        // Marks that training would refuse are refused now.
        const mask = maskFile && (await this.#onDisk('mask', maskFile));
        const labels = { ...marks, image: join(this.#scratchDir, 'picture'), mask };
        const isEdge = this.#perception.model.card.mode === 'edge';
        if (isEdge) requireCropSide({ ...labels, image: 'the frame' });
        if (mask ?? marks.boxes)
          await readLabelledFrame(isEdge ? labels : { ...labels, line: undefined }, { width: 8, height: 8 });
        const frame = await this.#judged(decoded, { origin: clip ? 'video' : 'photo', clip: clip ?? '', timeMs });
        return {
          ...frame,
          maskFile,
          ...scaledMarks(marks, frame.width / sourceSize.width, frame.height / sourceSize.height),
        };
      });
    }
  }

  async #onDisk(name: string, bytes: Uint8Array): Promise<string> {
    await writeFile(join(this.#scratchDir, name), bytes);
    return join(this.#scratchDir, name);
  }

  async #decoded(bytes: Uint8Array): Promise<DecodedFrame> {
    const file = await inspectMedia(await this.#onDisk('picture', bytes));
    const frame = await decodeStill(file, { size: this.#perception.model.card.input, copy: 'jpeg' });
    const { width, height } = displaySize(frame.sourceSize);
    // A JPEG that is already fit to keep is not compressed again, and so stays the same frame on every machine.
    const isFit =
      file.input.args.includes('jpeg_pipe') &&
      !file.input.filters &&
      width === frame.sourceSize.width &&
      height === frame.sourceSize.height;
    return isFit ? { ...frame, copy: bytes } : frame;
  }

  async #judged(frame: DecodedFrame, provenance: Provenance): Promise<NewFrame> {
    return newFrame(frame, (await this.#perception.see(frame.picture)).sighting.confidence, provenance);
  }
}
