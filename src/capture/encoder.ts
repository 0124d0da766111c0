import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { aboutFile, fileError } from '../contract/errors.ts';
import type { Size } from '../contract/picture.ts';
import { fileUrl, startFfmpeg, type Ffmpeg } from './ffmpeg.ts';

/** Writes RGB frames as one picture, or at a frame rate as a video, in the format that the path's ending names. */
export class Encoder {
  readonly size: Size;
  readonly #path: string;
  readonly #ffmpeg: Ffmpeg;

  private constructor(path: string, size: Size, framesPerS?: number) {
    this.size = size;
    this.#path = path;
    const input = [
      '-f',
      'rawvideo',
      '-pixel_format',
      'rgb24',
      '-video_size',
      `${size.width}x${size.height}`,
      '-framerate',
      String(framesPerS ?? 1),
    ];
    // Players expect 4:2:0, which needs even sides. `-update` keeps a % in a picture's name from being a pattern.
    const video = ['-vf', 'pad=ceil(iw/2)*2:ceil(ih/2)*2', '-pix_fmt', 'yuv420p', '-preset', 'superfast'];
    this.#ffmpeg = startFfmpeg([
      ...input,
      '-i',
      'pipe:0',
      ...(framesPerS ? video : ['-update', '1']),
      '-q:v',
      '3',
      '-y',
      fileUrl(path),
    ]);
  }

  static async open(path: string, size: Size, framesPerS?: number): Promise<Encoder> {
    await aboutFile(path, () => mkdir(dirname(path), { recursive: true }));
    return new Encoder(path, size, framesPerS);
  }

  async write(rgb: Uint8Array): Promise<void> {
    const failure = await new Promise((settle) => this.#ffmpeg.stdin.write(rgb, settle));
    if (failure) throw fileError(this.#path, (await this.#ffmpeg.ended) ?? failure);
  }

  async close(): Promise<void> {
    this.#ffmpeg.stdin.end();
    const cause = await this.#ffmpeg.ended;
    if (cause) throw fileError(this.#path, cause);
  }
}
