// Tells pictures from videos by their contents, and says how ffmpeg is to read each.
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import ExifReader from 'exifreader';
import { fileTypeFromFile } from 'file-type';
import { checkSize } from '../engine/files.ts';
import type { DecodedFrame, DecoderInput, DecoderOutput } from './decoder.ts';
import { fileInput } from './ffmpeg.ts';
import { firstFrameOf } from './still-batches.ts';

export const STILL_NAME = /\.(jpe?g|jfif|png|webp|bmp|tiff?)$/i;
export const VIDEO_NAME = /\.(mp4|m4v|mov|mkv|avi|webm|mjpe?g|mpe?g|m?ts|m2ts|wmv)$/i;
/** Bare JPEGs one after another, which start as a still does. */
const JPEG_STREAM_NAME = /\.mjpe?g$/i;

/** A picture's file is read whole. The largest that may be decoded fits in this, even with no compression. */
const MAX_STILL_BYTES = 500_000_000;

const STILL_DEMUXERS: Partial<Record<string, string>> = {
  jpg: 'jpeg_pipe',
  png: 'png_pipe',
  apng: 'apng',
  webp: 'webp_pipe',
  bmp: 'bmp_pipe',
  tif: 'tiff_pipe',
};

/** By EXIF orientation. ffmpeg's own turning covers different formats in each of its versions. */
const UPRIGHT_FILTERS: Partial<Record<number, string[]>> = {
  2: ['hflip'],
  3: ['hflip', 'vflip'],
  4: ['vflip'],
  5: ['transpose=cclock_flip'],
  6: ['transpose=clock'],
  7: ['transpose=clock_flip'],
  8: ['transpose=cclock'],
};

export interface MediaFile {
  readonly kind: 'still' | 'video';
  readonly input: DecoderInput;
  /** Of a picture's file. */
  readonly bytes?: number;
}

async function exifOrientation(path: string): Promise<number> {
  // Many pictures have no tags at all, which the reader reports as an error.
  const tags = await ExifReader.load(path, { expanded: true }).catch(() => undefined);
  return Number(tags?.exif?.Orientation?.value ?? 1);
}

export async function inspectMedia(path: string): Promise<MediaFile> {
  const facts = await stat(path);
  if (!facts.isFile()) throw new Error('not a file');
  if (facts.size === 0) throw new Error('the file is empty');
  const type = await fileTypeFromFile(path);
  if (type?.ext === 'jpg' && JPEG_STREAM_NAME.test(path)) {
    return { kind: 'video', input: { args: ['-f', 'mjpeg', '-framerate', '30', ...fileInput(path)] } };
  }
  const demuxer = type && STILL_DEMUXERS[type.ext];
  if (demuxer) {
    checkSize(facts.size, MAX_STILL_BYTES);
    // A cut-off picture is an error, not a half-grey frame to be judged. Only the JPEG decoder needs telling, and the
    // TIFF decoder, if told, would refuse every tag that it does not know.
    const strictness = type.ext === 'jpg' ? ['-err_detect', 'explode'] : [];
    const args = ['-xerror', ...strictness, '-noautorotate', '-f', demuxer, ...fileInput(path)];
    const filters = UPRIGHT_FILTERS[await exifOrientation(path)];
    return {
      kind: 'still',
      input: { args, filters: filters && ['format=rgb24', ...filters], firstFrameOnly: true },
      bytes: facts.size,
    };
  }
  if (type?.mime.startsWith('video/') || VIDEO_NAME.test(path))
    return { kind: 'video', input: { args: fileInput(path) } };
  const found = type ? `is a ${type.ext.toUpperCase()} file, not` : 'not';
  throw new Error(`${found} a JPEG, PNG, WebP, BMP or TIFF picture or a video`);
}

export async function decodeStill(
  { kind, input, bytes = Infinity }: MediaFile,
  output: DecoderOutput,
): Promise<DecodedFrame> {
  if (kind !== 'still') throw new Error('is a video, not a picture');
  const frame = await firstFrameOf(input, output, bytes).catch((error: Error) => {
    throw new Error(`cannot be decoded (${error.message})`, { cause: error });
  });
  if (!frame) throw new Error('cannot be decoded');
  return frame;
}

const byName = new Intl.Collator('en', { numeric: true });

/** The pictures, and if asked the videos, in a folder and below it, in natural order. Hidden files are passed over. */
export async function listMedia(folder: string, kinds: 'stills' | 'stills and videos'): Promise<string[]> {
  const names = await readdir(folder, { recursive: true });
  return names
    .filter((name) => !/(^|[\\/])\./.test(name))
    .filter((name) => STILL_NAME.test(name) || (kinds !== 'stills' && VIDEO_NAME.test(name)))
    .toSorted(byName.compare)
    .map((name) => join(folder, name));
}
