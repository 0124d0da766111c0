// The files that `detect` writes. None ever takes the place of an input, or of another output of the same run.
import { realpathSync, statSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname, extname, join, parse, resolve } from 'node:path';
import type { DecodedFrame } from '../capture/decoder.ts';
import { Encoder } from '../capture/encoder.ts';
import { pngOf } from '../capture/png.ts';
import { STILL_NAME, VIDEO_NAME, type MediaFile } from '../capture/media-files.ts';
import { aboutFile } from '../contract/errors.ts';
import type { Sighting } from '../contract/sighting.ts';
import { enlargeMask } from '../vision/mask.ts';
import { drawOverlay } from '../vision/overlay.ts';

const USUAL_FRAMES_PER_S = 30;

export interface OutputOptions {
  readonly masks?: string;
  readonly overlay?: string;
}

/** The same for two names of one file: through links, and in any letter case, as some disks ignore it. */
function identity(path: string): string {
  const absolute = resolve(path);
  try {
    return realpathSync(absolute).normalize().toLowerCase();
  } catch {
    return dirname(absolute) === absolute
      ? absolute
      : join(identity(dirname(absolute)), basename(absolute).normalize().toLowerCase());
  }
}

export class OutputNames {
  readonly options: OutputOptions;
  readonly #taken: Set<string>;
  readonly #overlayIsFile: boolean;

  constructor(options: OutputOptions, inputs: readonly string[]) {
    this.options = options;
    const { masks, overlay } = options;
    this.#taken = new Set((masks ?? overlay) ? inputs.map(identity) : []);
    this.#overlayIsFile =
      overlay !== undefined &&
      (STILL_NAME.test(overlay) || VIDEO_NAME.test(overlay)) &&
      !statSync(overlay, { throwIfNoEntry: false })?.isDirectory();
    if (!overlay || !this.#overlayIsFile) return;
    if (inputs.length > 1)
      throw new Error(`${overlay}: one file cannot hold the overlays of ${inputs.length} inputs; name a folder`);
    if (this.#taken.has(identity(overlay))) throw new Error(`${overlay}: the overlay would replace its own input`);
    this.#taken.add(identity(overlay));
  }

  claim(folder: string, stem: string, ending: string): string {
    for (let count = 1; ; count++) {
      const path = join(folder, `${stem}${count > 1 ? `~${count}` : ''}${ending}`);
      if (this.#taken.has(identity(path))) continue;
      this.#taken.add(identity(path));
      return path;
    }
  }

  overlayPath(overlay: string, source: string, kind: MediaFile['kind']): string {
    if (!this.#overlayIsFile) return this.claim(overlay, parse(source).name, kind === 'video' ? '.mp4' : '.jpg');
    if (STILL_NAME.test(overlay) !== (kind === 'still'))
      throw new Error(
        `the overlay of a ${kind === 'still' ? 'picture' : 'video'} cannot be a ${extname(overlay)} file`,
      );
    return overlay;
  }
}

/** The masks and overlay of one input. */
export class InputOutputs {
  readonly #names: OutputNames;
  readonly #source: string;
  readonly #kind: MediaFile['kind'];
  #encoder: Encoder | undefined;

  constructor(names: OutputNames, source: string, kind: MediaFile['kind']) {
    this.#names = names;
    this.#source = source;
    this.#kind = kind;
  }

  async write(
    index: number,
    { sourceSize, copy }: DecodedFrame,
    sighting: Sighting,
    framesPerS = USUAL_FRAMES_PER_S,
  ): Promise<void> {
    const { masks, overlay } = this.#names.options;
    const isVideo = this.#kind === 'video';
    if (masks) {
      const number = isVideo ? `-${String(index).padStart(6, '0')}` : '';
      const path = this.#names.claim(masks, parse(this.#source).name + number, '.png');
      const png = pngOf(enlargeMask(sighting.mask, sourceSize));
      await aboutFile(path, () => mkdir(masks, { recursive: true }).then(() => writeFile(path, png)));
    }
    if (overlay && copy) {
      this.#encoder ??= await Encoder.open(
        this.#names.overlayPath(overlay, this.#source, this.#kind),
        sourceSize,
        isVideo ? framesPerS : undefined,
      );
      // ffmpeg holds a video's frames to the size of its first.
      drawOverlay({ ...this.#encoder.size, rgb: copy }, sighting);
      await this.#encoder.write(copy);
    }
  }

  async close(): Promise<void> {
    await this.#encoder?.close();
  }
}
