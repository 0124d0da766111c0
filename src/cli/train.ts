import { constants } from 'node:fs';
import { access, mkdir, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { writeFile } from 'atomically';
import type { BackendChoice } from '../contract/backends.ts';
import { aboutFile } from '../contract/errors.ts';
import { readModel, type Model } from '../engine/model-file.ts';
import { SHIPPED_EDGE_MODEL } from '../engine/paths.ts';
import { Perception } from '../engine/perception.ts';
import { crossValidate, trainGeneral } from '../training/general-model.ts';
import type { Recipe } from '../training/general.ts';
import { readLabelSet, type LabelSet } from '../training/label-file.ts';
import type { Scores } from '../training/scores.ts';
import { teach } from '../training/teach.ts';
import { printLine, reportFault, scoreTable, showProgress } from './output.ts';

interface TrainingOptions {
  readonly seed: number;
  readonly backend: BackendChoice;
  readonly threads: number;
  readonly effort: number;
}

const shippedModel = (): Promise<Model> => readModel(SHIPPED_EDGE_MODEL);

/** `auto` trains on whichever back end runs the shipped model best. */
async function recipeFor({ seed, backend, threads, effort }: TrainingOptions): Promise<Recipe> {
  const recipe = { seed, threads, effort: effort / 100, onProgress: showProgress };
  if (backend !== 'auto') return { ...recipe, backend };
  const perception = await Perception.start(await shippedModel(), backend);
  perception.close();
  return { ...recipe, backend: perception.backend };
}

function readLabelSets(paths: readonly string[]): Promise<LabelSet[]> {
  return Promise.all(paths.map(readLabelSet));
}

/** Found out before the training, not after it. */
async function requireWritable(path: string): Promise<void> {
  if (!/\.onnx$/i.test(path)) throw new Error('the name of a model must end in .onnx');
  if ((await stat(path).catch(() => undefined))?.isDirectory()) throw new Error('is a folder');
  await mkdir(dirname(path), { recursive: true });
  await access(dirname(path), constants.W_OK);
}

export async function train(
  paths: readonly string[],
  options: TrainingOptions & { out: string; method: 'teach' | 'general'; credit?: string; base?: string },
): Promise<void> {
  // Leaving a field or a frame out of the general recipe would change what its scores mean.
  const isStrict = options.method === 'general';
  const sets = isStrict
    ? await readLabelSets(paths)
    : (await Promise.all(paths.map((path) => readLabelSet(path).catch(reportFault)))).flatMap((set) => set ?? []);
  if (sets.length === 0) return;
  await aboutFile(options.out, () => requireWritable(options.out));
  const recipe = await recipeFor(options);
  const credits = options.credit ? [options.credit] : [];
  const model = isStrict
    ? await trainGeneral(sets, recipe, credits)
    : await teach(
        await readModel(options.base ?? SHIPPED_EDGE_MODEL),
        sets,
        { ...recipe, onBadFrame: reportFault },
        credits,
      );
  await aboutFile(options.out, () => writeFile(options.out, model.bytes));
  if (Object.keys(model.card.scores).length > 0)
    await printLine(scoreTable(model.card.scores as Record<string, Scores>));
  await printLine(`Wrote ${options.out}.`);
}

export async function crossval(paths: readonly string[], options: TrainingOptions & { json?: boolean }): Promise<void> {
  const scores = await crossValidate(await readLabelSets(paths), await recipeFor(options));
  await printLine(options.json ? JSON.stringify(scores) : scoreTable(scores));
}
