import { createWriteStream, existsSync } from 'node:fs';
import { rename, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import { aboutFile } from '../contract/errors.ts';
import type { VideoChoice } from '../contract/review.ts';
import { writeBundle } from '../runs/bundle-export.ts';
import { importBundle } from '../runs/bundle-import.ts';
import { databasePath, withArchive } from '../runs/database.ts';
import { allRuns, type StoredRun } from '../runs/run-list.ts';
import { printLine, reportFault, showProgress } from './output.ts';

function runBeginning(runs: readonly StoredRun[], start: string): StoredRun {
  const found = runs.filter(({ id }) => id.startsWith(start.toLowerCase()));
  if (found.length !== 1) throw new Error(`${start}: ${found.length === 0 ? 'no' : 'more than one'} run has this id`);
  return found[0];
}

/** A folder, such as a stick, gets a file with a name of its own. No file is written over, or left in part. */
export async function exportRuns(
  target: string,
  ids: readonly string[],
  { dataDir, video }: { dataDir: string; video: VideoChoice },
): Promise<void> {
  if (!existsSync(databasePath(dataDir))) throw new Error(`${dataDir}: holds no runs`);
  await withArchive(dataDir, async (archive) => {
    const all = allRuns(archive.database);
    const runs = ids.length > 0 ? [...new Set(ids.map((start) => runBeginning(all, start)))] : all;
    const isFolder = (await stat(target).catch(() => undefined))?.isDirectory();
    const path = isFolder ? join(target, `cutline-runs-${new Date().toISOString().replaceAll(/\D/g, '')}.zip`) : target;
    await aboutFile(path, async () => {
      if (existsSync(path)) throw new Error('a file of that name is in the way');
      const output = createWriteStream(`${path}.part`, { flush: true });
      try {
        const onProgress = (done: number, total: number): void => showProgress(path, done, total);
        await Promise.all([finished(output), writeBundle(archive, runs, video, output, onProgress)]);
        await rename(output.path, path);
      } finally {
        await finished(output.destroy()).catch(() => undefined);
        await rm(output.path, { force: true });
      }
    });
    await printLine(`${path}: ${runs.length} ${runs.length === 1 ? 'run' : 'runs'}`);
  });
}

export function importRuns(paths: readonly string[], { dataDir }: { dataDir: string }): Promise<void> {
  return withArchive(dataDir, async (archive) => {
    for (const path of paths) {
      const onProgress = (done: number, total: number): void => showProgress(path, done, total);
      await aboutFile(path, () => importBundle(archive, () => path, onProgress)).then(
        ({ added, extended, known }) =>
          printLine(`${path}: ${added} added, ${extended} extended, ${known} already here`),
        reportFault,
      );
    }
  });
}
