import { basename } from 'node:path';
import { Writable } from 'node:stream';
import { encode } from '@msgpack/msgpack';
import { Uint8ArrayReader, ZipWriter } from '@zip.js/zip.js';
import { sum } from '../contract/numbers.ts';
import { MAX_BUNDLE_BYTES, type VideoChoice } from '../contract/review.ts';
import { CONSOLE_TEXT } from '../text/console.ts';
import {
  BUNDLE_FORMAT,
  MANIFEST_NAME,
  MAX_ENTRIES,
  TABLES,
  TABLE_NAMES,
  type BundledRun,
  type TableName,
} from './bundle-format.ts';
import { sql, type Archive, type RunDatabase } from './database.ts';
import type { StoredRun } from './run-list.ts';
import { readIfThere, recordingFolder, segmentPaths } from './segment-files.ts';

/** More than a frame's row and its share of the positions and pictures take. */
const BYTES_A_FRAME = 250;

type Segment = BundledRun['segments'][number] & { bytes: number };

/** A live run grows meanwhile: its copy stops at the frames that the manifest counts. */
function* pagesOf(database: RunDatabase, run: StoredRun, table: TableName): Generator<unknown[][]> {
  const { columns, order, pageRows } = TABLES[table];
  const page = sql<unknown[]>(
    database,
    `SELECT ${order}, ${columns} FROM ${table} WHERE run = ? AND ${order} > ? ORDER BY ${order} LIMIT ?`,
  ).raw();
  let rowsLeft = table === 'frames' ? run.frames : Infinity;
  for (let after: unknown = -1; ;) {
    const rows = page.all(run.key, after, Math.min(pageRows, rowsLeft));
    if (rows.length === 0) return;
    yield rows.map((row) => row.slice(1));
    rowsLeft -= rows.length;
    [after] = rows[rows.length - 1];
  }
}

export async function writeBundle(
  { database, dataDir }: Archive,
  runs: readonly StoredRun[],
  video: VideoChoice,
  output: Writable,
  onProgress?: (done: number, total: number) => void,
): Promise<void> {
  if (runs.length === 0) throw new Error(CONSOLE_TEXT.runs.noneToExport);
  const wanted = sql<Segment>(
    database,
    `SELECT first_frame AS firstFrame, start_ms AS startMs, end_ms AS endMs, flagged, bytes FROM segments
     WHERE run = ? AND flagged >= ? ORDER BY first_frame`,
  );
  const chosen = runs.map((run) => ({ run, segments: wanted.all(run.key, { all: 0, flagged: 1, none: 2 }[video]) }));
  const frames = sum(runs.map((run) => run.frames));
  const segmentBytes = chosen.flatMap(({ segments }) => segments.map(({ bytes }) => bytes));
  const entries =
    2 * segmentBytes.length + Math.ceil(frames / TABLES.frames.pageRows) + runs.length * TABLE_NAMES.length;
  if (entries > 0.9 * MAX_ENTRIES || sum(segmentBytes) + frames * BYTES_A_FRAME > MAX_BUNDLE_BYTES)
    throw new Error(CONSOLE_TEXT.runs.tooMuch);

  const zip = new ZipWriter(Writable.toWeb(output), { extendedTimestamp: false });
  let done = 0;
  const add = async (name: string, bytes: Uint8Array, level?: number): Promise<void> => {
    await zip.add(name, new Uint8ArrayReader(bytes), { level });
    onProgress?.(Math.min(++done, entries), entries);
  };
  const bundled = chosen.map(({ run: { key: _key, status, ...facts }, segments }) => ({
    ...facts,
    status: status === 'live' ? 'partial' : status,
    segments: segments.map(({ bytes: _bytes, ...segment }) => segment),
  }));
  await add(MANIFEST_NAME, Buffer.from(JSON.stringify({ format: BUNDLE_FORMAT, runs: bundled })));
  for (const { run, segments } of chosen) {
    for (const table of TABLE_NAMES) {
      let number = 0;
      for (const rows of pagesOf(database, run, table))
        await add(`${run.id}/${table}-${number++}.msgpack`, encode(rows), table === 'moments' ? 0 : undefined);
    }
    for (const { firstFrame } of segments)
      for (const path of Object.values(segmentPaths(recordingFolder(dataDir, run.id), firstFrame)))
        await add(`${run.id}/${basename(path)}`, await readIfThere(path), 0);
  }
  await zip.close();
}
