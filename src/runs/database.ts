import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { fileError } from '../contract/errors.ts';

/** A released migration is never edited: a change is a new entry. `user_version` counts those applied. */
export const MIGRATIONS = [
  `CREATE TABLE runs (
     key INTEGER PRIMARY KEY,
     id TEXT NOT NULL UNIQUE,
     started_at TEXT NOT NULL,
     source TEXT NOT NULL,
     simulated INTEGER NOT NULL,
     model_id TEXT NOT NULL,
     machine TEXT,
     operator TEXT,
     field TEXT NOT NULL,
     crop TEXT NOT NULL,
     duration_ms REAL NOT NULL DEFAULT 0,
     frames INTEGER NOT NULL DEFAULT 0,
     dropped_frames INTEGER NOT NULL DEFAULT 0
   ) STRICT;
   CREATE TABLE frames (
     run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
     frame INTEGER NOT NULL,
     time_ms REAL NOT NULL,
     state TEXT NOT NULL,
     confidence REAL NOT NULL,
     reason TEXT,
     x0 REAL,
     x1 REAL,
     crop_side TEXT,
     lights INTEGER,
     offset_m REAL,
     heading_rad REAL,
     steer_m REAL,
     backend TEXT NOT NULL,
     inference_ms REAL NOT NULL,
     PRIMARY KEY (run, frame)
   ) STRICT, WITHOUT ROWID;
   CREATE TABLE events (
     run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
     time_ms REAL NOT NULL,
     kind TEXT NOT NULL,
     detail TEXT NOT NULL
   ) STRICT;
   CREATE INDEX events_by_run ON events (run, time_ms);`,
  `CREATE TABLE moments (
     key INTEGER PRIMARY KEY,
     run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
     time_ms REAL NOT NULL,
     kind TEXT NOT NULL,
     confidence REAL NOT NULL,
     jpeg BLOB NOT NULL
   ) STRICT;
   CREATE INDEX moments_by_kind ON moments (kind, key);`,
  `ALTER TABLE runs ADD COLUMN target TEXT NOT NULL DEFAULT 'edge';
   ALTER TABLE runs ADD COLUMN status TEXT NOT NULL DEFAULT 'ended';
   ALTER TABLE runs ADD COLUMN video_dropped INTEGER NOT NULL DEFAULT 0;
   ALTER TABLE runs ADD COLUMN figures TEXT;
   CREATE INDEX live_runs ON runs (key) WHERE status = 'live';
   CREATE INDEX runs_without_figures ON runs (key) WHERE figures IS NULL;
   CREATE INDEX moments_by_run ON moments (run, time_ms);
   CREATE TABLE seconds (
     run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
     second INTEGER NOT NULL,
     first_frame INTEGER NOT NULL,
     state TEXT NOT NULL,
     crop_side TEXT,
     offset_m REAL,
     offset_low REAL,
     offset_high REAL,
     heading_low REAL,
     heading_high REAL,
     confidence_low REAL NOT NULL,
     confidence_high REAL NOT NULL,
     PRIMARY KEY (run, second)
   ) STRICT, WITHOUT ROWID;
   CREATE TABLE positions (
     run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
     second INTEGER NOT NULL,
     latitude_deg REAL NOT NULL,
     longitude_deg REAL NOT NULL,
     speed_m_per_s REAL,
     PRIMARY KEY (run, second)
   ) STRICT, WITHOUT ROWID;
   CREATE TABLE notes (
     run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
     id TEXT NOT NULL,
     time_ms REAL NOT NULL,
     text TEXT NOT NULL,
     PRIMARY KEY (run, id)
   ) STRICT;
   CREATE TABLE segments (
     key INTEGER PRIMARY KEY,
     run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
     first_frame INTEGER NOT NULL,
     start_ms REAL NOT NULL,
     end_ms REAL NOT NULL,
     bytes INTEGER NOT NULL,
     flagged INTEGER NOT NULL,
     simulated INTEGER NOT NULL,
     UNIQUE (run, first_frame)
   ) STRICT;
   CREATE INDEX segments_to_drop ON segments (simulated DESC, flagged, key);
   CREATE TABLE storage (bytes INTEGER NOT NULL) STRICT;
   INSERT INTO storage VALUES (0);
   CREATE TRIGGER segment_added AFTER INSERT ON segments BEGIN UPDATE storage SET bytes = bytes + new.bytes; END;
   CREATE TRIGGER segment_grown AFTER UPDATE OF bytes ON segments
     BEGIN UPDATE storage SET bytes = bytes + new.bytes - old.bytes; END;
   CREATE TRIGGER segment_dropped AFTER DELETE ON segments BEGIN UPDATE storage SET bytes = bytes - old.bytes; END;`,
];

