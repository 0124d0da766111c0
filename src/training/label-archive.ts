// A label set as one zip: label files or LabelMe files, with their pictures. No entry is ever written out by its name.
import { readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { promisify } from 'node:util';
import { unzip, zip, type AsyncUnzipOptions, type AsyncZipOptions, type Unzipped } from 'fflate';
import { fileError } from '../contract/errors.ts';
import { isMarked, type Marks } from '../contract/marks.ts';
import { MAX_LABEL_FILE_BYTES, parseFrames, parseJson } from './label-file.ts';
import type { LabelStore } from './label-store.ts';
import { isLabelMe, parseLabelMe } from './labelme.ts';

export const MAX_ARCHIVE_BYTES = 1_000_000_000;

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
  if (frames.length === 0) throw new Error('No frame is marked yet.');
  const files: Unzipped = { 'labels.json': new TextEncoder().encode(JSON.stringify({ frames }, undefined, 1)) };
  for (const path of frames.flatMap(({ image, mask }) => (mask ? [image, mask] : image)))
    files[path] = await readFile(join(store.folder, path));
  return promisify<Unzipped, AsyncZipOptions, Uint8Array>(zip)(files, { level: 0 });
}

async function unpack(bytes: Uint8Array): Promise<Unzipped> {
  let totalBytes = 0;
  const filter: AsyncUnzipOptions['filter'] = ({ name, originalSize }) =>
    (totalBytes += originalSize) <= MAX_ARCHIVE_BYTES && !/(^|\/)(\.|__MACOSX)|\/$/.test(name);
  const files = await promisify<Uint8Array, AsyncUnzipOptions, Unzipped>(unzip)(bytes, { filter }).catch(
    (error: unknown) => {
      throw new Error('the zip file is damaged or cut short', { cause: error });
    },
  );
  if (totalBytes > MAX_ARCHIVE_BYTES)
    throw new Error(`unpacks to more than the limit of ${MAX_ARCHIVE_BYTES / 1e6} MB`);
  return files;
}

/** Files picked one by one arrive without their folders, so a name alone will do where only one file has it. */
function fileFinder(files: Unzipped): (from: string, path: string) => Uint8Array {
  const plain = (path: string): string => posix.normalize(path.replaceAll('\\', '/')).normalize().toLowerCase();
  const byPath = new Map(Object.entries(files).map(([name, bytes]) => [plain(name), bytes]));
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
  const labelFiles = Object.keys(files).filter((name) => /\.json$/i.test(name));
  if (labelFiles.length === 0) throw new Error('holds no label file');
  return labelFiles.flatMap((name): ArchivedFrame[] => {
    try {
      if (files[name].length > MAX_LABEL_FILE_BYTES)
        throw new Error(`larger than the limit of ${MAX_LABEL_FILE_BYTES / 1e6} MB`);
      const json = parseJson(files[name]);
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
  });
}
