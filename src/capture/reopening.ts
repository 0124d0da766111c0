import { setTimeout as sleep } from 'node:timers/promises';
import { causeOf } from '../contract/errors.ts';
import type { Decoder } from './decoder.ts';
import type { FrameSink } from './frame-source.ts';

/** Some webcams take seconds to give their first frame. */
const FIRST_FRAME_TIMEOUT_MS = 8000;
/** ffmpeg waits for ever on a camera that has stalled, so it is ended and started again. */
const STALL_TIMEOUT_MS = 2000;
const RETRY_MS = 400;

/** Delivers a live input's frames, opening it again whenever it ends, fails or stalls. */
export async function keepOpen(
  open: (failuresInARow: number) => Decoder | Promise<Decoder>,
  sink: FrameSink,
  signal: AbortSignal,
): Promise<void> {
  let failures = 0;
  while (!signal.aborted) {
    let cause = 'It has stopped sending pictures.';
    let decoder: Decoder | undefined;
    const close = (): void => decoder?.close();
    let stall = setTimeout(close, FIRST_FRAME_TIMEOUT_MS);
    signal.addEventListener('abort', close);
    try {
      decoder = await open(failures++);
      signal.throwIfAborted();
      for await (const frame of decoder) {
        failures = 0;
        clearTimeout(stall);
        stall = setTimeout(close, STALL_TIMEOUT_MS);
        sink.frame(frame);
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