const BUSY_TIMEOUT_MS = 10_000;

export type RunDatabase = Database.Database;
const statements = new WeakMap<RunDatabase, Map<string, Database.Statement>>();

/** Prepared once for each connection. */
export function sql<Row>(database: RunDatabase, text: string): Database.Statement<unknown[], Row> {
  const known = statements.get(database) ?? new Map<string, Database.Statement>();
  const statement = known.get(text) ?? database.prepare(text);
  statements.set(database, known.set(text, statement));
  return statement as Database.Statement<unknown[], Row>;
}

/** Whether SQLite gave the error, or its cause, one of these codes. */
export function hasCode(error: unknown, codes: RegExp): boolean {
  return error instanceof Error && (('code' in error && codes.test(String(error.code))) || hasCode(error.cause, codes));
}

export function databasePath(dataDir: string): string {
  return join(dataDir, 'runs.sqlite');
}

function migrate(database: Database.Database): void {
  const version = (): number => Number(database.pragma('user_version', { simple: true }));
  if (version() > MIGRATIONS.length) throw new Error('written by a newer Cutline; update this one to open it');
  database.pragma('journal_mode = WAL');
  // The default for WAL can lose the last commits when the key cuts the power.
  database.pragma('synchronous = FULL');
  if (version() === MIGRATIONS.length) return;
  const applyPending = database.transaction(() => {
    for (const migration of MIGRATIONS.slice(version())) database.exec(migration);
    database.pragma(`user_version = ${MIGRATIONS.length}`);
  });
  applyPending.immediate();
}

export function openDatabase(dataDir: string, busyTimeoutMs = BUSY_TIMEOUT_MS): RunDatabase {
  const path = databasePath(dataDir);
  let database: Database.Database | undefined;
  try {
    mkdirSync(dirname(path), { recursive: true });
    database = new Database(path, { timeout: busyTimeoutMs });
    migrate(database);
    return database;
  } catch (error) {
    database?.close();
    throw fileError(path, error);
  }
}

/** The log, and the data folder that its recordings lie in. */
export interface Archive {
  readonly database: RunDatabase;
  readonly dataDir: string;
}

export async function withArchive<Result>(
  dataDir: string,
  work: (archive: Archive) => Result | Promise<Result>,
): Promise<Result> {
  const database = openDatabase(dataDir);
  try {
    return await work({ database, dataDir });
  } finally {
    database.close();
  }
}

/** One step of a long change. The log has one writer at a time, so the recorder is given room after each. */
export async function inShortWrite<Result>(database: RunDatabase, work: () => Result): Promise<Result> {
  const startMs = performance.now();
  const result = database.transaction(work).immediate();
  await sleep(Math.min(50, (performance.now() - startMs) / 2));
  return result;
}

/**
 * Takes a lock of the data folder, or gives nothing if another has it. The system holds SQLite's file locks, so one
 * ends with its process however that dies, and no clock or process number is trusted.
 */
export function takeLock(dataDir: string, name: 'recorder' | 'mover'): { close(): void } | undefined {
  const path = join(dataDir, `${name}.lock`);
  let lock: RunDatabase | undefined;
  try {
    mkdirSync(dataDir, { recursive: true });
    lock = new Database(path, { timeout: 0 });
    return lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
  } catch (error) {
    lock?.close();
    if (hasCode(error, /^SQLITE_BUSY/)) return undefined;
    throw fileError(path, error);
  }
}
