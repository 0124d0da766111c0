// From label files, one for each field, to a calibrated general model and the scores on its card.
import type { Model } from '../engine/model-file.ts';
import { cautionFrom } from './caution.ts';
import { readTestFrame, scoreFrames } from './evaluation.ts';
import { VIEW_SIZE } from './examples.ts';
import { fieldExamples, layGroundwork, learnFields, type Groundwork, type Recipe } from './general.ts';
import type { LabelSet } from './label-file.ts';
import { nameOf, readAll } from './label-sets.ts';
import { readLabelledFrame } from './labelled-frames.ts';
import { leaveEachOut, seerOf, type FieldData, type LeftOutResult } from './left-out.ts';
import { exportModel, openRunner } from './model-export.ts';
import { PHOTO_SIZE } from './photo-views.ts';
import { summarise, type Scores } from './scores.ts';

/** Two to calibrate on while the third is scored. */
const MIN_FIELDS = 3;

/** Every fifth frame of each field is never trained on, so that the model can be scored on it. */
export function isKeptOut(_frame: unknown, index: number): boolean {
  return index % 5 === 2;
}

async function readField(set: LabelSet, recipe: Recipe): Promise<FieldData> {
  const photos = await readAll(set, (labels) => readLabelledFrame(labels, PHOTO_SIZE), recipe);
  const testFrames = await readAll(set, (labels) => readTestFrame(labels, VIEW_SIZE), recipe);
  const trainingPhotos = photos.filter((photo, index) => !isKeptOut(photo, index));
  return { name: nameOf(set), photos, trainingPhotos, testFrames, examples: fieldExamples(trainingPhotos, recipe) };
}

async function study(
  sets: readonly LabelSet[],
  recipe: Recipe,
): Promise<{ fields: FieldData[]; groundwork: Groundwork; leftOut: LeftOutResult }> {
  if (new Set(sets.map(nameOf)).size < Math.max(MIN_FIELDS, sets.length)) {
    throw new Error(`the general recipe needs ${MIN_FIELDS} or more differently named label files, one for each field`);
  }
  const bare = sets.find(({ frames }) => !frames.some(({ mask }) => mask));
  if (bare) throw new Error(`${bare.path}: the general recipe needs masks`);
  const fields: FieldData[] = [];
  for (const set of sets) fields.push(await readField(set, recipe));
  const groundwork = await layGroundwork(recipe);
  return { fields, groundwork, leftOut: await leaveEachOut(groundwork, fields, recipe) };
}

function leftOutScores({ scores }: LeftOutResult): Record<string, Scores> {
  const rows = Object.entries(scores).map(([name, frames]) => [`left out: ${name}`, summarise(frames)] as const);
  return { ...Object.fromEntries(rows), 'left out: all': summarise(Object.values(scores).flat()) };
}

export async function crossValidate(sets: readonly LabelSet[], recipe: Recipe): Promise<Record<string, Scores>> {
  return leftOutScores((await study(sets, recipe)).leftOut);
}

export async function trainGeneral(
  sets: readonly LabelSet[],
  recipe: Recipe,
  credits: readonly string[],
): Promise<Model> {
  const { fields, groundwork, leftOut } = await study(sets, recipe);
  const { weights, familiar } = await learnFields(
    groundwork,
    fields.map(({ examples }) => examples),
    'Learning every field',
    recipe,
  );
  const caution = cautionFrom(leftOut.trials, familiar);
  const runner = await openRunner(weights, recipe.backend);
  const keptOut = await scoreFrames(
    seerOf(runner, caution),
    fields.flatMap(({ testFrames }) => testFrames.filter(isKeptOut)),
  );
  await runner.release();
  const data = [
    ...sets.map((set) => `${nameOf(set)}: ${set.frames.length} frames, of which every fifth was kept out`),
    `${groundwork.examples.length} views from Cutline's simulator`,
    ...credits,
  ];
  const scores = { 'kept-out frames of the training fields': summarise(keptOut), ...leftOutScores(leftOut) };
  return exportModel(weights, { method: 'general', seed: recipe.seed, data, scores, caution }, recipe.backend);
}
