// Plays a video, a picture or a folder of pictures in real time, as a camera would give it.
import { stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { aboutFile, causeOf } from '../contract/errors.ts';
import type { Size } from '../contract/picture.ts';
import { Decoder, type DecodedFrame } from './decoder.ts';
import type { FrameSource } from './frame-source.ts';
import { decodeStill, inspectMedia, listMedia } from './media-files.ts';

/** A still picture is shown as a second of video. */
const FRAMES_PER_STILL = 10;
const STILL_FRAME_MS = 100;
/** A longer leap in a file's clock is a splice, and is not waited out. */
const MAX_GAP_MS = 5000;

async function* stillFrames(paths: readonly string[], size: Size): AsyncGenerator<DecodedFrame> {
  let timeMs = 0;
  for (const path of paths) {
    // One bad picture must not end the show.
    const frame = await inspectMedia(path)
      .then((file) => decodeStill(file, { size, copy: 'jpeg' }))
      .catch(() => undefined);
    if (frame)
      for (let count = 0; count < FRAMES_PER_STILL; count++) yield { ...frame, timeMs: (timeMs += STILL_FRAME_MS) };
  }
}

/** Fails at once, naming the file, if it cannot be played. */
export function fileSource(path: string): Promise<FrameSource> {
  return aboutFile(path, async () => {
    const file = (await stat(path)).isDirectory() ? undefined : await inspectMedia(path);
    const stills = file ? [path] : await listMedia(path, 'stills');
    if (stills.length === 0) throw new Error('the folder holds no pictures');
    if (file)
      await decodeStill(
        { kind: 'still', input: { ...file.input, firstFrameOnly: true } },
        { size: { width: 16, height: 16 } },
      );
    return {
      kind: 'file',
      key: `file:${resolve(path)}`,
      name: basename(path),
      async run(size, sink, signal) {
        const frames =
          file?.kind === 'video' ? new Decoder(file.input, { size, copy: 'jpeg' }) : stillFrames(stills, size);
        let last: { timeMs: number; dueMs: number } | undefined;
        try {
          for await (const frame of frames) {
            const gapMs = frame.timeMs - (last?.timeMs ?? 0);
            const dueMs = last && gapMs >= 0 && gapMs < MAX_GAP_MS ? last.dueMs + gapMs : performance.now();
            last = { timeMs: frame.timeMs, dueMs };
            await sleep(Math.max(0, dueMs - performance.now()), undefined, { signal });
            sink.frame(frame);
          }
          sink.ended();
        } catch (error) {
          if (!signal.aborted) sink.lost(`${basename(path)}: ${causeOf(error)}`);
        }
      },
    };
  });
}
