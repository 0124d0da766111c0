// The models in the data folder. Each is one file, which can be copied to another machine.
import { readdir } from 'node:fs/promises';
import { join, parse } from 'node:path';
import { writeFile } from 'atomically';
import { rowTargetOf, targetOf, type Target } from '../contract/card.ts';
import { aboutFile } from '../contract/errors.ts';
import type { FieldRecord } from '../contract/settings.ts';
import { shippedModelPath } from '../engine/model-choice.ts';
import { readModel, type Model } from '../engine/model-file.ts';
import { CONSOLE_TEXT } from '../text/console.ts';

export async function listModels(dataDir: string): Promise<string[]> {
  const names = await readdir(join(dataDir, 'models')).catch(() => []);
  return names.filter((name) => /^[^.].*\.onnx$/i.test(name)).toSorted();
}

/** Without a name, the model shipped for the target. */
export function modelPathFor(name: string | undefined, dataDir: string, target: Target = 'edge'): string {
  return name ? join(dataDir, 'models', name) : shippedModelPath(target);
}

/** A field that takes a model from the library follows what that model does. */
export async function withModelsTarget(field: FieldRecord, dataDir: string): Promise<FieldRecord> {
  if (!field.model) return field;
  const target = targetOf((await readModel(modelPathFor(field.model, dataDir))).card);
  return { ...field, target: rowTargetOf(target) };
}

export function cautionFor({ card }: Model): string | undefined {
  const isPublished = card.input.features === 'published-1';
  return isPublished ? CONSOLE_TEXT.warnings.publishedModel(card.method) : undefined;
}

/** Gives its name in the library. No model is ever written over, and one that is there already is not added again. */
export async function addModel(model: Model, wantedName: string, dataDir: string): Promise<string> {
  const names = await listModels(dataDir);
  for (const name of names)
    if ((await readModel(modelPathFor(name, dataDir)).catch(() => undefined))?.id === model.id) return name;
  const stem =
    parse(wantedName)
      .name.replaceAll(/[^\p{L}\p{N}_-]+/gu, ' ')
      .trim()
      .slice(0, 60) || 'Model';
  const taken = new Set(names.map((name) => name.toLowerCase()));
  let name = `${stem}.onnx`;
  for (let count = 2; taken.has(name.toLowerCase()); count++) name = `${stem} ${count}.onnx`;
  const path = modelPathFor(name, dataDir);
  await aboutFile(path, () => writeFile(path, model.bytes));
  return name;
}
