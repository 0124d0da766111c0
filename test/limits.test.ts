// Input past a limit is refused in one line and in little memory, and no input upsets a parser.
import { readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import * as fc from 'fast-check';
import { strToU8, zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { readSettings } from '../src/app/settings-store.ts';
import { parseAvFoundationList, parseDirectShowList } from '../src/capture/cameras.ts';
import { parseFrameLine } from '../src/capture/decoder.ts';
import { pixmapCutter } from '../src/capture/packets.ts';
import { marksSchema } from '../src/contract/marks.ts';
import { DEFAULT_SETTINGS, TYPICAL_GEOMETRY, settingsSchema } from '../src/contract/settings.ts';
import { parseModel } from '../src/engine/model-file.ts';
import { SHIPPED_EDGE_MODEL } from '../src/engine/paths.ts';
import { readArchive } from '../src/training/label-archive.ts';
import { parseFrames } from '../src/training/label-file.ts';
import { parseLabelMe } from '../src/training/labelme.ts';
import { cutline } from './support/cli.ts';
import { demoView, scratchDir, writeFile, writePng } from './support/files.ts';

const dir = scratchDir();
const json = (value: unknown) => strToU8(JSON.stringify(value));

describe('under a cap of 300 MB on the heap', () => {
  const sparse = (name: string, head: Uint8Array | string, bytes: number) => {
    truncateSync(writeFile(join(dir, name), head), bytes);
    return join(dir, name);
  };
  const labels = (text: string) => ['eval', writeFile(join(dir, 'labels.json'), text)];
  const png = () => readFileSync(writePng(join(dir, 'small.png'), demoView({ width: 64, height: 36 })));
  const claimingToBeHuge = () => {
    const bytes = png();
    for (const at of [16, 20]) bytes.writeUInt32BE(12_000, at);
    bytes.writeUInt32BE(crc32(bytes.subarray(12, 29)), 29);
    return writeFile(join(dir, 'huge.png'), bytes);
  };

  test.each([
    ['a picture of 144 megapixels', () => ['detect', claimingToBeHuge()], 'limit of 120 megapixels'],
    ['a picture file of 3 GB', () => ['detect', sparse('long.png', png(), 3e9)], 'limit of 500 MB'],
    ['a model of 3 GB', () => ['detect', dir, '--model', sparse('long.onnx', '', 3e9)], 'limit of 200 MB'],
    ['a label file of 3 GB', () => ['eval', sparse('long.json', '', 3e9)], 'limit of 50 MB'],
    ['too many frames', () => labels(`{"frames":[${'{"image":"a"},'.repeat(100_000)}{}]}`), 'limit of 100000'],
    ['too many boxes', () => labels(`{"frames":[{"image":"a","boxes":[${'0,'.repeat(5e6)}0]}]}`), 'frames[0].boxes'],
    ['too many objects', () => labels(`{"frames":[${'{},'.repeat(15e6)}{}]}`), 'limit of 2000000'],
    ['endless nesting', () => labels('['.repeat(2e7) + ']'.repeat(2e7)), 'limit of 2000000'],
  ])('%s is refused', (_name, args, cause) => {
    const { status, stderr } = cutline(args(), { NODE_OPTIONS: '--max-old-space-size=300' });
    expect([status, ...stderr.trim().split('\n')]).toEqual([1, expect.stringContaining(cause)]);
  });
});

describe('a zip of labels', () => {
  const understated = Buffer.from(zipSync({ 'l.json': new Uint8Array(5e6) }));
  for (const at of [22, understated.lastIndexOf('PK\u0001\u0002') + 24]) understated.writeUInt32LE(100, at);
  const crowded = Object.fromEntries(Array.from({ length: 12_001 }, (_, name) => [name, new Uint8Array()]));
  const frames = Array.from({ length: 2001 }, () => ({ image: 'a.png' }));

  test.each([
    ['an entry that unpacks to more than it says', () => understated, 'damaged'],
    ['too many files', () => zipSync(crowded, { level: 0 }), 'limit of 12000 files'],
    ['more frames than a field holds', () => zipSync({ 'l.json': json({ frames }), 'a.png': json(0) }), '2000 frames'],
  ])('with %s is refused', (_name, bytes, cause) => expect(readArchive(bytes())).rejects.toThrow(cause));
});

describe('fuzzed', () => {
  const places = (value: unknown): string[][] =>
    typeof value === 'object' && value
      ? [[], ...Object.entries(value).flatMap(([key, part]) => places(part).map((rest) => [key, ...rest]))]
      : [[]];
  const replaced = (value: object, [key, ...rest]: string[], part: unknown): unknown =>
    key === undefined
      ? part
      : Object.assign(structuredClone(value), { [key]: replaced(value[key as keyof object], rest, part) });
  /** A good example with any one part changed, which reaches deeper than noise does. */
  const withOnePartChanged = (example: object) =>
    fc
      .tuple(
        fc.constantFrom(...places(example)),
        fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.double(), fc.constant(undefined)),
      )
      .map(([place, part]) => replaced(example, place, part));
  const withBytesChanged = (bytes: Uint8Array, from = 0) =>
    fc
      .array(fc.tuple(fc.integer({ min: from, max: bytes.length - 1 }), fc.nat(255)), { minLength: 1, maxLength: 3 })
      .map((changes) => {
        const changed = new Uint8Array(bytes);
        for (const [at, byte] of changes) changed[at] = byte;
        return changed;
      });
  /** A refusal says what is wrong with the input; it is not a `TypeError` that we ran into. */
  const readsOrRefuses = <Input, Output>(
    inputs: fc.Arbitrary<Input>,
    read: (input: Input) => Output | Promise<Output>,
    check: (output: Output) => unknown,
  ) =>
    fc.assert(
      fc.asyncProperty(inputs, async (input) => {
        const [outcome] = await Promise.allSettled([(async () => read(input))()]);
        if (outcome.status === 'fulfilled') check(outcome.value);
        else expect(outcome.reason.name, outcome.reason.message).toMatch(/^(Syntax)?Error$/);
      }),
    );
  const points = [
    [1, 2],
    [30, 4],
    [5, 60],
  ];
  const frame = {
    image: 'a.png',
    line: { x0: 1, x1: 2, cropSide: 'left', rows: [0, 9] },
    boxes: [{ class: 'uncut', x: 1, y: 2, width: 3, height: 4 }],
    polygons: [{ class: 'harvested', points }],
  };
  const survivesSaving = (marks: unknown) => marksSchema.parse(JSON.parse(JSON.stringify(marks)));

  test('label files give marks that can be stored', () =>
    readsOrRefuses(withOnePartChanged({ frames: [frame] }), parseFrames, (read) => read.map(survivesSaving)));

  test('LabelMe files give marks that can be stored', () => {
    const shapes = [
      { label: 'crop', shape_type: 'rectangle', points: points.slice(1) },
      { label: 'crop', shape_type: 'polygon', points },
    ];
    const example = { imagePath: 'a.png', imageData: 'AAAA', imageWidth: 64, imageHeight: 64, shapes };
    return readsOrRefuses(withOnePartChanged(example), parseLabelMe, ({ marks }) => survivesSaving(marks));
  });

  test('a damaged zip never gives other marks or another picture', async () => {
    const zip = zipSync(
      { 'l.json': json({ frames: [frame] }), 'a.png': strToU8('a picture') },
      { level: 0, mtime: 1e12 },
    );
    const whole = await readArchive(zip);
    await readsOrRefuses(withBytesChanged(zip), readArchive, (read) => expect(read).toEqual(whole));
  });

  test('a model whose card is damaged still has its known answer', () => {
    const bytes = readFileSync(SHIPPED_EDGE_MODEL);
    const read = (changed: Uint8Array) => parseModel('a.onnx', changed);
    return readsOrRefuses(withBytesChanged(bytes, bytes.lastIndexOf('cutline.card')), read, ({ card }) =>
      expect(card.knownAnswer.length).toBeGreaterThan(0),
    );
  });

  test('settings always give some to start on, unless they are from a newer release', () => {
    const machines = [{ name: 'A', sourceKey: 'camera:0', geometry: TYPICAL_GEOMETRY, trims: {} }];
    return fc.assert(
      fc.asyncProperty(withOnePartChanged({ ...DEFAULT_SETTINGS, machines }), async (changed) => {
        writeFile(join(dir, 'settings.json'), JSON.stringify(changed) ?? '');
        await readSettings(dir).then(
          ({ settings }) => settingsSchema.parse(settings),
          (error) => expect(error.message).toContain('newer Cutline'),
        );
      }),
    );
  });

  test("any camera's name comes through ffmpeg's lists whole", () =>
    fc.assert(
      fc.property(fc.string({ unit: 'grapheme', minLength: 1 }), (name) => {
        expect(parseDirectShowList([`[dshow @ 01] [info] "${name}" (video)`])).toEqual([{ id: name, name }]);
        expect(parseAvFoundationList([`[AVFoundation indev @ 0x7f] [info] [0] ${name}`])).toEqual([{ id: name, name }]);
      }),
    ));

  test("ffmpeg's frame lines give a finite time or nothing", () =>
    fc.assert(
      fc.property(fc.oneof(fc.string(), fc.double().map(String)), (time) => {
        const facts = parseFrameLine(`[info] n:   3 pts:   9 pts_time:${time} pos: 0 fmt:rgb24 sar:1/1 s:64x36 i:P`);
        expect(Number.isFinite(facts?.timeMs ?? 0)).toBe(true);
      }),
    ));

  test('pixels that look like headers do not upset the cutting of pictures', () => {
    const pixels = fc
      .array(fc.constantFrom('P6\n', '1 1', '\n25', '5\n\n'), { minLength: 1 })
      .map((parts) => parts.join(''));
    return fc.assert(
      fc.property(fc.array(pixels), fc.integer({ min: 1, max: 50 }), (pictures, chunkBytes) => {
        const stream = Buffer.from(pictures.map((text) => `P6\n${text.length / 3} 1\n255\n${text}`).join(''));
        const [cutter, cut] = [pixmapCutter(), [] as Buffer[]];
        for (let at = 0; at < stream.length; at += chunkBytes)
          cut.push(...cutter.push(stream.subarray(at, at + chunkBytes)));
        expect(cut.map(String)).toEqual(pictures);
      }),
    );
  });
});
