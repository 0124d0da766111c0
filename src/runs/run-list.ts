import { existsSync } from 'node:fs';
import { databasePath, openDatabase } from './database.ts';

export interface RunSummary {
  readonly id: string;
  readonly startedAt: string;
  readonly source: string;
  readonly simulated: boolean;
  readonly modelId: string;
  readonly machine: string | null;
  readonly operator: string | null;
  readonly field: string;
  readonly crop: string;
  readonly durationMs: number;
  readonly frames: number;
  readonly droppedFrames: number;
  readonly flags: number;
}

/** In the order that they were logged, whatever the clock said. */
export function listRuns(dataDir: string): RunSummary[] {
  if (!existsSync(databasePath(dataDir))) return [];
  const database = openDatabase(dataDir);
  try {
    const rows = database
      .prepare<[], Omit<RunSummary, 'simulated'> & { simulated: number }>(
        `SELECT id, started_at AS startedAt, source, simulated, model_id AS modelId, machine, operator, field, crop,
                round(duration_ms) AS durationMs, frames, dropped_frames AS droppedFrames,
                (SELECT count(*) FROM events WHERE run = key AND kind = 'flag') AS flags
         FROM runs ORDER BY key`,
      )
      .all();
    return rows.map((row) => ({ ...row, simulated: row.simulated === 1 }));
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
       WHERE kind = ? AND field = ? AND simulated = ? ORDER BY moments.key DESC`,
    );
    for (const kind of ['flagged', 'doubtful', 'ordinary']) yield* ofKind.iterate(kind, field, Number(simulated));
  } finally {
    database.close();
  }
}
