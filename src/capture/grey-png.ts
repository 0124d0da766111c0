// Written here because fast-png compresses in JavaScript, which takes ten times as long as Node's zlib for a mask.
import { promisify } from 'node:util';
import { crc32, deflate } from 'node:zlib';
import type { Plane } from '../contract/picture.ts';

const SIGNATURE = Buffer.from('\u0089PNG\r\n\u001A\n', 'latin1');
/** Eight bits, grey; then the usual compression and filters, and no interlacing. */
const GREY = Buffer.of(8, 0, 0, 0, 0);

function word(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

function chunk(type: string, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat([Buffer.from(type), ...parts]);
  return Buffer.concat([word(body.length - type.length), body, word(crc32(body))]);
}

export async function greyPng({ width, height, values }: Plane): Promise<Buffer> {
  // Each row starts with a zero, for no filter.
  const rows = Buffer.alloc((width + 1) * height);
  for (let row = 0; row < height; row++)
    rows.set(values.subarray(row * width, (row + 1) * width), row * (width + 1) + 1);
  const packed = await promisify(deflate)(rows, { level: 1 });
  return Buffer.concat([
    SIGNATURE,
    chunk('IHDR', word(width), word(height), GREY),
    chunk('IDAT', packed),
    chunk('IEND'),
  ]);
}
