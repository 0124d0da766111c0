import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Database from 'better-sqlite3';
import { fileError } from '../contract/errors.ts';

/** A released migration is never edited: a change is a new entry. `user_version` counts those applied. */
const MIGRATIONS = [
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
];

/** Writes happen on the thread that guides, so a lock held by another program is not waited for long. */
const BUSY_TIMEOUT_MS = 100;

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

export function openDatabase(dataDir: string): Database.Database {
  const path = databasePath(dataDir);
  let database: Database.Database | undefined;
  try {
    mkdirSync(dirname(path), { recursive: true });
    database = new Database(path, { timeout: BUSY_TIMEOUT_MS });
    migrate(database);
    return database;
  } catch (error) {
    database?.close();
    throw fileError(path, error);
  }
}
