// Every way to train a model, Cutline's own and the published ones, for `train` and `compare` alike.
import { ROW_TARGETS, TARGETS, type RowTarget, type Target } from '../contract/card.ts';
import { rounded } from '../contract/numbers.ts';
import { chosenModel } from '../engine/model-choice.ts';
import { withCard, type Model } from '../engine/model-file.ts';
import { trainClassifier } from '../published/training/classifiers.ts';
import { trainDeeplabLine, type DeeplabVariant } from '../published/training/deeplab-line.ts';
import { trainFcn8s } from '../published/training/fcn8s.ts';
import type { PublishedJob } from '../published/training/frames.ts';
import { trainMultiRoi } from '../published/training/multi-roi.ts';
import { trainGeneral } from '../training/general-model.ts';
import { teachRows, trainGeneralRows } from '../training/row-model.ts';
import { teach } from '../training/teach.ts';
import type { MethodName } from './method-names.ts';

export interface MethodJob extends PublishedJob {
  readonly target: Target;
  /** The model to teach, in place of the shipped one. */
  readonly base?: string;
  /** For the general recipe of row mode. */
  readonly auxiliaryMask?: boolean;
}

interface Method {
  readonly targets: readonly Target[];
  train(job: MethodJob): Promise<Model>;
}

const deeplabLine = (sidePx: DeeplabVariant['sidePx'], decoder: boolean): Method => ({
  targets: ROW_TARGETS,
  train: (job) => trainDeeplabLine({ sidePx, decoder }, job.target as RowTarget, job),
});

const METHODS: Record<MethodName, Method> = {
  teach: {
    targets: TARGETS,
    train: async ({ target, base, sets, recipe, credits }) =>
      target === 'edge'
        ? teach(await chosenModel({ mode: 'edge', model: base }), sets, recipe, credits)
        : teachRows(await chosenModel({ target, model: base }), sets, recipe, credits),
  },
  general: {
    targets: TARGETS,
    train({ target, auxiliaryMask = true, sets, recipe, credits }) {
      // Leaving a frame out would change what the recipe's scores mean.
      const strict = { ...recipe, onBadFrame: undefined };
      return target === 'edge'
        ? trainGeneral(sets, strict, credits)
        : trainGeneralRows(sets, { target, auxiliaryMask }, strict, credits);
    },
  },
  wscas: { targets: ['edge'], train: (job) => trainClassifier('wscas', job) },
  ipc: { targets: ['edge'], train: (job) => trainClassifier('ipc', job) },
  fcn8s: { targets: ['edge'], train: trainFcn8s },
  'deeplab-line': deeplabLine(256, true),
  'deeplab-line-128': deeplabLine(128, true),
  'deeplab-line-512': deeplabLine(512, true),
  'deeplab-line-no-decoder': deeplabLine(256, false),
  'deeplab-line-128-no-decoder': deeplabLine(128, false),
  'deeplab-line-512-no-decoder': deeplabLine(512, false),
  'multi-roi': { targets: ['lane'], train: trainMultiRoi },
};

/** Those that train in a few minutes each. */
export const QUICK_METHODS: Record<Target, readonly MethodName[]> = {
  edge: ['teach', 'wscas', 'ipc'],
  row: ['teach', 'deeplab-line-128-no-decoder'],
  lane: ['teach', 'deeplab-line-128-no-decoder', 'multi-roi'],
};

export function requireSuited(name: MethodName, target: Target): void {
  const { targets } = METHODS[name];
  if (targets.includes(target)) return;
  const choice = targets.length > 1 ? '--mode row' : targets[0] === 'edge' ? '--mode edge' : `--target ${targets[0]}`;
  throw new Error(`the method ${name} needs ${choice}`);
}

/** With `timed`, the card holds the time taken, reading the frames included. */
export async function trainBy(name: MethodName, job: MethodJob, timed = false): Promise<Model> {
  const startMs = performance.now();
  const model = await METHODS[name].train(job);
  const trainingSeconds = rounded((performance.now() - startMs) / 1000, 1);
  return timed ? withCard(model, { ...model.card, trainingSeconds }) : model;
}
