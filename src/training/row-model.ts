// Row models: the recipe of the shipped ones, and teaching one a field.
import { CARD_FORMAT, type RowTarget } from '../contract/card.ts';
import { Random } from '../contract/random.ts';
import { weightsOf, withCard, type Model } from '../engine/model-file.ts';
import { openReader } from '../engine/session.ts';
import { inferenceGraph } from '../nets/inference-graph.ts';
import { rowObjective, rowOutputs } from '../nets/row-network.ts';
import { foldNormalisation, type Weights } from '../nets/weights.ts';
import { isRowCard } from '../readers/model-card.ts';
import type { RowCard } from '../vision/read-row.ts';
import { ROW_MIRROR, rowPlanesShape } from '../vision/row-planes.ts';
import { readTestFrame, scoreFrames } from './evaluation.ts';
import { scaled, type Recipe } from './general.ts';
import type { LabelSet } from './label-file.ts';
import { LabelsLack, readAll, shareUsed, thinned } from './label-sets.ts';
import { sealModel } from './model-export.ts';
import { readRowPhotos, type RowPhoto } from './row-photos.ts';
import {
  PHOTO_VARIETY,
  ROW_VIEW_SIZE,
  SIMULATED_VARIETY,
  rowView,
  rowlessView,
  simulatedRowPhoto,
  writeRowExample,
} from './row-views.ts';
import { summarise } from './scores.ts';
import { train } from './trainer.ts';

interface Plan {
  readonly simulatedFrames: number;
  readonly steps: number;
  readonly batch: number;
  readonly photosPerBatch: number;
  readonly peakLearningRate: number;
}

const GENERAL: Plan = { simulatedFrames: 10_000, steps: 14_000, batch: 16, photosPerBatch: 8, peakLearningRate: 6e-3 };
/** The simulated frames keep soil and headlands from being forgotten. */
const TEACHING: Plan = { simulatedFrames: 200, steps: 500, batch: 8, photosPerBatch: 6, peakLearningRate: 3e-4 };
/** The share of the whole time at which each stage of teaching starts and ends. */
export const ROW_TEACHING_STAGES = { 'Simulating rows': [0, 0.1], 'Learning rows': [0.1, 0.97] } as const;
const ROWLESS_PHOTO_SHARE = 0.07;
/** More add memory but no accuracy, so a larger set is thinned evenly. */
const MAX_FRAMES = 3000;
const MIN_CONFIDENCE = 0.7;
/** The general recipe scores itself on runs of frames that it never trains on, since neighbours look alike. */
const KEPT_OUT = { run: 5, every: 50 };

type RowFacts = Pick<RowCard, 'method' | 'target' | 'auxiliaryMask' | 'data'>;

function withLines(sets: readonly LabelSet[]): LabelSet[] {
  const bare = sets.find(({ frames }) => !frames.some(({ line }) => line));
  if (bare) throw new LabelsLack('line', [bare], 'no frame has a line along a row');
  return thinned(sets, ({ line }) => line !== undefined, MAX_FRAMES);
}

async function learnRows(
  sets: readonly LabelSet[],
  plan: Plan & { start?: Weights },
  facts: RowFacts,
  recipe: Recipe,
): Promise<Model> {
  const { target, auxiliaryMask } = facts;
  const photos: RowPhoto[] = [];
  for (const set of sets) photos.push(...(await readAll(set, (frame) => readRowPhotos(frame, target), recipe)).flat());
  if (!photos.some(({ line }) => line)) throw new LabelsLack('line', sets, `no frame shows a ${target} to learn from`);
  const random = new Random(recipe.seed);
  const length = scaled(plan.simulatedFrames, recipe);
  const simulated = Array.from({ length }, (_, index) => {
    recipe.onProgress('Simulating rows', index + 1, length);
    return simulatedRowPhoto(target, random);
  });
  const viewFor = (slot: number): RowPhoto => {
    if (slot >= plan.photosPerBatch) return rowView(random.pick(simulated), SIMULATED_VARIETY, random);
    const view = rowView(random.pick(photos), PHOTO_VARIETY, random);
    return random.chance(ROWLESS_PHOTO_SHARE) ? rowlessView(view, random) : view;
  };
  const steps = scaled(plan.steps, recipe);
  const weights = await train({
    ...recipe,
    ...plan,
    steps,
    random,
    objective: rowObjective(auxiliaryMask),
    inputShape: rowPlanesShape(ROW_VIEW_SIZE, plan.batch),
    fill: (slot, example) => writeRowExample(viewFor(slot), example),
    onStep: (step, loss) => recipe.onProgress('Learning rows', step, steps, loss),
  });
  const graph = inferenceGraph(
    'planes',
    rowPlanesShape(ROW_VIEW_SIZE, 1),
    foldNormalisation(weights),
    (layers, input) => rowOutputs(layers, input, ROW_MIRROR, auxiliaryMask),
  );
  const card: RowCard = {
    format: CARD_FORMAT,
    mode: 'row',
    input: { ...ROW_VIEW_SIZE, features: 'colour-1' },
    minConfidence: MIN_CONFIDENCE,
    seed: recipe.seed,
    scores: {},
    knownAnswer: [],
    ...facts,
  };
  return sealModel(graph, card, recipe.backend);
}

export async function trainGeneralRows(
  sets: readonly LabelSet[],
  choices: { readonly target: RowTarget; readonly auxiliaryMask: boolean },
  recipe: Recipe,
  credits: readonly string[],
): Promise<Model> {
  const { target, auxiliaryMask } = choices;
  const part = (keptOut: boolean): LabelSet[] =>
    withLines(sets).map((set) => ({
      ...set,
      frames: set.frames.filter((_, index) => index % KEPT_OUT.every >= KEPT_OUT.every - KEPT_OUT.run === keptOut),
    }));
  const data = [
    ...part(false).map((set, index) => shareUsed(sets[index], set.frames.length)),
    `${scaled(GENERAL.simulatedFrames, recipe)} views from Cutline's simulator`,
    ...credits,
  ];
  const model = await learnRows(part(false), GENERAL, { method: 'general', target, auxiliaryMask, data }, recipe);
  const reader = await openReader(model, recipe.backend);
  const scores = [];
  for (const set of part(true)) {
    const frames = await readAll(set, (labels) => readTestFrame(labels, ROW_VIEW_SIZE, target), recipe);
    scores.push(...(await scoreFrames(reader, frames)));
  }
  await reader.release();
  if (scores.length === 0) return model;
  return withCard(model, { ...model.card, scores: { 'kept-out frames of the training fields': summarise(scores) } });
}

/** The target, and whether there is a mask, are the base's. */
export async function teachRows(
  base: Model,
  sets: readonly LabelSet[],
  recipe: Recipe,
  credits: readonly string[],
): Promise<Model> {
  const { card } = base;
  if (!isRowCard(card)) throw new Error(`${base.path}: only Cutline's own row models can be taught rows`);
  const used = withLines(sets);
  const data = [
    ...used.map((set, index) => shareUsed(sets[index], set.frames.length)),
    ...credits,
    ...card.data.map((line) => `from model ${base.id}: ${line}`),
  ];
  const facts = { method: 'teach', target: card.target, auxiliaryMask: card.auxiliaryMask, data };
  return learnRows(used, { ...TEACHING, start: weightsOf(base) }, facts, recipe);
}
