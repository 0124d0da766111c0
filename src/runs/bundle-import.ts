// Adds what a bundle has and the log lacks. A run that was copied while it was live is completed by a later copy.
import { mkdir, readFile, rename, stat } from 'node:fs/promises';
import { sum } from '../contract/numbers.ts';
import type { ImportCounts } from '../contract/review.ts';
import { TABLES, type TableName } from './bundle-format.ts';
import { rowsOfPage, unpackBundle, type UnpackedRun } from './bundle-unpack.ts';
import { inShortWrite, sql, type Archive, type RunDatabase } from './database.ts';
import { tallyOf } from './figures.ts';
import { asOnlyMover } from './removal.ts';
import { findRun, runById } from './run-list.ts';
import { sumUpAllSeconds } from './seconds.ts';
import { recordingFolder, segmentPaths } from './segment-files.ts';

type Progress = (done: number, total: number) => void;
/** A write that is left until every run has arrived. */
type LastWrite = () => void;

function addRows(database: RunDatabase, runKey: number, name: TableName, rows: readonly unknown[][]): number {
  const table = TABLES[name];
  const columns = table.columns.split(', ');
  const sameRow = 'sameRow' in table ? table.sameRow : [];
  const isNew = ` WHERE NOT EXISTS (SELECT 1 FROM ${name} WHERE run = ? AND (${sameRow.join()}) = (${sameRow.map(() => '?').join()}))`;
  const insert = sql(
    database,
    `INSERT OR IGNORE INTO ${name} (run, ${table.columns}) SELECT ?${', ?'.repeat(columns.length)}${sameRow.length > 0 ? isNew : ''}`,
  );
  const sameValues = (row: unknown[]): unknown[] =>
    sameRow.length > 0 ? [runKey, ...sameRow.map((column) => row[columns.indexOf(column)])] : [];
  return sum(rows.map((row) => insert.run(runKey, row, sameValues(row)).changes));
}

async function moveSegments({ database, dataDir }: Archive, run: UnpackedRun, runKey: number): Promise<LastWrite[]> {
  const folder = recordingFolder(dataDir, run.id);
  const storedBytes = sql<number>(database, 'SELECT bytes FROM segments WHERE run = ? AND first_frame = ?').pluck();
  const insert = sql(
    database,
    `INSERT INTO segments (run, first_frame, start_ms, end_ms, bytes, flagged, simulated) VALUES (?, ?, ?, ?, ?, ?, ?)
     ON CONFLICT DO UPDATE SET end_ms = excluded.end_ms, bytes = excluded.bytes, flagged = excluded.flagged`,
  );
  const writes: LastWrite[] = [];
  for (const { firstFrame, startMs, endMs, flagged } of run.segments) {
    const [from, to] = [segmentPaths(run.folder, firstFrame), segmentPaths(folder, firstFrame)];
    const bytes = (await stat(from.video)).size + (await stat(from.masks)).size;
    if (bytes <= (storedBytes.get(runKey, firstFrame) ?? 0)) continue;
    await mkdir(folder, { recursive: true });
    await Promise.all([rename(from.video, to.video), rename(from.masks, to.masks)]);
    writes.push(() => insert.run(runKey, firstFrame, startMs, endMs, bytes, flagged, Number(run.simulated)));
  }
  return writes;
}

async function store(
  archive: Archive,
  run: UnpackedRun,
): Promise<{ outcome: keyof ImportCounts; writes: LastWrite[] }> {
  const { database } = archive;
  const known = findRun(database, run.id);
  if (known?.status === 'live') return { outcome: 'known', writes: [] };
  const facts = { ...run, simulated: Number(run.simulated), videoDropped: Number(run.videoDropped) };
  const create = sql(
    database,
    `INSERT INTO runs (id, started_at, source, simulated, model_id, target, machine, operator, field, crop, video_dropped, status)
     VALUES (@id, @startedAt, @source, @simulated, @modelId, @target, @machine, @operator, @field, @crop, @videoDropped, 'hidden')`,
  );
  const key = known?.key ?? Number(create.run(facts).lastInsertRowid);
  const isLonger =
    !known ||
    run.frames > known.frames ||
    (run.frames === known.frames && known.status === 'partial' && run.status !== 'partial');
  let addedRows = 0;
  for (const { table, path } of run.pages) {
    // Ordinary pictures come and go here by their own rule, and must not make a known run seem new.
    const rows = rowsOfPage(await readFile(path)).filter(
      (row) => isLonger || table !== 'moments' || row[1] === 'flagged',
    );
    if (isLonger || table !== 'frames')
      addedRows += await inShortWrite(database, () => addRows(database, key, table, rows));
  }
  await sumUpAllSeconds(database, key);
  const writes = await moveSegments(archive, run, key);
  const show = sql(
    database,
    'UPDATE runs SET status = ?, duration_ms = ?, frames = ?, dropped_frames = ? WHERE key = ?',
  );
  if (isLonger) writes.push(() => show.run(run.status, run.durationMs, run.frames, run.droppedFrames, key));
  if (writes.length + addedRows === 0) return { outcome: 'known', writes };
  writes.push(() => sql(database, 'UPDATE runs SET figures = NULL WHERE key = ?').run(key));
  return { outcome: known ? 'extended' : 'added', writes };
}

/** `fetch` gives the bundle's path. It may first have to put the bundle in the folder that it is given. */
export function importBundle(
  archive: Archive,
  fetch: (folder: string) => Promise<string> | string,
  onProgress?: Progress,
): Promise<ImportCounts> {
  const { database } = archive;
  return asOnlyMover(archive, async (folder) => {
    const runs = await unpackBundle(await fetch(folder), folder, onProgress);
    for (const run of runs) {
      const known = findRun(database, run.id) ?? run;
      if ((['modelId', 'machine', 'operator', 'field', 'simulated'] as const).some((key) => known[key] !== run[key]))
        throw new Error(`its run ${run.id} is not the run that has this id here`);
    }
    const counts = { added: 0, extended: 0, known: 0 };
    const lastWrites: LastWrite[][] = [];
    for (const run of runs) {
      const { outcome, writes } = await store(archive, run);
      counts[outcome]++;
      lastWrites.push(writes);
    }
    await inShortWrite(database, () => lastWrites.flat().forEach((write) => write()));
    for (const { id } of runs) await tallyOf(database, runById(database, id));
    return counts;
  });
}
