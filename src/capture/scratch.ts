import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Gives `work` an empty folder, which is gone afterwards. */
export async function inScratchDir<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), 'cutline-'));
  return work(folder).finally(() => rm(folder, { recursive: true, force: true }));
}
