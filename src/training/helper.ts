// The training helper: a process that teaches one model and checks it, below guidance in priority.
import { setPriority } from 'node:os';
import type { Backend } from '../contract/backends.ts';
import { targetOf, type Target } from '../contract/card.ts';
import { causeOf } from '../contract/errors.ts';
import { mean } from '../contract/numbers.ts';
import type { Check } from '../contract/teaching.ts';
import { shippedModelPath } from '../engine/model-choice.ts';
import { readModel, withCard, type Model } from '../engine/model-file.ts';
import { openReader } from '../engine/session.ts';
import { CONSOLE_TEXT } from '../text/console.ts';
import { shrunkPicture } from '../vision/shrink.ts';
import type { Seer } from './evaluation.ts';
import type { Recipe } from './general.ts';
import type { LabelSet } from './label-file.ts';
import { LabelsLack, readAll } from './label-sets.ts';
import { readLabelledFrame } from './labelled-frames.ts';
import { checkModel } from './model-check.ts';
import { PHOTO_SIZE } from './photo-views.ts';
import { checkRowModel } from './row-check.ts';
import { ROW_TEACHING_STAGES, teachRows } from './row-model.ts';
import { readRowPhotos } from './row-photos.ts';
import { TEACHING_STAGES, teach } from './teach.ts';

const REPORT_EVERY_MS = 400;
const STAGES: typeof TEACHING_STAGES = { ...TEACHING_STAGES, ...ROW_TEACHING_STAGES };

export interface Lesson {
  readonly training: LabelSet;
  readonly check: LabelSet;
  /** False if there was nothing to check on but the training frames. */
  readonly isKeptOut: boolean;
  readonly old: Model;
  readonly backend: Backend;
}

export interface LessonResult {
  readonly model: Model;
  readonly checks: { readonly old: Check; readonly new: Check };
}

export type HelperReport =
  | { readonly type: 'progress'; readonly share: number; readonly loss?: number }
  | { readonly type: 'done'; readonly result: LessonResult }
  | { readonly type: 'failed'; readonly fault: string };

const report = (message: HelperReport): void => void process.send?.(message);

function progressReporter(): Recipe['onProgress'] {
  let reportedMs = 0;
  let losses: number[] = [];
  return (stage, done, total, loss) => {
    if (loss !== undefined) losses.push(loss);
    const span = STAGES[stage];
    if (!span || performance.now() - reportedMs < REPORT_EVERY_MS) return;
    reportedMs = performance.now();
    report({
      type: 'progress',
      share: span[0] + ((span[1] - span[0]) * done) / total,
      loss: losses.length > 0 ? mean(losses) : undefined,
    });
    losses = [];
  };
}

/** Teaches the model shipped for the target, and gives the way to check any model of that target. */
async function taught(
  { training, check }: Lesson,
  target: Target,
  recipe: Recipe,
): Promise<{ model: Model; checkOn: (seer: Seer) => Promise<Check> }> {
  const base = await readModel(shippedModelPath(target));
  if (target === 'edge') {
    const model = await teach(base, [training], recipe, []);
    const frames = await readAll(check, (labels) => readLabelledFrame(labels, PHOTO_SIZE), recipe);
    return { model, checkOn: (seer) => checkModel(seer, frames) };
  }
  const model = await teachRows(base, [training], recipe, []);
  const withLines = { ...check, frames: check.frames.filter(({ line }) => line !== undefined) };
  const photos = (await readAll(withLines, (labels) => readRowPhotos(labels, target), recipe)).flat();
  return { model, checkOn: (seer) => checkRowModel(seer, photos) };
}

async function learn(lesson: Lesson): Promise<LessonResult> {
  const { isKeptOut, old, backend } = lesson;
  const recipe: Recipe = { seed: 1, effort: 1, backend, threads: 1, onProgress: progressReporter() };
  const { model, checkOn } = await taught(lesson, targetOf(old.card), recipe);
  const checkOf = async (candidate: Model): Promise<Check> => {
    const reader = await openReader(candidate, backend);
    // A published method's model takes another size than the views are.
    return checkOn({ see: (picture) => reader.see(shrunkPicture(picture, candidate.card.input)) });
  };
  const checks = { old: await checkOf(old), new: await checkOf(model) };
  const scores = { [isKeptOut ? 'marked frames kept out of training' : 'its own training frames']: checks.new };
  return { model: withCard(model, { ...model.card, scores }), checks };
}

setPriority(10);
process.once('message', (lesson: Lesson) => {
  learn(lesson).then(
    (result) => report({ type: 'done', result }),
    (error: unknown) =>
      report({
        type: 'failed',
        fault: error instanceof LabelsLack ? CONSOLE_TEXT.teaching.causes.lacking[error.kind] : causeOf(error),
      }),
  );
});
process.on('disconnect', () => process.exit());
