import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { causeOf } from '../contract/errors.ts';
import type { Size } from '../contract/picture.ts';
import { CONSOLE_TEXT } from '../text/console.ts';
import type { DecodedFrame, Decoder } from './decoder.ts';
import type { FrameSink } from './frame-source.ts';

/** Some webcams take seconds to give their first frame. */
const FIRST_FRAME_TIMEOUT_MS = 8000;
/** ffmpeg waits for ever on a camera that has stalled, so it is ended and started again. */
const STALL_TIMEOUT_MS = 2000;
const RETRY_MS = 400;
const TEXT = CONSOLE_TEXT.outages;
/** A picture with less contrast than this, such as the night, gives no hint and may truly be the same twice. */
const BLANK_LEVELS = 24;

/** No sensor gives the same numbers twice: a repeat comes from a driver's buffer, and is not the present. */
function isRepeat({ picture: { rgb } }: DecodedFrame, last: DecodedFrame | undefined): boolean {
  return (
    last !== undefined &&
    Buffer.compare(rgb, last.picture.rgb) === 0 &&
    rgb.some((level, at) => Math.abs(level - rgb[at % 3]) > BLANK_LEVELS)
  );
}

/** Delivers a live input's frames, opening it again whenever it ends, fails, stalls, freezes or changes size. */
export async function keepOpen(
  open: (failuresInARow: number) => Decoder | Promise<Decoder>,
  sink: FrameSink,
  signal: AbortSignal,
): Promise<void> {
  let failures = 0;
  let last: DecodedFrame | undefined;
  while (!signal.aborted) {
    let cause = TEXT.stalled;
    let decoder: Decoder | undefined;
    const close = (): void => decoder?.close();
    let stall = setTimeout(close, FIRST_FRAME_TIMEOUT_MS);
    signal.addEventListener('abort', close);
    try {
      decoder = await open(failures++);
      signal.throwIfAborted();
      let firstSize: Size | undefined;
      for await (const frame of decoder) {
        failures = 0;
        // ffmpeg would squeeze the pictures for the screen into the shape of its first.
        if (!isDeepStrictEqual(frame.sourceSize, firstSize ?? frame.sourceSize)) throw new Error(TEXT.resized);
        const repeated = isRepeat(frame, last);
        cause = repeated ? TEXT.frozen : TEXT.stalled;
        if (!repeated || !firstSize) {
          clearTimeout(stall);
          stall = setTimeout(close, STALL_TIMEOUT_MS);
        }
        firstSize = frame.sourceSize;
        last = frame;
        if (!repeated) sink.frame(frame);
      }
    } catch (error) {
      cause = causeOf(error);
    }
    clearTimeout(stall);
    signal.removeEventListener('abort', close);
    close();
    if (!signal.aborted) sink.lost(cause);
    await decoder?.ffmpeg.ended;
    await sleep(RETRY_MS, undefined, { signal }).catch(() => undefined);
  }
}
