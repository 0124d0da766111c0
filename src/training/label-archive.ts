// A label set as one zip: label files or LabelMe files, with their pictures. No entry is ever written out by its name.
import { readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { Uint8ArrayReader, ZipReader, type Entry } from '@zip.js/zip.js';
import { zipSync, type Zippable } from 'fflate';
import { aboutFile, fileError } from '../contract/errors.ts';
import { isMarked, type Marks } from '../contract/marks.ts';
import { sum } from '../contract/numbers.ts';
import { checkSize } from '../engine/files.ts';
import { CONSOLE_TEXT } from '../text/console.ts';
import { MAX_LABEL_FILE_BYTES, parseFrames, parseJson } from './label-file.ts';
import { MAX_FRAMES_PER_FIELD, type LabelStore } from './label-store.ts';
import { isLabelMe, parseLabelMe } from './labelme.ts';

export const MAX_ARCHIVE_BYTES = 1_000_000_000;
/** A full field with masks and a label file a frame, twice over for the shadow files that macOS adds. */
const MAX_ARCHIVE_FILES = 6 * MAX_FRAMES_PER_FIELD;
const LABEL_FILE_NAME = /\.json$/i;

type Files = Map<string, Uint8Array>;

export interface ArchivedFrame {
  readonly name: string;
  readonly image: Uint8Array;
  readonly maskFile?: Uint8Array;
  readonly marks: Marks;
  readonly clip?: string;
  readonly timeMs?: number;
}

export async function exportLabels(store: LabelStore): Promise<Uint8Array> {
  const frames = store.frames.filter(isMarked).map(({ image, mask, line, boxes, polygons, origin, clip, timeMs }) => ({
    image,
    mask,
    line,
    boxes,
    polygons,
    ...(origin !== 'photo' && { clip, timeMs }),
  }));
  if (frames.length === 0) throw new Error(CONSOLE_TEXT.teaching.nothingMarked);
  const files: Zippable = { 'labels.json': new TextEncoder().encode(JSON.stringify({ frames }, undefined, 1)) };
  for (const path of frames.flatMap(({ image, mask }) => (mask ? [image, mask] : image)))
    files[path] = await readFile(join(store.folder, path));
  return zipSync(files, { level: 0 });
}

/** The limits are checked on the zip's own list, before anything is unpacked; an entry that outgrows its word fails. */
async function unpack(bytes: Uint8Array): Promise<Files> {
  const zipped = new ZipReader(new Uint8ArrayReader(bytes), { useWebWorkers: false, checkSignature: true });
  const damaged = (error: unknown): never => {
    throw new Error('the zip file is damaged or cut short', { cause: error });
  };
  const entries: Entry[] = [];
  const list = async (): Promise<void> => {
    for await (const entry of zipped.getEntriesGenerator()) if (entries.push(entry) > MAX_ARCHIVE_FILES) return;
  };
  await list().catch(damaged);
  if (entries.length > MAX_ARCHIVE_FILES) throw new Error(`holds more than the limit of ${MAX_ARCHIVE_FILES} files`);
  if (sum(entries.map(({ uncompressedSize }) => uncompressedSize)) > MAX_ARCHIVE_BYTES)
    throw new Error(`unpacks to more than the limit of ${MAX_ARCHIVE_BYTES / 1e6} MB`);
  const files: Files = new Map();
  for (const entry of entries) {
    if (entry.directory || /(^|\/)(\.|__MACOSX)/.test(entry.filename)) continue;
    if (entry.encrypted) throw new Error('the zip file is locked with a password');
    if (LABEL_FILE_NAME.test(entry.filename))
      await aboutFile(entry.filename, () => checkSize(entry.uncompressedSize, MAX_LABEL_FILE_BYTES));
    files.set(entry.filename, new Uint8Array(await entry.arrayBuffer().catch(damaged)));
  }
  return files;
}

/** Files picked one by one arrive without their folders, so a name alone will do where only one file has it. */
function fileFinder(files: Files): (from: string, path: string) => Uint8Array {
  const plain = (path: string): string => posix.normalize(path.replaceAll('\\', '/')).normalize().toLowerCase();
  const byPath = new Map([...files].map(([name, bytes]) => [plain(name), bytes]));
  const byName = Map.groupBy(byPath.keys(), (path) => posix.basename(path));
  return (from, path) => {
    const namesakes = byName.get(posix.basename(plain(path))) ?? [];
    const found =
      byPath.get(plain(`${posix.dirname(from)}/${path}`)) ??
      (namesakes.length === 1 ? byPath.get(namesakes[0]) : undefined);
    if (!found) throw new Error(`${path} did not come with it`);
    return found;
  };
}

export async function readArchive(bytes: Uint8Array): Promise<ArchivedFrame[]> {
  const files = await unpack(bytes);
  const find = fileFinder(files);
  const labelFiles = [...files].filter(([name]) => LABEL_FILE_NAME.test(name));
  if (labelFiles.length === 0) throw new Error('holds no label file');
  let count = 0;
  const framesOf = (name: string, text: Uint8Array): ArchivedFrame[] => {
    try {
      const json = parseJson(text);
      if (isLabelMe(json)) {
        const { imagePath, imageData, marks } = parseLabelMe(json);
        return [{ name: imagePath, image: imageData ?? find(name, imagePath), marks }];
      }
      return parseFrames(json).map(({ image, mask, clip, timeMs, ...marks }) => {
        const frame = {
          name: image,
          image: find(name, image),
          maskFile: mask ? find(name, mask) : undefined,
          marks,
          clip,
          timeMs,
        };
        if (frame.maskFile === frame.image)
          throw new Error(`${image} and its mask have one name; zip the folder and import that`);
        return frame;
      });
    } catch (error) {
      throw fileError(name, error);
    }
  };
  return labelFiles.flatMap(([name, text]) => {
    const frames = framesOf(name, text);
    if ((count += frames.length) > MAX_FRAMES_PER_FIELD)
      throw new Error(`holds more than the ${MAX_FRAMES_PER_FIELD} frames that a field may have`);
    return frames;
  });
}
