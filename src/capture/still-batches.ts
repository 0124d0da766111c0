// Starting ffmpeg takes many times as long as decoding a small picture, so those that wait together share one start.
import { buffer } from 'node:stream/consumers';
import type { Size } from '../contract/picture.ts';
import {
  Decoder,
  parseFrameLine,
  shrinkFilter,
  type DecodedFrame,
  type DecoderInput,
  type DecoderOutput,
} from './decoder.ts';
import { startFfmpeg } from './ffmpeg.ts';

const MAX_RUNNING = 2;
export const MAX_BATCH = 12;
/** ffmpeg holds a whole batch in memory, and a larger picture costs more than the start does. */
const MAX_SHARED = { bytes: 1_000_000, pixels: 4_000_000 };

interface Request {
  readonly input: DecoderInput;
  readonly output: DecoderOutput;
  readonly mayShare: boolean;
  readonly outcome: PromiseWithResolvers<DecodedFrame | undefined>;
}

let waiting: Request[] = [];
let running = 0;

/** Nothing if ffmpeg had any trouble, since it does not say with which picture. */
async function decodeTogether(inputs: readonly DecoderInput[], size: Size): Promise<DecodedFrame[] | undefined> {
  const chains = inputs.map(
    ({ filters = [] }, at) =>
      `[${at}:v:0]${[...filters, `showinfo@${at}=checksum=0`, shrinkFilter(size)].join(',')}[s${at}]`,
  );
  const stacked = `${inputs.map((_, at) => `[s${at}]`).join('')}vstack=${inputs.length}`;
  const facts = new Map<number, ReturnType<typeof parseFrameLine>>();
  const ffmpeg = startFfmpeg(
    [
      ...inputs.map(({ args }) => ['-max_pixels', String(MAX_SHARED.pixels), '-threads', '1', ...args]),
      ['-filter_complex_threads', '1', '-filter_complex', [...chains, stacked].join(';')],
      ['-frames:v', '1', '-map_metadata', '-1', '-f', 'rawvideo', 'pipe:1'],
    ].flat(),
    (line) => {
      const at = Number(/^\[showinfo@(\d+) @/.exec(line)?.[1]);
      if (at >= 0) facts.set(at, facts.get(at) ?? parseFrameLine(line));
    },
  );
  const [pixels, cause] = await Promise.all([buffer(ffmpeg.stdout), ffmpeg.ended]);
  const length = 3 * size.width * size.height;
  const frames = inputs.flatMap((_, at) => {
    const known = facts.get(at);
    return known
      ? { ...known, picture: { ...size, rgb: new Uint8Array(pixels.subarray(at * length, (at + 1) * length)) } }
      : [];
  });
  const isWhole = frames.length === inputs.length && pixels.length === length * inputs.length;
  return isWhole && !cause && !ffmpeg.complaint ? frames : undefined;
}

async function serve(batch: readonly Request[]): Promise<void> {
  const inputs = batch.map(({ input }) => input);
  const frames =
    batch.length > 1 ? await decodeTogether(inputs, batch[0].output.size).catch(() => undefined) : undefined;
  for (const [at, { input, output, outcome }] of batch.entries()) {
    if (frames) outcome.resolve(frames[at]);
    else await Array.fromAsync(new Decoder(input, output)).then(([frame]) => outcome.resolve(frame), outcome.reject);
  }
}

function startNext(): void {
  if (running >= MAX_RUNNING || waiting.length === 0) return;
  const [first] = waiting;
  const { width, height } = first.output.size;
  const fits = ({ mayShare, output: { size } }: Request): boolean =>
    mayShare && size.width === width && size.height === height;
  const batch = first.mayShare ? waiting.filter(fits).slice(0, MAX_BATCH) : [first];
  waiting = waiting.filter((request) => !batch.includes(request));
  running++;
  void serve(batch).then(() => {
    running--;
    startNext();
  });
}

/** The first frame of a file of this many bytes, if it has one. */
export function firstFrameOf(
  input: DecoderInput,
  output: DecoderOutput,
  bytes: number,
): Promise<DecodedFrame | undefined> {
  const { size, copy } = output;
  const mayShare = !copy && bytes <= MAX_SHARED.bytes && size.width * size.height <= MAX_SHARED.pixels;
  const outcome = Promise.withResolvers<DecodedFrame | undefined>();
  waiting.push({ input, output, mayShare, outcome });
  startNext();
  return outcome.promise;
}
