import { constants } from 'node:fs';
import { access, mkdir, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { writeFile } from 'atomically';
import type { MethodName } from '../compare/method-names.ts';
import { requireSuited, trainBy, type MethodJob } from '../compare/methods.ts';
import type { BackendChoice } from '../contract/backends.ts';
import { aboutFile } from '../contract/errors.ts';
import { wantedTarget, type ModeChoice } from '../engine/model-choice.ts';
import { readModel, type Model } from '../engine/model-file.ts';
import { SHIPPED_EDGE_MODEL } from '../engine/paths.ts';
import { Perception } from '../engine/perception.ts';
import { crossValidate } from '../training/general-model.ts';
import type { Recipe } from '../training/general.ts';
import { readLabelSet, type LabelSet } from '../training/label-file.ts';
import type { Scores } from '../training/scores.ts';
import { printLine, reportFault, scoreTable, showProgress } from './output.ts';

interface TrainingOptions extends ModeChoice {
  readonly seed: number;
  readonly backend: BackendChoice;
  readonly threads: number;
  readonly effort: number;
}

export type MethodOptions = TrainingOptions & Pick<MethodJob, 'base' | 'auxiliaryMask' | 'trunk' | 'fineTune'>;

const shippedModel = (): Promise<Model> => readModel(SHIPPED_EDGE_MODEL);

/** `auto` trains on whichever back end runs the shipped model best. */
export async function recipeFor({ seed, backend, threads, effort }: TrainingOptions): Promise<Recipe> {
  const recipe = { seed, threads, effort: effort / 100, onProgress: showProgress };
  if (backend !== 'auto') return { ...recipe, backend };
  const perception = await Perception.start(await shippedModel(), backend);
  perception.close();
  return { ...recipe, backend: perception.backend };
}

export function readLabelSets(paths: readonly string[]): Promise<LabelSet[]> {
  return Promise.all(paths.map(readLabelSet));
}

/** Found out before the training, not after it. */
export function requireWritable(path: string, extension: '.onnx' | '.html'): Promise<void> {
  return aboutFile(path, async () => {
    if (!path.toLowerCase().endsWith(extension))
      throw new Error(`the name of a ${extension === '.onnx' ? 'model' : 'report'} must end in ${extension}`);
    if ((await stat(path).catch(() => undefined))?.isDirectory()) throw new Error('is a folder');
    await mkdir(dirname(path), { recursive: true });
    await access(dirname(path), constants.W_OK);
  });
}

export async function train(
  paths: readonly string[],
  options: MethodOptions & { out: string; method: MethodName; credit?: string; timed?: boolean },
): Promise<void> {
  const { method, out } = options;
  const target = wantedTarget(options);
  requireSuited(method, target);
  // Leaving a field out of the general recipe would change what its scores mean.
  const sets =
    method === 'general'
      ? await readLabelSets(paths)
      : (await Promise.all(paths.map((path) => readLabelSet(path).catch(reportFault)))).flatMap((set) => set ?? []);
  if (sets.length === 0) return;
  await requireWritable(out, '.onnx');
  const recipe = { ...(await recipeFor(options)), onBadFrame: reportFault };
  const credits = options.credit ? [options.credit] : [];
  const { bytes, card } = await trainBy(method, { ...options, target, sets, recipe, credits }, options.timed);
  await aboutFile(out, () => writeFile(out, bytes));
  if (Object.keys(card.scores).length > 0) await printLine(scoreTable(card.scores as Record<string, Scores>));
  if ('underTrained' in card && card.underTrained)
    await printLine('It is under-trained: more --effort, or --fine-tune for a pretrained trunk, may improve it.');
  await printLine(`Wrote ${out}.`);
}

export async function crossval(paths: readonly string[], options: TrainingOptions & { json?: boolean }): Promise<void> {
  if (wantedTarget(options) !== 'edge') throw new Error('crossval is for --mode edge');
  const scores = await crossValidate(await readLabelSets(paths), await recipeFor(options));
  await printLine(options.json ? JSON.stringify(scores) : scoreTable(scores));
}
