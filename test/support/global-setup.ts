import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Everything that the tests write, the cache of back ends included, goes under one folder. */
export default function setup() {
  const root = mkdtempSync(join(tmpdir(), 'cutline-test-'));
  process.env.CUTLINE_TEST_DIR = root;
  process.env.CUTLINE_CACHE_DIR = join(root, 'cache');
  return () => rmSync(root, { recursive: true, force: true });
}
