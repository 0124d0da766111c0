import { existsSync } from 'node:fs';
import type { RunSummary } from '../contract/review.ts';
import { CONSOLE_TEXT } from '../text/console.ts';
import { databasePath, openDatabase, sql, type RunDatabase } from './database.ts';

/** `key` is the run's number in this log alone; `id` is the same on every machine. */
export interface StoredRun extends RunSummary {
  readonly key: number;
}

const RUNS = `SELECT key, id, started_at AS startedAt, source, simulated, model_id AS modelId, target, status, machine,
                     operator, field, crop, ceil(duration_ms) AS durationMs, frames, dropped_frames AS droppedFrames,
                     video_dropped AS videoDropped
              FROM runs WHERE status != 'hidden'`;

const withBooleans = (row: StoredRun): StoredRun => ({
  ...row,
  simulated: Boolean(row.simulated),
  videoDropped: Boolean(row.videoDropped),
});

/** In the order that they were logged, whatever the clock said. */
export function allRuns(database: RunDatabase): StoredRun[] {
  return sql<StoredRun>(database, `${RUNS} ORDER BY key`).all().map(withBooleans);
}

export function findRun(database: RunDatabase, id: string): StoredRun | undefined {
  return sql<StoredRun>(database, `${RUNS} AND id = ?`).all(id).map(withBooleans).at(0);
}

export function runById(database: RunDatabase, id: string): StoredRun {
  const run = findRun(database, id);
  if (!run) throw new Error(CONSOLE_TEXT.runs.noSuchRun(id));
  return run;
}

export function listRuns(dataDir: string): (RunSummary & { flags: number })[] {
  if (!existsSync(databasePath(dataDir))) return [];
  const database = openDatabase(dataDir);
  try {
    const flags = sql<number>(database, "SELECT count(*) FROM events WHERE run = ? AND kind = 'flag'").pluck();
    return allRuns(database).map(({ key, ...run }) => ({ ...run, flags: flags.get(key) ?? 0 }));
  } finally {
    database.close();
  }
}

export interface Moment {
  /** Since 1970. */
  readonly timeMs: number;
  readonly kind: 'flagged' | 'doubtful' | 'ordinary';
  readonly jpeg: Uint8Array;
}

/** The pictures kept from a field's runs: flagged ones, then doubtful ones, then the rest, each newest first. */
export function* momentsOf(dataDir: string, field: string, simulated: boolean): Generator<Moment> {
  const database = openDatabase(dataDir);
  try {
    const ofKind = database.prepare<[string, string, number], Moment>(
      `SELECT 1000 * unixepoch(started_at, 'subsec') + time_ms AS timeMs, kind, jpeg FROM moments JOIN runs ON runs.key = run
       WHERE kind = ? AND field = ? AND simulated = ? AND status != 'hidden' ORDER BY moments.key DESC`,
    );
    for (const kind of ['flagged', 'doubtful', 'ordinary']) yield* ofKind.iterate(kind, field, Number(simulated));
  } finally {
    database.close();
  }
}
