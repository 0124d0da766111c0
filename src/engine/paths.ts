import { createRequire } from 'node:module';
import { join } from 'node:path';
import envPaths from 'env-paths';

const PACKAGE_DIR = join(import.meta.dirname, '..', '..');
const USER_DIRS = envPaths('cutline', { suffix: '' });

export const { version: VERSION } = createRequire(import.meta.url)('../../package.json') as { version: string };
export const SHIPPED_EDGE_MODEL = join(PACKAGE_DIR, 'models', 'edge.onnx');
export const SHIPPED_ROW_MODELS = {
  row: join(PACKAGE_DIR, 'models', 'row.onnx'),
  lane: join(PACKAGE_DIR, 'models', 'lane.onnx'),
};
export const DEFAULT_DATA_DIR = USER_DIRS.data;
export const CACHE_DIR = process.env.CUTLINE_CACHE_DIR ?? USER_DIRS.cache;

/** A file that the build makes, such as a helper's program. */
export function builtPath(...names: string[]): string {
  return join(PACKAGE_DIR, 'dist', ...names);
}
