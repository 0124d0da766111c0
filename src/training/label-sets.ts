// What every recipe does with its label sets: thins them, reads them, and says what it used.
import { basename, dirname, resolve } from 'node:path';
import { workingAhead } from '../capture/ahead.ts';
import type { Recipe } from './general.ts';
import type { FrameLabels, LabelSet } from './label-file.ts';

/** The labels hold nothing of a kind that the recipe needs. A screen says so in words of its own. */
export class LabelsLack extends Error {
  readonly kind: 'uncut' | 'harvested' | 'line';

  constructor(kind: LabelsLack['kind'], sets: readonly LabelSet[], cause: string) {
    super(aboutSets(sets, cause));
    this.kind = kind;
  }
}

export function aboutSets(sets: readonly LabelSet[], cause: string): string {
  return `${sets.map(({ path }) => path).join(', ')}: ${cause}`;
}

/** Its folder and file, which say nothing of the machine that it is on. */
export function nameOf({ path }: LabelSet): string {
  return `${basename(dirname(resolve(path)))}/${basename(path)}`;
}

/** A line for a model's card. */
export function shareUsed(set: LabelSet, usedFrames: number): string {
  return `${nameOf(set)}: ${usedFrames} of ${set.frames.length} frames`;
}

/** Each set's usable frames, thinned evenly to its equal share of `maxFrames`. */
export function thinned(
  sets: readonly LabelSet[],
  isUsable: (labels: FrameLabels) => unknown,
  maxFrames: number,
): LabelSet[] {
  return sets.map((set) => {
    const usable = set.frames.filter(isUsable);
    const step = Math.ceil((usable.length * sets.length) / maxFrames);
    return { ...set, frames: usable.filter((_, index) => index % step === 0) };
  });
}

export async function readAll<Frame>(
  set: LabelSet,
  read: (labels: FrameLabels) => Promise<Frame>,
  { onProgress, onBadFrame }: Recipe,
): Promise<Frame[]> {
  const frames: Frame[] = [];
  for await (const [, outcome] of workingAhead(set.frames, read)) {
    if (outcome.status === 'fulfilled')
      onProgress(`Reading ${set.path}`, frames.push(outcome.value), set.frames.length);
    else if (onBadFrame) onBadFrame(outcome.reason);
    else throw outcome.reason;
  }
  return frames;
}
