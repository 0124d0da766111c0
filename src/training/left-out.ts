// Leaves each field out of training in turn: to score the recipe on fields it has never seen, and to learn from its
// mistakes there how far a line can be trusted.
import type { LabelledPicture } from '../contract/picture.ts';
import { Random } from '../contract/random.ts';
import { edgeOutput } from '../vision/edge-interpreter.ts';
import type { Network } from '../vision/network.ts';
import { readEdge, type Caution } from '../vision/read-edge.ts';
import { cautionFrom, gatherTrials, type FoldTrials, type ViewTrials } from './caution.ts';
import { scoreFrames, type Seer, type TestFrame } from './evaluation.ts';
import type { Familiar } from '../vision/familiarity.ts';
import { learnFields, scaled, type FieldExamples, type Groundwork, type Recipe } from './general.ts';
import { openRunner } from './model-export.ts';
import { SAME_FIELD, photoViews } from './photo-views.ts';
import type { FrameScore } from './scores.ts';
import { cabViews } from './simulated-views.ts';
import { noEdgeFrames } from './test-frames.ts';

/** For each field left out: views of it, of the fields trained on, and of simulated cabs. */
const VIEWS = { leftOut: 1500, trainedOn: 500, cab: 300 };

export interface FieldData {
  readonly name: string;
  readonly photos: readonly LabelledPicture[];
  readonly testFrames: readonly TestFrame[];
  readonly trainingPhotos: readonly LabelledPicture[];
  readonly examples: FieldExamples;
}

export function seerOf(runner: Network, caution: Caution): Seer {
  return { see: async (picture) => readEdge(edgeOutput(await runner.run(picture)), caution) };
}

export interface LeftOutResult {
  readonly trials: readonly FoldTrials[];
  /** Each field's photographs and no-edge cuts, judged with a caution that was not fitted to its errors either. */
  readonly scores: Record<string, FrameScore[]>;
}

export async function leaveEachOut(
  groundwork: Groundwork,
  fields: readonly FieldData[],
  recipe: Recipe,
): Promise<LeftOutResult> {
  const folds: (FoldTrials & { field: FieldData; runner: Network; familiar: Familiar })[] = [];
  for (const field of fields) {
    const others = fields.filter((other) => other !== field);
    const { weights, familiar } = await learnFields(
      groundwork,
      others.map(({ examples }) => examples),
      `Learning without ${field.name}`,
      recipe,
    );
    const runner = await openRunner(weights, recipe.backend);
    const random = new Random(recipe.seed + 3 + folds.length);
    const trialsOn = (views: Iterator<LabelledPicture, never>, count: number): Promise<ViewTrials[]> =>
      gatherTrials(runner, familiar, views, scaled(count, recipe));
    const leftOut = await trialsOn(photoViews(field.photos, SAME_FIELD, random), VIEWS.leftOut);
    const trainedOn = await trialsOn(
      photoViews(
        others.flatMap(({ trainingPhotos }) => trainingPhotos),
        SAME_FIELD,
        random,
      ),
      VIEWS.trainedOn,
    );
    folds.push({ field, runner, familiar, leftOut, trainedOn, cab: await trialsOn(cabViews(random), VIEWS.cab) });
  }
  const scores: Record<string, FrameScore[]> = {};
  for (const { field, runner, familiar } of folds) {
    const caution = cautionFrom(
      folds.filter((fold) => fold.field !== field),
      familiar,
    );
    scores[field.name] = await scoreFrames(seerOf(runner, caution), [
      ...field.testFrames,
      ...field.photos.flatMap(noEdgeFrames),
    ]);
    await runner.release();
  }
  return { trials: folds, scores };
}
