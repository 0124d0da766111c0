import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { decode } from 'fast-png';
import { describe, expect, test } from 'vitest';
import { intersectionOverUnion } from '../src/training/scores.ts';
import { trueLine, trueMask } from '../src/training/truth.ts';
import { cutline } from './support/cli.ts';
import { SMALL, demoView, ffmpeg, scratchDir, writeDemoVideo, writeFile, writePng } from './support/files.ts';

const dir = scratchDir();
const view = demoView();
const field = writePng(join(dir, 'in', 'field.png'), view);
const night = writePng(join(dir, 'in', 'night.png'), { ...view, rgb: view.rgb.map((level) => level / 12) });
const video = writeDemoVideo(join(dir, 'pass.avi'), 12, 30);

describe('detect', () => {
  test("gives a line in the picture's own pixels, or a reason", () => {
    const truth = trueLine(view);
    const { status, stderr, json } = cutline(['detect', join(dir, 'in'), '--json', '--backend', 'wasm']);
    const [first, second] = json();
    expect([status, stderr]).toEqual([0, '']);
    expect(first).toMatchObject({
      source: field,
      frame: 0,
      ...SMALL,
      found: true,
      line: { cropSide: 'right' },
      backend: 'wasm',
      ms: expect.any(Number),
    });
    expect(Math.abs(first.line.x0 - 640 * (truth?.x0 ?? NaN))).toBeLessThan(10);
    expect(Math.abs(first.line.x1 - 640 * (truth?.x1 ?? NaN))).toBeLessThan(15);
    expect(second).toMatchObject({ source: night, found: false, confidence: 0, reason: 'too-dark' });
    expect(second).not.toHaveProperty('line');
  });

  test('goes on past bad files, with one line for each', () => {
    const [bad, badVideo] = ['bad.jpg', 'bad.mp4'].map((name) => writeFile(join(dir, name), 'words'));
    const { status, stdout, stderr } = cutline(['detect', bad, join(dir, 'gone.png'), badVideo, field]);
    expect(status).toBe(1);
    expect(stdout).toMatch(/^.*field.png: crop on the right.*\n$/);
    expect(stderr.trim().split('\n')).toEqual([
      `cutline: ${join(dir, 'gone.png')}: no such file or folder`,
      `cutline: ${bad}: not a JPEG, PNG, WebP, BMP or TIFF picture or a video`,
      expect.stringContaining(`cutline: ${badVideo}: `),
    ]);
  });

  test('writes masks that never take the place of each other or of an input', () => {
    const twin = writePng(join(dir, 'out', 'FIELD.png'), view);
    const before = readFileSync(twin);
    expect(cutline(['detect', field, twin, night, '--masks', join(dir, 'out')]).status).toBe(0);
    expect(readdirSync(join(dir, 'out')).toSorted()).toEqual(['FIELD.png', 'FIELD~3.png', 'field~2.png', 'night.png']);
    expect(readFileSync(twin).equals(before)).toBe(true);
    const { width, height, data } = decode(readFileSync(join(dir, 'out', 'field~2.png')));
    expect(intersectionOverUnion({ width, height, values: Uint8Array.from(data) }, trueMask(view))).toBeGreaterThan(
      0.95,
    );
  });

  test('draws on a picture, but not over it', () => {
    const overlay = join(dir, 'drawn 100%d.png');
    expect(cutline(['detect', field, '--overlay', overlay]).status).toBe(0);
    const { data } = decode(readFileSync(overlay));
    const blueAt = (pixels: ArrayLike<number>, x: number) => pixels[(200 * 640 + x) * 3 + 2];
    expect(blueAt(data, 20)).toBe(blueAt(view.rgb, 20));
    expect(blueAt(data, 500)).toBeGreaterThan(blueAt(view.rgb, 500) + 30);
    expect(cutline(['detect', field, '--overlay', field])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('would replace its own input'),
    });
  });

  test('reads every frame of a video, and writes its masks and overlay', () => {
    const [masks, overlay] = [join(dir, 'frames'), join(dir, 'drawn.mp4')];
    const frames = cutline(['detect', video, '--json', '--masks', masks, '--overlay', overlay]).json();
    expect(frames.map(({ frame, found }) => [frame, found])).toEqual(
      Array.from({ length: 12 }, (_, frame) => [frame, true]),
    );
    expect(readdirSync(masks)).toHaveLength(12);
    expect(existsSync(join(masks, 'pass-000011.png'))).toBe(true);
    expect(ffmpeg(['-i', overlay, '-f', 'rawvideo', '-pix_fmt', 'gray', '-'])).toHaveLength(12 * 640 * 360);
  });

  test('turns a video upright that was filmed on its side', () => {
    const path = join(dir, 'phone.mp4');
    ffmpeg(['-i', video, '-vf', 'transpose=cclock', '-c:v', 'mpeg4', '-q:v', '1', path]);
    // The track's matrix, which starts 44 bytes into its header, says to turn it clockwise.
    const bytes = readFileSync(path);
    for (const [place, value] of [0, 0x10000, 0, -0x10000, 0].entries())
      bytes.writeInt32BE(value, bytes.lastIndexOf('tkhd') + 44 + 4 * place);
    expect(cutline(['detect', writeFile(path, bytes), '--json']).json()[0]).toMatchObject({
      ...SMALL,
      line: { cropSide: 'right' },
    });
  });

  test('reads bare JPEGs one after another as a video', () => {
    ffmpeg(['-i', video, '-c:v', 'copy', '-f', 'mjpeg', join(dir, 'pass.MJPEG')]);
    expect(cutline(['detect', join(dir, 'pass.MJPEG'), '--json']).json()).toHaveLength(12);
  });

  test.skipIf(process.platform !== 'linux')('fails, and does not fall back, when the named back end cannot run', () => {
    const noGpu = { VK_DRIVER_FILES: join(dir, 'none.json'), VK_ICD_FILENAMES: join(dir, 'none.json') };
    expect(cutline(['detect', field, '--backend', 'webgpu'], noGpu)).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(/^cutline: the webgpu back end cannot run: .*\n$/),
    });
  });
});

test.each([
  [['detcet'], "unknown command 'detcet'"],
  [['detect', field, '--backend', 'gpu'], 'Allowed choices'],
  [['detect', field, '--model', field], `${field}: not an ONNX model`],
  [['serve', '--port', '70000'], 'from 0 to 65535'],
  [['serve', '--source', join(dir, 'gone.mp4'), '--data-dir', dir], 'gone.mp4: no such file or folder'],
  [['train', field, '--out', join(dir, 'a.onnx')], `${field}: not valid JSON`],
])('a mistake gets one line: %j', (args, cause) => {
  const { status, stderr } = cutline(args);
  expect(status).toBe(1);
  expect(stderr.trim().split('\n')).toEqual([expect.stringContaining(cause)]);
});
