// Adapts a model to one field from a few frames with weak labels.
import {
  BACKGROUND,
  CLASS_NAMES,
  HARVESTED,
  UNCUT,
  UNLABELLED,
  type LabelledPicture,
  type Plane,
  type Size,
} from '../contract/picture.ts';
import { isMarked } from '../contract/marks.ts';
import { Random } from '../contract/random.ts';
import { edgeOutput } from '../vision/edge-interpreter.ts';
import type { Network } from '../vision/network.ts';
import { weightsOf, type Model } from '../engine/model-file.ts';
import type { Weights } from '../nets/weights.ts';
import { isEdgeCard } from '../readers/model-card.ts';
import { classGrid, masksOf } from '../vision/class-grid.ts';
import { enlargeMask } from '../vision/mask.ts';
import { contrastSides } from '../vision/contrast.ts';
import type { Familiar } from '../vision/familiarity.ts';
import { shrunk } from '../vision/shrink.ts';
import { collage, patchSource, type PatchSource } from './collage.ts';
import { VIEW_SIZE, type Example } from './examples.ts';
import { familiarFrom } from './familiarity.ts';
import { takeExamples, trainEdgeNetwork, type Recipe } from './general.ts';
import type { LabelSet } from './label-file.ts';
import { LabelsLack, readAll, shareUsed, thinned } from './label-sets.ts';
import { readLabelledFrame, type TrainingFrame } from './labelled-frames.ts';
import { exportModel, openRunner } from './model-export.ts';
import { PHOTO_SIZE, photoViews, type Variety } from './photo-views.ts';
import { simulatedViews } from './simulated-views.ts';

/** More add time and memory but no accuracy, so a larger set is thinned evenly. */
const MAX_FRAMES = 300;
/** A cut-out says nothing of its scale. It is taken to be about a quarter of a frame across, as boxes are. */
const CUT_OUT_SIZE: Size = { width: 80, height: 80 };
const BATCH = 8;
const SIMULATED_EXAMPLES = 100;
/** Boxes alone would let the boundary settle anywhere between them, so the first round is mostly collages. */
const ROUNDS = [
  { name: 'the labels', examples: 600, steps: 300, collageShare: 0.7, peakLearningRate: 4e-4 },
  { name: 'the edges', examples: 1500, steps: 800, collageShare: 0.25, peakLearningRate: 4e-4 },
];
/** The share of the whole time at which each stage starts and ends. */
export const TEACHING_STAGES: Partial<Record<string, readonly [number, number]>> = {
  Simulating: [0, 0.05],
  'Varying the labels': [0.05, 0.13],
  'Learning the labels': [0.13, 0.31],
  'Varying the edges': [0.31, 0.5],
  'Learning the edges': [0.5, 0.97],
};
const VARIETY: Variety = {
  span: [0.5, 1.25],
  turnDeg: 30,
  anyTurnChance: 0.1,
  solidChance: 0.05,
  lightStrength: 0.7,
  sidesApartChance: 0.1,
};
/** The model's guess at a frame is learnt from only if it agrees with this share of the frame's labels. */
const MIN_AGREEMENT = 0.9;

/** Views of the frames, and collages. Cut-outs have no frames, and give collages alone. */
function* lessonViews(
  frames: readonly LabelledPicture[],
  sources: readonly PatchSource[],
  collageShare: number,
  random: Random,
): Generator<LabelledPicture, never> {
  const ofFrames = photoViews(frames, VARIETY, random);
  for (;;) {
    const isCollage = frames.length === 0 || random.chance(collageShare);
    yield (isCollage ? photoViews([collage(sources, random)], { ...VARIETY, solidChance: 0 }, random) : ofFrames).next()
      .value;
  }
}

