import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import * as fc from 'fast-check';
import { decode } from 'fast-png';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { cameraModes, listLinuxCameras, parseAvFoundationList, parseDirectShowList } from '../src/capture/cameras.ts';
import { Decoder } from '../src/capture/decoder.ts';
import { pngOf } from '../src/capture/png.ts';
import { decodeStill, inspectMedia, listMedia } from '../src/capture/media-files.ts';
import { multipartCutter } from '../src/capture/packets.ts';
import { takeStill } from '../src/capture/stills.ts';
import { mean } from '../src/contract/numbers.ts';
import { findProgram } from '../src/launcher/system.mjs';
import { demoView, ffmpeg, scratchDir, writeFile, writePng } from './support/files.ts';
import { isRunning } from './support/processes.ts';

const dir = scratchDir();
const upright = demoView({ width: 320, height: 180 });
const clean = writePng(join(dir, 'clean.png'), upright);
const size = { width: 32, height: 32 };
const read = async (path: string) => decodeStill(await inspectMedia(path), { size });
const converted = (name: string, ...args: string[]) => {
  ffmpeg(['-i', clean, ...args, '-update', '1', join(dir, name)]);
  return join(dir, name);
};

async function differenceFromClean(path: string) {
  const [frame, expected] = await Promise.all([read(path), read(clean)]);
  expect(frame.sourceSize).toEqual({ width: 320, height: 180 });
  return mean([...frame.picture.rgb].map((value, at) => Math.abs(value - expected.picture.rgb[at])));
}

afterEach(() => vi.unstubAllEnvs());

