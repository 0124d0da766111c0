// The care of the data folder that falls to whoever holds the recorder's lock: mending, the quota, a damaged log.
import { existsSync, mkdtempSync, renameSync } from 'node:fs';
import { readdir, rm, stat, statfs, truncate } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { PICTURE_START } from '../capture/film.ts';
import { databasePath, sql, type Archive, type RunDatabase } from './database.ts';
import { FLAG_REACH_MS } from './run-log.ts';
import { readIfThere, recordingFolder, segmentPaths } from './segment-files.ts';

/** Video stops short of a full disk, which leaves room for days of results, and for settings and labels. */
export const DISK_RESERVE_BYTES = 500_000_000;
/** Each second. A lowered quota is met over a minute or two, and the disk stays free for the run. */
const MAX_DROPS_AT_A_TIME = 100;
/** The last, and the one before it, which may still have been finishing. */
const SEGMENTS_OPEN_AT_A_CUT = 2;

export async function spareBytes(dataDir: string): Promise<number> {
  const { bavail, bsize } = await statfs(dataDir);
  return bavail * bsize - DISK_RESERVE_BYTES;
}

export function usedBytes(database: RunDatabase): number {
  return sql<number>(database, 'SELECT bytes FROM storage').pluck().get() ?? 0;
}

export function liveRunIds(database: RunDatabase): string[] {
  return sql<string>(database, "SELECT id FROM runs WHERE status = 'live'").pluck().all();
}

/** For a run whose recorder died: drops the picture that may be torn, and the files that the log never heard of. */
export async function mend({ database, dataDir }: Archive, runId: string): Promise<void> {
  const folder = recordingFolder(dataDir, runId);
  const last = sql<{ key: number; firstFrame: number }>(
    database,
    `SELECT key, first_frame AS firstFrame FROM segments WHERE run = (SELECT key FROM runs WHERE id = ?)
     ORDER BY first_frame DESC LIMIT ${SEGMENTS_OPEN_AT_A_CUT}`,
  ).all(runId);
  for (const name of await readdir(folder).catch(() => []))
    if (Number.parseInt(name, 10) > (last.at(0)?.firstFrame ?? -1)) await rm(join(folder, name), { force: true });
  for (const { key, firstFrame } of last) {
    const { video, masks } = segmentPaths(folder, firstFrame);
    const videoBytes = (await readIfThere(video)).lastIndexOf(PICTURE_START);
    if (videoBytes >= 0) await truncate(video, videoBytes);
    const { size } = await stat(masks).catch(() => ({ size: 0 }));
    sql(database, 'UPDATE segments SET bytes = ? WHERE key = ?').run(Math.max(0, videoBytes) + size, key);
  }
  sql(database, "UPDATE runs SET status = 'cut', figures = NULL WHERE id = ?").run(runId);
}

/** Simulated video goes first, then unflagged, then flagged, each in the order stored. True if any went. */
export async function keepQuota({ database, dataDir }: Archive, quotaBytes: number): Promise<boolean> {
  let excessBytes = usedBytes(database) - quotaBytes;
  if (excessBytes <= 0) return false;
  // The last seconds of a live run stay, as the operator may yet flag them.
  const oldest = sql<{ key: number; id: string; firstFrame: number; bytes: number }>(
    database,
    `SELECT segments.key, id, first_frame AS firstFrame, bytes FROM segments CROSS JOIN runs ON runs.key = run
     WHERE status != 'live' OR end_ms < duration_ms - ${FLAG_REACH_MS}
     ORDER BY segments.simulated DESC, flagged, segments.key LIMIT ${MAX_DROPS_AT_A_TIME}`,
  ).all();
  const dropped = oldest.filter(({ bytes }) => (excessBytes -= bytes) + bytes > 0);
  for (const { id, firstFrame } of dropped)
    for (const path of Object.values(segmentPaths(recordingFolder(dataDir, id), firstFrame)))
      await rm(path, { force: true });
  const forget = database.transaction(() => {
    for (const { key, id } of dropped) {
      sql(database, 'DELETE FROM segments WHERE key = ?').run(key);
      sql(database, 'UPDATE runs SET video_dropped = 1 WHERE id = ?').run(id);
    }
  });
  if (dropped.length > 0) forget.immediate();
  return dropped.length > 0;
}

/** Moves a damaged log, with its recordings, into a new folder, and gives that folder's name. */
export function setAside(dataDir: string): string {
  const folder = mkdtempSync(join(dataDir, 'damaged-runs-'));
  const log = databasePath(dataDir);
  for (const path of [recordingFolder(dataDir, ''), `${log}-wal`, `${log}-shm`, log])
    if (existsSync(path)) renameSync(path, join(folder, basename(path)));
  return basename(folder);
}
