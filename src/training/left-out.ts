// Leaves each field out of training in turn: to score the recipe on fields it has never seen, and to learn from its
// mistakes there how far a line can be trusted.
import { quantile } from '../contract/numbers.ts';
import type { LabelledPicture } from '../contract/picture.ts';
import { Random } from '../contract/random.ts';
import type { EdgeNetworkRunner } from '../engine/edge-reader.ts';
import type { Weights } from '../nets/weights.ts';
import { confidenceOf } from '../vision/evidence.ts';
import { judge, readOutput, vetoOf, type Caution } from '../vision/read-edge.ts';
import { fitCalibration, type Trial } from './calibration.ts';
import { scoreFrames, type Seer, type TestFrame } from './evaluation.ts';
import type { Example } from './examples.ts';
import { learnFields, scaled, type Groundwork, type Recipe } from './general.ts';
import { openRunner } from './model-export.ts';
import { SAME_FIELD, photoViews } from './photo-views.ts';
import { isMisleading, type FrameScore } from './scores.ts';
import { simulatedViews } from './simulated-views.ts';
import { noEdgeFrames } from './test-frames.ts';
import { trueLine } from './truth.ts';

const VIEWS_PER_FIELD = 1500;
const SIMULATED_VIEWS_PER_FIELD = 200;
/** Of the lines given in left-out fields, at most this share may be wrong: well inside the 5 % promised for any field. */
const MAX_WRONG_SHARE = 0.025;
const MIN_CONFIDENCE_RANGE = [0.8, 0.99];
/** Three times as far from the training pictures as is usual, in squared distance. */
export const MAX_STRANGENESS = 3;

export interface FieldData {
  readonly name: string;
  readonly photos: readonly LabelledPicture[];
  readonly testFrames: readonly TestFrame[];
  readonly examples: Example[];
}

export function seerOf(runner: EdgeNetworkRunner, caution: Caution): Seer {
  return { see: async (picture) => judge(picture, readOutput(await runner.run(picture)), caution) };
}

export async function gatherTrials(
  runner: EdgeNetworkRunner,
  views: Iterator<LabelledPicture, never>,
  count: number,
): Promise<Trial[]> {
  const trials: Trial[] = [];
  for (let made = 0; made < count; made++) {
    const view = views.next().value;
    const truth = trueLine(view);
    if (truth === undefined) continue;
    const reading = readOutput(await runner.run(view));
    if (!reading.candidate || vetoOf(view, reading, MAX_STRANGENESS)) continue;
    const { evidence, boundary } = reading.candidate;
    trials.push({
      evidence,
      right: truth !== null && !isMisleading({ ...boundary.fit, cropSide: boundary.cropSide }, truth),
    });
  }
  return trials;
}

interface FoldTrials {
  readonly real: readonly Trial[];
  readonly simulated: readonly Trial[];
}

/** Simulated views teach the calibration what a cab sees; only real ones set the bar. */
export function cautionFrom(folds: readonly FoldTrials[]): Caution {
  const real = folds.flatMap((fold) => fold.real);
  const calibration = fitCalibration([...real, ...folds.flatMap((fold) => fold.simulated)]);
  const ranked = real
    .map(({ evidence, right }) => ({ confidence: confidenceOf(evidence, calibration), right }))
    .toSorted((first, second) => second.confidence - first.confidence);
  let wrong = 0;
  let bar = 1;
  for (const [index, { confidence, right }] of ranked.entries()) {
    if (!right) wrong++;
    if (wrong <= MAX_WRONG_SHARE * (index + 1)) bar = confidence;
  }
  return { calibration, minConfidence: quantile([bar, ...MIN_CONFIDENCE_RANGE], 0.5), maxStrangeness: MAX_STRANGENESS };
}

export interface LeftOutResult {
  /** From every field, for a model trained on them all. */
  readonly caution: Caution;
  /** Each field's photographs and no-edge cuts, judged with a caution that did not learn from that field either. */
  readonly scores: Record<string, FrameScore[]>;
}

export async function leaveEachOut(
  groundwork: Groundwork,
  fields: readonly FieldData[],
  recipe: Recipe,
): Promise<LeftOutResult> {
  const folds: (FoldTrials & { field: FieldData; runner: EdgeNetworkRunner })[] = [];
  for (const field of fields) {
    const others = fields.filter((other) => other !== field).map(({ examples }) => examples);
    const weights: Weights = await learnFields(groundwork, others, `Learning without ${field.name}`, recipe);
    const runner = await openRunner(weights, recipe.backend);
    const random = new Random(recipe.seed + 3 + folds.length);
    const real = await gatherTrials(
      runner,
      photoViews(field.photos, SAME_FIELD, random),
      scaled(VIEWS_PER_FIELD, recipe),
    );
    const simulated = await gatherTrials(runner, simulatedViews(random), scaled(SIMULATED_VIEWS_PER_FIELD, recipe));
    folds.push({ field, runner, real, simulated });
  }
  const scores: Record<string, FrameScore[]> = {};
  for (const { field, runner } of folds) {
    const caution = cautionFrom(folds.filter((fold) => fold.field !== field));
    scores[field.name] = await scoreFrames(seerOf(runner, caution), [
      ...field.testFrames,
      ...field.photos.flatMap(noEdgeFrames),
    ]);
    await runner.release();
  }
  return { caution: cautionFrom(folds), scores };
}
