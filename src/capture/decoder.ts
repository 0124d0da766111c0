// One ffmpeg decode gives each frame at the network's size and, if wanted, a copy to show or to draw on.
import type { Picture, Size } from '../contract/picture.ts';
import { startFfmpeg, type Ffmpeg } from './ffmpeg.ts';
import { multipartCutter, pixmapCutter, rawFrameCutter } from './packets.ts';

/** Above any camera's photographs; ffmpeg refuses a larger picture before it sets memory aside. */
export const MAX_PIXELS = 120_000_000;
const MAX_DISPLAY_WIDTH = 1280;
/** ffmpeg is held back once this many whole frames wait unread. */
const MAX_WAITING_FRAMES = 3;

export interface DecoderInput {
  /** ffmpeg's options up to and including `-i`. */
  readonly args: readonly string[];
  /** Applied first, to turn the picture upright. */
  readonly filters?: readonly string[];
  readonly firstFrameOnly?: boolean;
}

export interface DecoderOutput {
  readonly size: Size;
  /** A JPEG for the screen, or RGB at the input's own size. */
  readonly copy?: 'jpeg' | 'rgb';
}

export interface DecodedFrame {
  /** The upright input's size. */
  readonly sourceSize: Size;
  /** On the input's own clock. */
  readonly timeMs: number;
  readonly picture: Picture;
  readonly copy?: Uint8Array;
}

const COPY_ARGS = {
  jpeg: {
    filter: `scale='min(${MAX_DISPLAY_WIDTH},iw)':-2:flags=fast_bilinear,format=yuvj420p|yuvj422p`,
    codec: ['-c:v', 'mjpeg', '-q:v', '6', '-huffman', 'default', '-f', 'mpjpeg'],
    cutter: multipartCutter,
  },
  rgb: { filter: 'format=rgb24', codec: ['-c:v', 'ppm', '-f', 'image2pipe'], cutter: pixmapCutter },
};

/** The size of a frame's JPEG copy. */
export function displaySize({ width, height }: Size): Size {
  const kept = Math.min(MAX_DISPLAY_WIDTH, width);
  return { width: kept, height: 2 * Math.round((height * kept) / width / 2) };
}

export function shrinkFilter({ width, height }: Size): string {
  return `scale=${width}:${height}:flags=area+accurate_rnd+full_chroma_int,format=rgb24`;
}

function decoderArgs(input: DecoderInput, { size, copy }: DecoderOutput): string[] {
  const upright = `[0:v:0]${[...(input.filters ?? []), 'showinfo=checksum=0'].join(',')}`;
  const shrink = `${shrinkFilter(size)}[small]`;
  const graph = copy
    ? `${upright},split[a][b];[a]${shrink};[b]${COPY_ARGS[copy].filter}[copy]`
    : `${upright},${shrink}`;
  // Outputs are paired by their order, so none may drop or repeat a frame.
  const everyFrame = [
    '-fps_mode',
    'passthrough',
    '-map_metadata',
    '-1',
    '-map_chapters',
    '-1',
    '-flush_packets',
    '1',
    ...(input.firstFrameOnly ? ['-frames:v', '1'] : []),
  ];
  return [
    ['-max_pixels', String(MAX_PIXELS), ...input.args, '-filter_complex_threads', '1', '-filter_complex', graph],
    ['-map', '[small]', ...everyFrame, '-threads', '1', '-f', 'rawvideo', 'pipe:1'],
    copy ? ['-map', '[copy]', ...everyFrame, '-threads', '1', ...COPY_ARGS[copy].codec, 'pipe:3'] : [],
  ].flat();
}

/** The size and time of a frame, from the line that ffmpeg's `showinfo` filter logs for it. */
export function parseFrameLine(line: string): { sourceSize: Size; timeMs: number } | undefined {
  const match = /\bn: *\d+ pts: *\S+ pts_time:(\S+) .*\bfmt:\S+ .*\bs:(\d+)x(\d+) /.exec(line);
  if (!match) return undefined;
  const timeMs = 1000 * Number(match[1]);
  return {
    sourceSize: { width: Number(match[2]), height: Number(match[3]) },
    timeMs: Number.isFinite(timeMs) ? timeMs : 0,
  };
}

export class Decoder implements AsyncIterable<DecodedFrame> {
  readonly ffmpeg: Ffmpeg;
  /** Known once the first frame has come. */
  framesPerS: number | undefined;
  readonly #output: DecoderOutput;
  readonly #facts: { sourceSize: Size; timeMs: number }[] = [];
  readonly #pixels: Buffer[] = [];
  readonly #copies: Buffer[] = [];
  #end: { cause?: string } | undefined;
  #started = false;
  #wake: () => void = () => undefined;

  constructor(input: DecoderInput, output: DecoderOutput) {
    this.#output = output;
    this.ffmpeg = startFfmpeg(decoderArgs(input, output), (line) => this.#onLogLine(line));
    const pixelCutter = rawFrameCutter(output.size.width * output.size.height * 3);
    const copyCutter = COPY_ARGS[output.copy ?? 'jpeg'].cutter();
    this.ffmpeg.stdout.on('data', (chunk: Buffer) => this.#arrive(this.#pixels, pixelCutter.push(chunk)));
    this.ffmpeg.secondOutput.on('data', (chunk: Buffer) => this.#arrive(this.#copies, copyCutter.push(chunk)));
    void this.ffmpeg.ended.then((cause) => {
      this.#end ??= { cause };
      this.#wake();
    });
  }

  /** Ends the frames without an error. */
  close(): void {
    this.#end = {};
    this.#pixels.length = 0;
    this.ffmpeg.kill();
    this.#wake();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<DecodedFrame> {
    try {
      while (this.#waitingFrames > 0 || !this.#end) {
        if (this.#waitingFrames > 0) yield this.#take();
        else await new Promise<void>((wake) => (this.#wake = wake));
      }
      if (this.#end.cause?.includes('max pixel count'))
        throw new Error(`larger than the limit of ${MAX_PIXELS / 1e6} megapixels`);
      if (this.#end.cause) throw new Error(this.#end.cause);
    } finally {
      this.close();
    }
  }

  get #waitingFrames(): number {
    return Math.min(this.#facts.length, this.#pixels.length, this.#output.copy ? this.#copies.length : Infinity);
  }

  #onLogLine(line: string): void {
    // A file's own tags are logged too, but only before the filter starts, as the outputs are given none of them.
    const rate = /^\[Parsed_showinfo.*config in time_base: \S+ frame_rate: (\d+)\/(\d+)/.exec(line);
    if (rate) {
      this.#started = true;
      this.framesPerS ??= Number(rate[1]) / Number(rate[2]) || undefined;
    }
    const facts = this.#started ? parseFrameLine(line) : undefined;
    if (facts) this.#arrive(this.#facts, [facts]);
  }

  #arrive<Part>(queue: Part[], parts: readonly Part[]): void {
    queue.push(...parts);
    if (this.#waitingFrames >= MAX_WAITING_FRAMES) this.ffmpeg.stdout.pause();
    if (this.#waitingFrames > 0) this.#wake();
  }

  #take(): DecodedFrame {
    const [facts] = this.#facts.splice(0, 1);
    const [rgb] = this.#pixels.splice(0, 1);
    const copy = this.#copies.shift();
    if (this.#waitingFrames < MAX_WAITING_FRAMES) this.ffmpeg.stdout.resume();
    return { ...facts, picture: { ...this.#output.size, rgb }, copy };
  }
}
