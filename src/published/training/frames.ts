// What every published method starts from, and ends with.
import { CARD_FORMAT, type RowTarget } from '../../contract/card.ts';
import type { Size } from '../../contract/picture.ts';
import type { Line } from '../../contract/sighting.ts';
import { isKeptOut } from '../../training/general-model.ts';
import type { Recipe } from '../../training/general.ts';
import type { FrameLabels, LabelSet } from '../../training/label-file.ts';
import { aboutSets, readAll, shareUsed, thinned } from '../../training/label-sets.ts';
import { readRowPhotos, type RowPhoto } from '../../training/row-photos.ts';
import type { PublishedCard } from '../reading/index.ts';
import type { Part } from './fitting.ts';

/** They are all held in memory, so a larger set is thinned evenly. */
const MAX_FRAMES = 1000;
/** With fewer, none can be spared, and validation uses other views of the training frames. */
const MIN_FRAMES_TO_SPLIT = 10;

export interface PublishedJob {
  readonly sets: readonly LabelSet[];
  readonly recipe: Recipe;
  readonly credits: readonly string[];
  /** A file or folder of pretrained weights, in place of the hub's. */
  readonly trunk?: string;
  /** Trains the pretrained trunk too. */
  readonly fineTune?: boolean;
}

export interface Frames<Frame> extends Record<Part, readonly Frame[]> {
  readonly all: readonly Frame[];
  /** For the card. */
  readonly sources: readonly string[];
}

export type RowFrame = RowPhoto & { readonly line: Line };

export function labelError({ sets }: PublishedJob, cause: string): Error {
  return new Error(aboutSets(sets, cause));
}

/** `needs` names what `isUsable` looks for. */
export async function readFrames<Frame>(
  job: PublishedJob,
  needs: string,
  isUsable: (labels: FrameLabels) => unknown,
  read: (labels: FrameLabels) => Promise<Frame>,
): Promise<Frames<Frame>> {
  const all: Frame[] = [];
  const sources: string[] = [];
  for (const [index, set] of thinned(job.sets, isUsable, MAX_FRAMES).entries()) {
    const frames = await readAll(set, read, job.recipe);
    all.push(...frames);
    sources.push(shareUsed(job.sets[index], frames.length));
  }
  if (all.length === 0) throw labelError(job, `no readable frame has ${needs}`);
  if (all.length < MIN_FRAMES_TO_SPLIT) return { all, sources, training: all, validation: all };
  const training = all.filter((frame, index) => !isKeptOut(frame, index));
  return { all, sources, training, validation: all.filter(isKeptOut) };
}

/** As Cutline's own row training reads them. A frame's lanes stay on one side of the split. */
export async function readRowFrames(job: PublishedJob, size: Size, target: RowTarget): Promise<Frames<RowFrame>> {
  const frames = await readFrames(
    job,
    'a line',
    ({ line }) => line,
    (labels) => readRowPhotos(labels, target, size) as Promise<RowFrame[]>,
  );
  const [all, training, validation] = [frames.all, frames.training, frames.validation].map((part) => part.flat());
  if (training.length === 0 || validation.length === 0) throw labelError(job, `too few frames show a ${target}`);
  return { sources: frames.sources, all, training, validation };
}

export function cardBasicsOf(
  { recipe, credits }: PublishedJob,
  size: Size,
  data: readonly string[],
): Pick<PublishedCard, 'format' | 'seed' | 'data' | 'scores' | 'knownAnswer' | 'input'> {
  const input = { ...size, features: 'published-1' } as const;
  return { format: CARD_FORMAT, seed: recipe.seed, data: [...data, ...credits], scores: {}, knownAnswer: [], input };
}

export const square = (sidePx: number): Size => ({ width: sidePx, height: sidePx });
