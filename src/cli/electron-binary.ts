import { existsSync, readFileSync } from 'node:fs';
import { findPackageJSON } from 'node:module';
import { dirname, join } from 'node:path';

/** Looked up as the `electron` package does it, since importing that package starts a download. */
export function electronBinary(): string | undefined {
  try {
    const folder = dirname(findPackageJSON('electron', import.meta.url) ?? '');
    const path = join(folder, 'dist', readFileSync(join(folder, 'path.txt'), 'utf8'));
    return existsSync(path) ? path : undefined;
  } catch {
    return undefined;
  }
}
