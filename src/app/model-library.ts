import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { FieldRecord } from '../contract/settings.ts';
import { SHIPPED_EDGE_MODEL } from '../engine/paths.ts';

export async function listModels(dataDir: string): Promise<string[]> {
  const names = await readdir(join(dataDir, 'models')).catch(() => []);
  return names.filter((name) => /^[^.].*\.onnx$/i.test(name)).toSorted();
}

export function modelPathFor({ model }: FieldRecord, dataDir: string): string {
  return model ? join(dataDir, 'models', model) : SHIPPED_EDGE_MODEL;
}
