// A segment on disk: a video, and a file of what was drawn over it. Both only grow, so a cut spoils only their ends.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { deflate, inflateSync } from 'node:zlib';
import { decode, decodeMulti, encode } from '@msgpack/msgpack';
import { bytesSchema } from '../contract/messages.ts';
import { shownFrameSchema, type ShownFrame } from '../contract/review.ts';

/** Far above a segment's worth of the largest masks. */
const MAX_UNPACKED_BYTES = 100_000_000;

export interface SegmentPaths {
  readonly video: string;
  readonly masks: string;
}

export function recordingFolder(dataDir: string, runId: string): string {
  return join(dataDir, 'recordings', runId);
}

export function segmentPaths(folder: string, firstFrame: number): SegmentPaths {
  const stem = join(folder, String(firstFrame).padStart(8, '0'));
  return { video: `${stem}.h264`, masks: `${stem}.masks` };
}

/** Empty for a file that the quota has just taken, or that a cut came before. */
export function readIfThere(path: string): Promise<Buffer> {
  return readFile(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT' && error.code !== 'ENOTDIR') throw error;
    return Buffer.alloc(0);
  });
}

export async function packFrames(frames: readonly ShownFrame[]): Promise<Uint8Array> {
  const plain = encode(frames, { ignoreUndefined: true, forceFloat32: true });
  return encode(await promisify(deflate)(plain, { level: 1 }));
}

/** Every batch up to the first that is torn or damaged. */
export function unpackFrames(bytes: Uint8Array): ShownFrame[] {
  const batches: ShownFrame[][] = [];
  let allowedBytes = MAX_UNPACKED_BYTES;
  try {
    for (const packed of decodeMulti(bytes, { maxArrayLength: 0, maxMapLength: 0 })) {
      const plain = inflateSync(bytesSchema.parse(packed), { maxOutputLength: allowedBytes });
      allowedBytes -= plain.length;
      batches.push(shownFrameSchema.array().parse(decode(plain, { maxArrayLength: 10_000 })));
    }
  } catch {
    // What came before it is sound: each batch has a checksum of its own.
  }
  return batches.flat();
}
