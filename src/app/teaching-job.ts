// One attempt at a new model: its progress while it runs, and then its result.
import type { Backend } from '../contract/backends.ts';
import type { Comparison, JobProgress, TeachFrame } from '../contract/teaching.ts';
import type { Model } from '../engine/model-file.ts';
import { CONSOLE_TEXT } from '../text/console.ts';
import { splitForCheck } from '../training/frame-choice.ts';
import type { LabelStore } from '../training/label-store.ts';
import { runLesson } from '../training/lesson.ts';
import { verdictOn } from '../training/model-check.ts';

const MAX_CHECK_FRAMES = 24;
/** Before this share is done, the time left is a guess. */
const MIN_SHARE_FOR_ESTIMATE = 0.08;

export interface Candidate {
  readonly model: Model;
  readonly comparison: Comparison;
}

export class TeachingJob {
  progress: JobProgress;
  readonly #stopper = new AbortController();
  readonly #onProgress: (progress: JobProgress) => void;

  constructor(stage: JobProgress['stage'], onProgress: (progress: JobProgress) => void) {
    this.progress = { stage, share: 0, losses: [] };
    this.#onProgress = onProgress;
  }

  get signal(): AbortSignal {
    return this.#stopper.signal;
  }

  cancel(): void {
    this.#stopper.abort();
  }

  /** Always from the shipped model and all the field's marks, so that earlier lessons are kept and none piles on another. */
  async train(store: LabelStore, frames: readonly TeachFrame[], old: Model, backend: Backend): Promise<Candidate> {
    const { training, keptOut, unseen } = splitForCheck(frames);
    if (training.length === 0) throw new Error(CONSOLE_TEXT.teaching.causes.noMarks);
    const isKeptOut = keptOut.length > 0;
    const check = store.labelSet((isKeptOut ? keptOut : training).slice(0, MAX_CHECK_FRAMES));
    const startMs = performance.now();
    const onProgress = (share: number, loss?: number): void => {
      const secondsLeft =
        share > MIN_SHARE_FOR_ESTIMATE ? (((performance.now() - startMs) / 1000) * (1 - share)) / share : undefined;
      const losses = loss === undefined ? this.progress.losses : [...this.progress.losses, { share, loss }];
      this.progress = { ...this.progress, stage: 'training', share, secondsLeft, losses };
      this.#onProgress(this.progress);
    };
    onProgress(0);
    const { model, checks } = await runLesson(
      { training: store.labelSet(training), check, isKeptOut, old, backend },
      onProgress,
      this.signal,
    );
    const verdict = verdictOn(checks.new, checks.old, isKeptOut);
    return { model, comparison: { ...checks, verdict, frameIds: unseen.map(({ id }) => id) } };
  }
}