/** Fills in what a frame's labels leave open with the model's own reading, which shows it the field's real edges. */
async function completed(photo: TrainingFrame, runner: Network): Promise<TrainingFrame> {
  if (!photo.classes.includes(UNLABELLED)) return photo;
  const { scores, size, texture } = edgeOutput(await runner.run(shrunk(photo, VIEW_SIZE)));
  const grid = classGrid(scores, size);
  // Comparing the sides keeps a boundary that the first round put a little aside from being learnt there for good.
  const { mask, fieldMask } = masksOf(contrastSides(grid, texture)?.grid ?? grid);
  const [crop, field] = [mask, fieldMask].map((plane: Plane) => enlargeMask(plane, photo).values);
  const count = (values: Uint8Array): number => values.reduce((total, value) => total + value, 0);
  const sole = count(crop) > count(field) / 2 ? UNCUT : HARVESTED;
  let labelled = 0;
  let agreed = 0;
  const classes = photo.classes.map((kind, pixel) => {
    const guess = !field[pixel] ? BACKGROUND : photo.noEdge ? sole : crop[pixel] ? UNCUT : HARVESTED;
    if (kind === UNLABELLED) return guess;
    labelled++;
    if (kind === guess) agreed++;
    return kind;
  });
  return agreed >= MIN_AGREEMENT * labelled ? { ...photo, classes } : photo;
}

async function teachWeights(
  start: Weights,
  photos: readonly TrainingFrame[],
  sets: readonly LabelSet[],
  recipe: Recipe,
): Promise<{ weights: Weights; familiar: Familiar }> {
  const random = new Random(recipe.seed);
  const sources = photos.map(patchSource).filter(({ patches }) => patches.some((squares) => squares.length > 0));
  for (const kind of [UNCUT, HARVESTED] as const) {
    const cause = `no label marks a patch of ${CLASS_NAMES[kind]} field at least a twentieth of the picture across`;
    if (!sources.some(({ patches }) => patches[kind].length > 0)) throw new LabelsLack(CLASS_NAMES[kind], sets, cause);
  }
  // A few simulated views keep sky, machine and pictures that are no field from being forgotten.
  const simulated = takeExamples(simulatedViews(random), SIMULATED_EXAMPLES, 'Simulating', recipe);
  let frames = photos.filter(({ width }) => width === PHOTO_SIZE.width);
  let weights = start;
  let taught: Example[] = [];
  for (const [index, round] of ROUNDS.entries()) {
    if (index > 0) {
      const runner = await openRunner(weights, recipe.backend);
      const whole: LabelledPicture[] = [];
      for (const photo of frames) whole.push(await completed(photo, runner));
      await runner.release();
      frames = whole;
    }
    const examples = takeExamples(
      lessonViews(frames, sources, round.collageShare, random),
      round.examples,
      `Varying ${round.name}`,
      recipe,
    );
    taught = examples;
    weights = await trainEdgeNetwork(
      recipe,
      { ...round, stage: `Learning ${round.name}`, start: weights, batch: BATCH, random },
      (slot) => random.pick(slot === 0 ? simulated : examples),
    );
  }
  return { weights, familiar: familiarFrom(taught.slice(0, 400)) };
}

export async function teach(
  base: Model,
  sets: readonly LabelSet[],
  recipe: Recipe,
  credits: readonly string[],
): Promise<Model> {
  const { card } = base;
  if (!isEdgeCard(card)) throw new Error(`${base.path}: only Cutline's own edge models can be taught`);
  const photos: LabelledPicture[] = [];
  const data: string[] = [];
  for (const [index, set] of thinned(sets, (labels) => isMarked(labels) || labels.wholly, MAX_FRAMES).entries()) {
    const read = await readAll(
      set,
      (labels) => readLabelledFrame(labels, labels.wholly ? CUT_OUT_SIZE : PHOTO_SIZE),
      recipe,
    );
    photos.push(...read);
    data.push(shareUsed(sets[index], read.length));
  }
  const { weights, familiar } = await teachWeights(weightsOf(base), photos, sets, recipe);
  data.push(...credits, ...card.data.map((line) => `from model ${base.id}: ${line}`));
  return exportModel(
    weights,
    { method: 'teach', seed: recipe.seed, data, scores: {}, caution: { ...card.caution, familiar } },
    recipe.backend,
  );
}
