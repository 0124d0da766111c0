// Scores and times one model on the test frames.
import { workingAhead } from '../capture/ahead.ts';
import type { Sighting } from '../contract/sighting.ts';
import type { Model } from '../engine/model-file.ts';
import { openSession } from '../engine/session.ts';
import { Reader } from '../readers/reader.ts';
import { readFrameFor, type TestFrame } from '../training/evaluation.ts';
import type { Recipe } from '../training/general.ts';
import type { FrameLabels } from '../training/label-file.ts';
import { scoreFrame, type FrameScore } from '../training/scores.ts';

/** Frames are decoded this many at a time and then run, so that no decoder competes with a timed frame. */
const FRAMES_AT_A_TIME = 32;
const WARM_UP_MS = 600;

export interface Measured {
  readonly frames: readonly (FrameScore & { readonly ms: number })[];
  readonly examples: ReadonlyMap<FrameLabels, Sighting>;
}

/** Code is slow until it has been compiled, which would count most against the quickest method. */
async function warmUp(reader: Reader, frames: readonly TestFrame[]): Promise<void> {
  const endMs = performance.now() + WARM_UP_MS;
  for (let at = 0; frames.length > 0 && performance.now() < endMs; at++)
    await reader.see(frames[at % frames.length].picture);
}

export async function measure(
  { bytes, card }: Model,
  labelled: readonly FrameLabels[],
  shown: readonly FrameLabels[],
  { backend, threads, onProgress, onBadFrame }: Recipe,
): Promise<Measured> {
  const reader = await Reader.checked(await openSession(bytes, backend, threads), card);
  const frames: Measured['frames'][number][] = [];
  const examples = new Map<FrameLabels, Sighting>();
  try {
    for (let first = 0; first < labelled.length; first += FRAMES_AT_A_TIME) {
      const decoded = new Map<FrameLabels, TestFrame>();
      const next = labelled.slice(first, first + FRAMES_AT_A_TIME);
      for await (const [labels, read] of workingAhead(next, (one) => readFrameFor(card, one))) {
        if (read.status === 'fulfilled') decoded.set(labels, read.value);
        else onBadFrame?.(read.reason);
      }
      if (frames.length === 0) await warmUp(reader, [...decoded.values()]);
      for (const [labels, { picture, truth }] of decoded) {
        const startMs = performance.now();
        const sighting = await reader.see(picture);
        const ms = performance.now() - startMs;
        frames.push({ ...scoreFrame(sighting, truth), ms });
        if (shown.includes(labels)) examples.set(labels, structuredClone(sighting));
        onProgress('Scoring', frames.length, labelled.length);
      }
    }
  } finally {
    await reader.release();
  }
  return { frames, examples };
}
