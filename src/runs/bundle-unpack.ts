// Checks the whole of a bundle while it unpacks it into a folder of its own. The log is not touched here.
import { mkdir, open, writeFile, type FileHandle } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { decode } from '@msgpack/msgpack';
import { Reader, Uint8ArrayWriter, ZipReader, type FileEntry } from '@zip.js/zip.js';
import { checked } from '../contract/checked.ts';
import { aboutFile, causeOf } from '../contract/errors.ts';
import { sum } from '../contract/numbers.ts';
import { MAX_BUNDLE_BYTES } from '../contract/review.ts';
import {
  BUNDLE_FORMAT,
  ENTRY_NAME,
  MANIFEST_NAME,
  MAX_ENTRIES,
  MAX_ENTRY_BYTES,
  TABLES,
  manifestSchema,
  type BundledRun,
  type TableName,
} from './bundle-format.ts';
import { segmentPaths } from './segment-files.ts';
import { spareBytes } from './storage.ts';

export const TOO_LARGE = `larger than the limit of ${MAX_BUNDLE_BYTES / 1e9} GB`;
const MAX_PAGE_ROWS = Math.max(...Object.values(TABLES).map(({ pageRows }) => pageRows));

export interface UnpackedRun extends BundledRun {
  readonly folder: string;
  readonly pages: { readonly table: TableName; readonly path: string }[];
}

/** Node's own file blobs misread files of 4 GB and more. */
class FileReader extends Reader<FileHandle> {
  readonly #file: FileHandle;

  constructor(file: FileHandle, size: number) {
    super(file);
    this.#file = file;
    this.size = size;
  }

  override async readUint8Array(position: number, length: number): Promise<Uint8Array> {
    if (length > MAX_ENTRY_BYTES) throw new Error('its list of files is too long');
    const { buffer, bytesRead } = await this.#file.read(new Uint8Array(length), 0, length, position);
    return buffer.subarray(0, bytesRead);
  }
}

function damaged(error: unknown): never {
  throw new Error(`is no bundle, or was cut short or damaged (${causeOf(error)})`, { cause: error });
}

async function entriesOf(file: FileHandle): Promise<FileEntry[]> {
  const stats = await file.stat();
  if (!stats.isFile()) throw new Error('is a folder');
  if (stats.size > MAX_BUNDLE_BYTES) throw new Error(TOO_LARGE);
  const listed = new ZipReader(new FileReader(file, stats.size)).getEntriesGenerator();
  const entries = new Map<string, FileEntry>();
  for (let count = 1; ; count++) {
    const { done, value: entry } = await listed.next().catch(damaged);
    if (done) return [...entries.values()];
    if (count > MAX_ENTRIES) throw new Error(`holds more than the limit of ${MAX_ENTRIES} files`);
    if (entry.directory) continue;
    const name = JSON.stringify(entry.filename.slice(0, 80));
    if (entries.has(entry.filename) || !(entry.filename === MANIFEST_NAME || ENTRY_NAME.test(entry.filename)))
      throw new Error(`holds ${name}, which is no part of a bundle`);
    if (entry.uncompressedSize > MAX_ENTRY_BYTES) throw new Error(`${name} is larger than ${MAX_ENTRY_BYTES / 1e6} MB`);
    entries.set(entry.filename, entry);
  }
}

/** The library stops at the size that the entry states. */
function bytesOf(entry: FileEntry): Promise<Uint8Array> {
  return entry.getData(new Uint8ArrayWriter(), { checkSignature: true }).catch(damaged);
}

export function rowsOfPage(bytes: Uint8Array): unknown[][] {
  return decode(bytes, { maxArrayLength: MAX_PAGE_ROWS, maxMapLength: 0 }) as unknown[][];
}

async function manifestOf(entries: readonly FileEntry[]): Promise<BundledRun[]> {
  const entry = entries.find(({ filename }) => filename === MANIFEST_NAME);
  if (!entry) throw new Error(`is no bundle: it has no ${MANIFEST_NAME}`);
  const text = new TextDecoder().decode(await bytesOf(entry));
  const json = await aboutFile(MANIFEST_NAME, () => JSON.parse(text) as { format?: unknown } | null);
  if (Number(json?.format) > BUNDLE_FORMAT) throw new Error('written by a newer Cutline; update this one to open it');
  const { runs } = await aboutFile(MANIFEST_NAME, () => checked(manifestSchema, json));
  if (new Set(runs.map(({ id }) => id)).size < runs.length) throw new Error('lists a run twice');
  return runs;
}

async function unpackRun(run: UnpackedRun, entries: readonly FileEntry[], onEntry: () => void): Promise<void> {
  await mkdir(run.folder);
  const missing = new Set(
    run.segments.flatMap(({ firstFrame }) => Object.values(segmentPaths(run.folder, firstFrame))),
  );
  let [frames, lastFrame, lastMs] = [0, -1, 0];
  const inOrder = entries.toSorted(
    (a, b) => a.filename.length - b.filename.length || (a.filename < b.filename ? -1 : 1),
  );
  for (const entry of inOrder) {
    const table = ENTRY_NAME.exec(entry.filename)?.groups?.table as TableName | undefined;
    const path = join(run.folder, basename(entry.filename));
    const bytes = await bytesOf(entry);
    if (table) {
      const rows = await aboutFile(entry.filename, () => checked(TABLES[table].row.array(), rowsOfPage(bytes)));
      for (const [frame, timeMs] of table === 'frames' ? (rows as number[][]) : []) {
        if (frame <= lastFrame || timeMs < lastMs || timeMs > run.durationMs)
          throw new Error(`${entry.filename}: its frames are out of order`);
        [frames, lastFrame, lastMs] = [frames + 1, frame, timeMs];
      }
      run.pages.push({ table, path });
    }
    await writeFile(path, bytes, { flush: missing.delete(path) });
    onEntry();
  }
  if (frames !== run.frames || missing.size > 0) throw new Error(`part of run ${run.id} is missing`);
}

export async function unpackBundle(
  path: string,
  folder: string,
  onProgress?: (done: number, total: number) => void,
): Promise<UnpackedRun[]> {
  const file = await open(path);
  try {
    const entries = await entriesOf(file);
    const unpackedBytes = sum(entries.map(({ uncompressedSize }) => uncompressedSize));
    if (unpackedBytes > MAX_BUNDLE_BYTES) throw new Error(`${TOO_LARGE} when unpacked`);
    const runs = (await manifestOf(entries)).map((run) => ({ ...run, folder: join(folder, run.id), pages: [] }));
    if (unpackedBytes > (await spareBytes(folder))) throw new Error('the disk has no room for it');
    const byRun = Map.groupBy(entries, ({ filename }) => ENTRY_NAME.exec(filename)?.groups?.runId);
    let done = 0;
    for (const run of runs) await unpackRun(run, byRun.get(run.id) ?? [], () => onProgress?.(++done, entries.length));
    return runs;
  } finally {
    await file.close();
  }
}
