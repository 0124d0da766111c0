import { appendFile, mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Ffmpeg } from '../capture/ffmpeg.ts';
import { PICTURE_START, startFilm } from '../capture/film.ts';
import { causeOf } from '../contract/errors.ts';
import type { Size } from '../contract/picture.ts';
import { VIDEO_FRAMES_PER_S, type ShownFrame } from '../contract/review.ts';
import { Turns } from '../contract/turns.ts';
import { packFrames, segmentPaths, type SegmentPaths } from './segment-files.ts';

/** A little under the interval, so that a camera's jitter does not skip a frame more. */
const MIN_PICTURE_GAP_MS = 900 / VIDEO_FRAMES_PER_S;
/** An encoder this far behind is given no more pictures until it has caught up. */
const MAX_BACKLOG_BYTES = 8_000_000;
const MAX_FINISHING_MS = 10_000;

/** Writes one segment, through an ffmpeg of its own. */
export class SegmentWriter {
  readonly firstFrame: number;
  readonly startMs: number;
  readonly size: Size;
  endMs: number;
  /** On the disk. */
  bytes = 0;
  fault: string | undefined;
  hasVideo = false;
  finished = false;
  readonly #paths: SegmentPaths;
  readonly #ffmpeg: Ffmpeg;
  readonly #turns = new Turns();
  #frames: ShownFrame[] = [];
  #video: Buffer[] = [];
  #pictures = 0;
  #pictureAtMs = -Infinity;
  #diskFailed = false;

  constructor(folder: string, first: ShownFrame, size: Size) {
    this.firstFrame = first.id;
    this.endMs = this.startMs = first.timeMs;
    this.size = size;
    this.#paths = segmentPaths(folder, first.id);
    this.#ffmpeg = startFilm(size);
    this.#ffmpeg.stdout.on('data', (chunk: Buffer) => this.#video.push(chunk));
    void this.#ffmpeg.ended.then((cause) => (this.fault ??= cause));
  }

  add(frame: ShownFrame, jpeg: Uint8Array): void {
    const { stdin } = this.#ffmpeg;
    const isFilmed = frame.timeMs - this.#pictureAtMs >= MIN_PICTURE_GAP_MS && stdin.writableLength < MAX_BACKLOG_BYTES;
    if (isFilmed) {
      stdin.write(jpeg);
      this.#pictureAtMs = frame.timeMs;
    }
    this.#frames.push({ ...frame, picture: isFilmed ? this.#pictures++ : undefined });
    this.endMs = frame.timeMs;
  }

  /** Puts all that is whole on the disk, synced. Never rejects. */
  flush(videoIsWhole = false): Promise<void> {
    return this.#turns.take(async () => {
      const frames = this.#frames.splice(0);
      const video = Buffer.concat(this.#video);
      const wholeBytes = videoIsWhole ? video.length : Math.max(0, video.lastIndexOf(PICTURE_START));
      this.#video = [video.subarray(wholeBytes)];
      // After a hole, later pictures would be counted under the wrong frames.
      if (this.#diskFailed) return;
      try {
        if (this.bytes === 0) await mkdir(dirname(this.#paths.video), { recursive: true });
        if (frames.length > 0) await this.#append(this.#paths.masks, await packFrames(frames));
        if (wholeBytes > 0) await this.#append(this.#paths.video, video.subarray(0, wholeBytes));
        this.hasVideo ||= wholeBytes > 0;
      } catch (error) {
        this.#diskFailed = true;
        this.fault = causeOf(error);
      }
    });
  }

  async finish(): Promise<void> {
    this.#ffmpeg.stdin.end();
    const timer = setTimeout(() => this.#ffmpeg.kill(), MAX_FINISHING_MS);
    const cause = await this.#ffmpeg.ended;
    clearTimeout(timer);
    await this.flush(cause === undefined);
    this.finished = true;
  }

  async #append(path: string, bytes: Uint8Array): Promise<void> {
    await appendFile(path, bytes, { flush: true });
    this.bytes += bytes.length;
  }
}
