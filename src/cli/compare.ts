import { basename, join } from 'node:path';
import { writeFile } from 'atomically';
import { comparisonNotes, comparisonOf, comparisonRows, type Entry } from '../compare/comparison.ts';
import { measure } from '../compare/measure.ts';
import type { MethodName } from '../compare/method-names.ts';
import { QUICK_METHODS, requireSuited, trainBy } from '../compare/methods.ts';
import { comparisonReport, exampleFrames } from '../compare/report.ts';
import { targetOf, type Target } from '../contract/card.ts';
import { aboutFile, causeOf } from '../contract/errors.ts';
import { chosenModel, wantedTarget } from '../engine/model-choice.ts';
import type { Model } from '../engine/model-file.ts';
import { canBeScored } from '../training/evaluation.ts';
import type { Recipe } from '../training/general.ts';
import { nameOf } from '../training/label-sets.ts';
import { percent, printLine, reportFault, showProgress, table, warn } from './output.ts';
import { readLabelSets, recipeFor, requireWritable, type MethodOptions } from './train.ts';

interface CompareOptions extends MethodOptions {
  readonly train?: readonly string[];
  readonly test: readonly string[];
  readonly methods?: readonly MethodName[];
  readonly models?: readonly string[];
  readonly keep?: string;
  readonly report?: string;
  readonly json?: boolean;
}

/** Unless the options say, it is that of the first ready model. */
async function targetFor({ mode, target, models }: CompareOptions): Promise<Target> {
  if (!models) return wantedTarget({ mode, target });
  return targetOf((await chosenModel({ mode, target, model: models[0] })).card);
}

/** Every method reads the same frames, and one complaint about each is enough. */
function reportingOnce(): (error: unknown) => void {
  const reported = new Set<string>();
  return (error) => {
    if (!reported.has(causeOf(error))) reportFault(error);
    reported.add(causeOf(error));
  };
}

export async function compare(options: CompareOptions): Promise<void> {
  const { train = [], models = [], keep, report } = options;
  if (train.length === 0 && (options.methods || models.length === 0))
    throw new Error('give --train to train methods, or --models to score ready ones');
  const target = await targetFor(options);
  const methods = options.methods ?? (train.length > 0 ? QUICK_METHODS[target] : []);
  for (const method of methods) requireSuited(method, target);
  const [sets, testSets] = [await readLabelSets(train), await readLabelSets(options.test)];
  const frames = testSets.flatMap((set) => set.frames.filter(canBeScored));
  if (frames.length === 0)
    throw new Error(`${options.test.join(', ')}: no frame has a mask or a line to score against`);
  const trainedOn = new Set(sets.flatMap((set) => set.frames.map(({ image }) => image)));
  const shared = frames.filter(({ image }) => trainedOn.has(image)).length;
  if (shared > 0) warn(`${shared} of the test frames are also trained on, which flatters every method`);
  const keptPath = (method: MethodName): string | undefined => keep && join(keep, `${method}.onnx`);
  for (const path of methods.flatMap((method) => keptPath(method) ?? [])) await requireWritable(path, '.onnx');
  if (report) await requireWritable(report, '.html');

  const recipe = { ...(await recipeFor(options)), onBadFrame: reportingOnce() };
  const entries: Entry[] = [];
  const enter = async (name: string, obtain: (own: Recipe) => Promise<Model>): Promise<void> => {
    const own: Recipe = { ...recipe, onProgress: (stage, done, all) => showProgress(`${name}: ${stage}`, done, all) };
    try {
      const model = await obtain(own);
      const measured = await measure(model, frames, exampleFrames(frames), own);
      if (measured.frames.length > 0) entries.push({ name, card: model.card, ...measured });
    } catch (error) {
      reportFault(new Error(`${name}: ${causeOf(error)}`));
    }
  };
  const shortName = (path: string): string => basename(path).replace(/\.onnx$/i, '');
  const names = [...methods, ...models.map(shortName)];
  for (const model of models) {
    const isUnique = names.filter((name) => name === shortName(model)).length === 1;
    const choice = target === 'edge' ? { mode: target } : { target };
    await enter(isUnique ? shortName(model) : model, () => chosenModel({ ...choice, model }));
  }
  for (const method of methods) {
    await enter(method, async (own) => {
      const model = await trainBy(method, { ...options, target, sets, recipe: own, credits: [] }, true);
      const path = keptPath(method);
      if (path) await aboutFile(path, () => writeFile(path, model.bytes));
      return model;
    });
  }
  if (entries.length === 0) return;

  const comparison = comparisonOf(entries, { target, backend: recipe.backend, threads: recipe.threads });
  const rows = comparisonRows(comparison, percent);
  await printLine(options.json ? JSON.stringify(comparison) : [table(rows), ...comparisonNotes(comparison)].join('\n'));
  if (!report) return;
  const page = await comparisonReport(comparison, rows, entries, testSets.map(nameOf));
  await aboutFile(report, () => writeFile(report, page));
}
