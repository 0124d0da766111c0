// Runs come and go in many short writes. Meanwhile they are hidden, so that none is ever seen in part.
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { CONSOLE_TEXT } from '../text/console.ts';
import { inShortWrite, sql, takeLock, type Archive } from './database.ts';
import type { StoredRun } from './run-list.ts';
import { recordingFolder } from './segment-files.ts';

const ROWS_AT_A_TIME = { frames: ['frame', 10_000], seconds: ['second', 10_000], moments: ['key', 20] } as const;

async function eraseHidden({ database, dataDir }: Archive): Promise<void> {
  for (const { key, id } of sql<StoredRun>(database, "SELECT key, id FROM runs WHERE status = 'hidden'").all()) {
    await rm(recordingFolder(dataDir, id), { recursive: true, force: true });
    for (const [table, [column, rows]] of Object.entries(ROWS_AT_A_TIME)) {
      const erase = sql(
        database,
        `DELETE FROM ${table} WHERE run = @key AND ${column} IN (SELECT ${column} FROM ${table} WHERE run = @key LIMIT ${rows})`,
      );
      while ((await inShortWrite(database, () => erase.run({ key }))).changes > 0);
    }
    sql(database, 'DELETE FROM runs WHERE key = ?').run(key);
  }
}

/**
 * Runs `work` as the only import or removal in the data folder, with an empty folder there. Whatever is left hidden,
 * by this work or by one that a cut ended, is erased.
 */
export async function asOnlyMover<Result>(
  archive: Archive,
  work: (folder: string) => Promise<Result>,
): Promise<Result> {
  const lock = takeLock(archive.dataDir, 'mover');
  if (!lock) throw new Error(CONSOLE_TEXT.runs.busy);
  const folder = join(archive.dataDir, 'arriving');
  const clear = async (): Promise<void> => {
    await rm(folder, { recursive: true, force: true });
    await eraseHidden(archive);
  };
  try {
    await clear();
    await mkdir(folder);
    return await work(folder).finally(clear);
  } finally {
    lock.close();
  }
}

export async function removeRun(archive: Archive, { key, status }: StoredRun): Promise<void> {
  if (status === 'live') throw new Error(CONSOLE_TEXT.runs.stillRecording);
  await asOnlyMover(archive, () =>
    inShortWrite(archive.database, () =>
      sql(archive.database, "UPDATE runs SET status = 'hidden' WHERE key = ?").run(key),
    ),
  );
}