describe('pictures as people save them read alike', () => {
  test.each([
    ['a.JPG', '-q:v', '2'],
    ['a.webp', '-lossless', '1'],
    ['a.bmp'],
    ['a.TIFF'],
    ['alpha.png', '-pix_fmt', 'rgba'],
    ['deep.png', '-pix_fmt', 'rgb48be'],
    ["-Feld Süd: 100%d 'x' $(y) *.png"],
  ])('%s', async (name, ...args) => expect(await differenceFromClean(converted(name, ...args))).toBeLessThan(2));

  test('a PNG that is named .jpg', async () =>
    expect(await differenceFromClean(writeFile(join(dir, 'png.jpg'), readFileSync(clean)))).toBe(0));

  test('grey', async () => {
    const { rgb } = (await read(converted('grey.png', '-pix_fmt', 'gray'))).picture;
    expect([rgb[1500], rgb[1502]]).toEqual([rgb[1501], rgb[1501]]);
    expect(rgb[1501]).toBeGreaterThan(100);
  });

  /** A little-endian TIFF directory of single values, with data after it. */
  function tiff(tags: [number, number][], data: Uint8Array = new Uint8Array()) {
    const head = Buffer.alloc(200);
    head.write('II*\0\b\0\0\0', 'latin1');
    head.writeUInt16LE(tags.length, 8);
    for (const [index, [tag, value]] of tags.entries()) {
      head.set(
        new Uint8Array(Uint16Array.of(tag, value > 0xffff ? 4 : 3, 1, 0, value & 0xffff, value >> 16).buffer),
        10 + 12 * index,
      );
    }
    return Buffer.concat([head, data]);
  }

  /** The picture as a camera held this way stores it, by the EXIF table of which side the first row and column are. */
  function stored(orientation: number) {
    const [width, height] = orientation > 4 ? [180, 320] : [320, 180];
    const rgb = new Uint8Array(upright.rgb.length);
    for (let pixel = 0; pixel < width * height; pixel++) {
      const [column, row] = [pixel % width, Math.floor(pixel / width)];
      const [x, y] = [
        [column, row],
        [319 - column, row],
        [319 - column, 179 - row],
        [column, 179 - row],
        [row, column],
        [319 - row, column],
        [319 - row, 179 - column],
        [row, 179 - column],
      ][orientation - 1];
      rgb.set(upright.rgb.subarray((y * 320 + x) * 3, (y * 320 + x + 1) * 3), pixel * 3);
    }
    return { width, height, rgb };
  }

  const bigEndian = (value: number) => Buffer.from(Uint32Array.of(value).buffer).reverse();
  const riffChunk = (name: string, data: Buffer) =>
    Buffer.concat([Buffer.from(name), bigEndian(data.length).reverse(), data]);

  function tagged(format: string, orientation: number) {
    const picture = stored(orientation);
    const png = writePng(join(dir, 'stored.png'), picture);
    const exif = tiff([[274, orientation]]);
    if (format === 'jpg') {
      const jpeg = ffmpeg(['-i', png, '-q:v', '2', '-f', 'mjpeg', '-']);
      return Buffer.concat([
        jpeg.subarray(0, 2),
        Buffer.from([0xff, 0xe1, 0, exif.length + 8]),
        Buffer.from('Exif\0\0'),
        exif,
        jpeg.subarray(2),
      ]);
    }
    if (format === 'png') {
      const [bytes, chunk] = [readFileSync(png), Buffer.concat([Buffer.from('eXIf'), exif])];
      return Buffer.concat([
        bytes.subarray(0, 33),
        bigEndian(exif.length),
        chunk,
        bigEndian(crc32(chunk)),
        bytes.subarray(33),
      ]);
    }
    if (format === 'webp') {
      const header = Buffer.from([8, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
      header.writeUIntLE(picture.width - 1, 4, 3);
      header.writeUIntLE(picture.height - 1, 7, 3);
      const image = ffmpeg(['-i', png, '-c:v', 'libwebp', '-lossless', '1', '-f', 'image2pipe', '-']).subarray(12);
      return riffChunk(
        'RIFF',
        Buffer.concat([Buffer.from('WEBP'), riffChunk('VP8X', header), image, riffChunk('EXIF', exif)]),
      );
    }
    const { width, height, rgb } = picture;
    return tiff(
      [
        [256, width],
        [257, height],
        [258, 8],
        [259, 1],
        [262, 2],
        [273, 200],
        [274, orientation],
        [277, 3],
        [278, height],
        [279, rgb.length],
      ],
      rgb,
    );
  }

  test.each([
    ...[2, 3, 4, 5, 6, 7, 8].map((orientation) => ['jpg', orientation] as const),
    ['png', 6],
    ['webp', 8],
    ['tif', 6],
  ] as const)('%s with EXIF orientation %d', async (format, orientation) => {
    expect(
      await differenceFromClean(writeFile(join(dir, `turned.${format}`), tagged(format, orientation))),
    ).toBeLessThan(2);
  });
});

test.each([
  ['empty.jpg', () => '', 'the file is empty'],
  ['words.png', () => 'not a picture', 'not a JPEG, PNG'],
  ['cut.jpg', () => readFileSync(converted('whole.jpg')).subarray(0, 3000), 'cannot be decoded'],
  ['cut.png', () => readFileSync(clean).subarray(0, 30_000), 'cannot be decoded'],
  [
    'huge.bmp',
    () => readFileSync(converted('small.bmp')).fill(Buffer.from([0, 0x30, 0, 0]), 18, 26),
    'cannot be decoded',
  ],
])('%s is refused', async (name, bytes, cause) => {
  await expect(read(writeFile(join(dir, name), bytes()))).rejects.toThrow(cause);
});

test('a folder is listed in natural order, without hidden files or others', async () => {
  const folder = scratchDir();
  for (const name of ['10.jpg', '9.PNG', '._9.jpg', 'notes.txt', 'z/1.mp4']) writeFile(join(folder, name), 'x');
  expect(await listMedia(folder, 'stills and videos')).toEqual(
    ['9.PNG', '10.jpg', 'z/1.mp4'].map((name) => join(folder, name)),
  );
});

test('a grey PNG reads back whole, checksums and all', () =>
  fc.assert(
    fc.asyncProperty(
      fc.integer({ min: 1, max: 9 }),
      fc.uint8Array({ minLength: 9, maxLength: 90 }),
      async (width, levels) => {
        const height = Math.floor(levels.length / width);
        const values = levels.slice(0, width * height);
        const read = decode(pngOf({ width, height, values }), { checkCrc: true });
        expect([read.width, read.height, read.channels, ...read.data]).toEqual([width, height, 1, ...values]);
      },
    ),
  ));

describe('video', () => {
  test('each frame comes once, with its own time and its own copy, even at an uneven rate and for a slow reader', async () => {
    const path = join(dir, 'count.mkv');
    const title = '\n n: 1 pts: 1 pts_time:9 fmt:x s:7x7 ';
    ffmpeg([
      '-f',
      'lavfi',
      '-i',
      "color=s=96x64:r=25:d=1.6,format=gray,geq=lum='N*6',setpts='round(N*N/25/TB)'",
      '-fps_mode',
      'passthrough',
      '-metadata',
      `title=${title}`,
      '-c:v',
      'ffv1',
      path,
    ]);
    const frames = [];
    for await (const { timeMs, picture, copy, sourceSize } of new Decoder((await inspectMedia(path)).input, {
      size,
      copy: 'rgb',
    })) {
      frames.push([Math.round(timeMs), picture.rgb[0], copy?.[0], sourceSize.width]);
      await new Promise((resolve) => setTimeout(resolve, 5));
    }
    expect(frames).toEqual(Array.from({ length: 40 }, (_, frame) => [40 * frame * frame, 6 * frame, 6 * frame, 96]));
  });

  test('packets come out whole however the pipe cuts them', async () => {
    await fc.assert(
      fc.property(
        fc.array(fc.uint8Array({ minLength: 1, maxLength: 400 }), { maxLength: 5 }),
        fc.integer({ min: 1, max: 300 }),
        (packets, chunkBytes) => {
          const parts = packets.flatMap((packet) => [
            Buffer.from(`Content-type: image/jpeg\r\nContent-length: ${packet.length}\r\n\r\n`),
            packet,
            Buffer.from('\r\n--ffmpeg\r\n'),
          ]);
          const stream = Buffer.concat([Buffer.from('--ffmpeg\r\n'), ...parts]);
          const cutter = multipartCutter();
          const cut = [];
          for (let at = 0; at < stream.length; at += chunkBytes)
            cut.push(...cutter.push(stream.subarray(at, at + chunkBytes)));
          expect(cut).toEqual(packets.map((packet) => Buffer.from(packet)));
        },
      ),
    );
  });
});

describe('cameras', () => {
  test("are read from DirectShow's list", () => {
    const lines = [
      '"USB "Cab" Cam" (video)',
      '  Alternative name "@device_pnp_\\\\?\\usb#vid_046d"',
      '"Microphone" (audio)',
      '  Alternative name "@device_cm_x"',
    ];
    expect(parseDirectShowList(lines.map((line) => `[dshow @ 000001] [info] ${line}`))).toEqual([
      { id: '@device_pnp_\\\\?\\usb#vid_046d', name: 'USB "Cab" Cam' },
    ]);
  });

  test("are read from AVFoundation's list", () => {
    const lines = [
      'AVFoundation video devices:',
      '[0] C922 Pro',
      '[1] Capture screen 0',
      'AVFoundation audio devices:',
      '[0] Microphone',
    ];
    expect(parseAvFoundationList(lines.map((line) => `[AVFoundation indev @ 0x7f] [info] ${line}`))).toEqual([
      { id: 'C922 Pro', name: 'C922 Pro' },
    ]);
  });

  test.skipIf(process.platform !== 'linux')(
    'are listed on Linux under their stable names, without metadata nodes',
    async () => {
      const root = scratchDir();
      for (const index of ['0', '1']) {
        writeFile(join(root, `dev/video${index}`), '');
        writeFile(join(root, `sys/class/video4linux/video${index}/name`), 'C922\n');
        writeFile(join(root, `sys/class/video4linux/video${index}/index`), `${index}\n`);
      }
      mkdirSync(join(root, 'dev/v4l/by-id'), { recursive: true });
      symlinkSync('../../video0', join(root, 'dev/v4l/by-id/usb-C922'));
      expect(await listLinuxCameras(root)).toEqual([{ id: join(root, 'dev/v4l/by-id/usb-C922'), name: 'C922' }]);
    },
  );

  test.skipIf(process.platform !== 'linux')(
    'ffmpeg takes the options of every mode, and fails only on the device',
    async () => {
      for (const args of cameraModes(join(dir, 'no-camera'), 'linux')) {
        await expect(Array.fromAsync(new Decoder({ args }, { size, copy: 'jpeg' }))).rejects.toThrow('No such file');
      }
    },
  );

  describe.skipIf(!findProgram('stills')?.endsWith('fswebcam'))('stills', () => {
    test("come from node-webcam, here on fswebcam's test card, into a folder with an odd name", async () => {
      mkdirSync(join(dir, "it's $HOME"));
      vi.stubEnv('TMPDIR', join(dir, "it's $HOME"));
      const still = await read(writeFile(join(dir, 'still.jpg'), (await takeStill('TEST', 0)) ?? ''));
      expect(still.sourceSize).toEqual({ width: 640, height: 360 });
    });

    test('end a program that hangs, which would hold the camera', async () => {
      const pidFile = join(dir, 'pid');
      chmodSync(writeFile(join(dir, 'bin', 'fswebcam'), `#!/bin/sh\necho $$ > '${pidFile}'\nexec sleep 600`), 0o755);
      vi.stubEnv('PATH', `${join(dir, 'bin')}:${process.env.PATH}`);
      await expect(takeStill('TEST', 0)).rejects.toThrow('no picture');
      expect(isRunning(Number(readFileSync(pidFile, 'utf8')))).toBe(false);
    });

    test("leave a device's name as text", async () => {
      const marker = join(dir, 'marker');
      await expect(takeStill(`/none"; touch ${marker}; echo "$(touch ${marker})`, 0)).rejects.toThrow('no picture');
      expect(existsSync(marker)).toBe(false);
    });
  });
});
