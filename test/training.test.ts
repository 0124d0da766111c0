import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { HARVESTED, UNCUT, UNLABELLED, type LabelledPicture } from '../src/contract/picture.ts';
import { Random } from '../src/contract/random.ts';
import type { EdgeLine } from '../src/contract/sighting.ts';
import { readModel } from '../src/engine/model-file.ts';
import { renderOverheadView } from '../src/sim/overhead-view.ts';
import { fitCalibration } from '../src/training/calibration.ts';
import { parseLabels, readLabelSet } from '../src/training/label-file.ts';
import { readLabelledFrame } from '../src/training/labelled-frames.ts';
import { scoreFrame, summarise } from '../src/training/scores.ts';
import { largestSquare, trueLine, trueMask } from '../src/training/truth.ts';
import { regionFraming, viewOf } from '../src/training/views.ts';
import { EVIDENCE_NAMES, type Evidence } from '../src/vision/evidence.ts';
import { scaledLine } from '../src/vision/line.ts';
import { cutline } from './support/cli.ts';
import { scratchDir, writeFile, writePng } from './support/files.ts';

const dir = scratchDir();
const SIZE = { width: 320, height: 240 };
const writeLabels = (name: string, frames: object[]) => writeFile(join(dir, name), JSON.stringify({ frames }));

/** A green crop in stripes beside grainy grey stubble: the opposite of all that the shipped model knows. */
function oddField(seed: number): LabelledPicture {
  const random = new Random(seed);
  const [top, bottom, side] = [random.between(110, 210), random.between(110, 210), random.sign()];
  const rgb = new Uint8Array(320 * 240 * 3);
  const classes = new Uint8Array(320 * 240).map((_, pixel) => {
    const across = (pixel % 320) - top - ((bottom - top) * pixel) / 320 / 240;
    const gain = across * side > 0 ? 1 + 0.2 * Math.sin(across / 1.5) : random.between(0.7, 1.2);
    rgb.set(
      (across * side > 0 ? [90, 150, 70] : [150, 140, 130]).map((level) => level * gain),
      pixel * 3,
    );
    return across * side > 0 ? UNCUT : HARVESTED;
  });
  return { ...SIZE, rgb, classes };
}

function savedFrame(name: string, view: LabelledPicture) {
  writePng(join(dir, `${name}.png`), view);
  writePng(join(dir, `${name}-mask.png`), trueMask(view));
  const line = trueLine(view);
  const boxes = (['uncut', 'harvested'] as const).map((kind, index) => ({
    class: kind,
    ...largestSquare(view, index, 10),
  }));
  return { image: `${name}.png`, mask: `${name}-mask.png`, line: line && scaledLine(line, view.width), boxes };
}

const odd = Array.from({ length: 10 }, (_, seed) => savedFrame(`odd${seed}`, oddField(seed)));
const testFile = writeLabels('test.json', odd.slice(4));

describe('label files', () => {
  test('may have a byte-order mark, Windows paths and any letter case', async () => {
    const text =
      '\uFEFF{"frames":[{"image":"images\\\\a b.jpg","line":{"x0":1,"x1":2,"cropSide":"Left"}},{"image":"b.jpg","line":null}]}\r\n';
    expect((await readLabelSet(writeFile(join(dir, 'typed.json'), text))).frames).toEqual([
      { image: join(dir, 'images', 'a b.jpg'), line: { x0: 1, x1: 2, cropSide: 'left' } },
      { image: join(dir, 'b.jpg'), line: null },
    ]);
  });

  test('a fault is named by its place', () => {
    expect(() =>
      parseLabels(JSON.parse('{"frames":[{"image":"a"},{"image":"b","boxes":[{"class":"wheat"}]}]}'), dir),
    ).toThrow('frames[1].boxes[0].class: ');
  });

  test('any JSON is either read or refused with a one-line reason', async () => {
    const frame = fc.dictionary(fc.constantFrom('image', 'mask', 'line', 'boxes'), fc.jsonValue({ maxDepth: 2 }));
    await fc.assert(
      fc.property(fc.oneof(fc.jsonValue(), fc.record({ frames: fc.array(frame, { maxLength: 2 }) })), (json) => {
        let outcome: unknown;
        try {
          outcome = parseLabels(json, dir).every(({ image }) => image === resolve(image));
        } catch (error) {
          outcome = error instanceof Error && error.name === 'Error' && !error.message.includes('\n');
        }
        expect(outcome).toBe(true);
      }),
    );
  });

  test('a line labels a band on either hand, and a box outranks it', async () => {
    const boxes = [{ class: 'harvested' as const, x: 96, y: 0, width: 32, height: 240 }];
    const { classes } = await readLabelledFrame(
      { image: join(dir, 'odd0.png'), line: { x0: 160, x1: 160, cropSide: 'left' }, boxes },
      { width: 10, height: 2 },
    );
    expect([...classes.subarray(0, 10)]).toEqual([
      UNLABELLED,
      UNLABELLED,
      UNCUT,
      HARVESTED,
      UNCUT,
      HARVESTED,
      HARVESTED,
      HARVESTED,
      UNLABELLED,
      UNLABELLED,
    ]);
  });

  test.each([
    [{ width: 100, height: 200, level: 255 }, 'the mask is 100×200 but its image is 320×240'],
    [{ ...SIZE, level: 1 }, 'standing crop, or a row, must be white'],
  ])('a mask that cannot be right is refused', async ({ width, height, level }, cause) => {
    const mask = writePng(join(dir, 'wrong.png'), {
      width,
      height,
      values: new Uint8Array(width * height).fill(level),
    });
    await expect(readLabelledFrame({ image: join(dir, 'odd0.png'), mask }, SIZE)).rejects.toThrow(cause);
  });
});

test('scores are as defined', () => {
  const size = { width: 4, height: 2 };
  const plane = (...row: number[]) => ({ ...size, values: Uint8Array.from([...row, ...row]) });
  const seen = { mask: plane(255, 255, 0, 0), fieldMask: plane(255, 255, 255, 255), cropShare: 0.5, confidence: 1 };
  const given = (line: EdgeLine) => ({ ...seen, edge: { line, boundary: [] } });
  const truth = { size, mask: plane(255, 0, 0, 0), line: { x0: 0.5, x1: 0.5, cropSide: 'left' as const } };
  const none = { ...seen, reason: 'no-edge' as const };
  expect(
    summarise([
      scoreFrame(given({ x0: 0.05, x1: 0.55, cropSide: 'left' }), truth),
      scoreFrame(given({ x0: 0.5, x1: 0.5, cropSide: 'right' }), truth),
      scoreFrame(given({ x0: 0.75, x1: 0.75, cropSide: 'left' }), truth),
      scoreFrame(none, truth),
      scoreFrame(given(truth.line), { size, line: null }),
      scoreFrame(none, { size, line: null }),
      scoreFrame(given(truth.line), { size }),
    ]),
  ).toEqual({
    frames: 7,
    lines: 3,
    iou: 0.5,
    found: 0.75,
    lateralError: 0.1,
    angularErrorDeg: 15,
    misleading: 0.6667,
    falseLines: 0.5,
  });
});

test('calibration recovers a known law, and gives no weight to evidence that points the wrong way', () => {
  const random = new Random(1);
  const trials = Array.from({ length: 5000 }, () => {
    const evidence = Object.fromEntries(EVIDENCE_NAMES.map((name) => [name, random.normal()])) as Evidence;
    return { evidence, right: random.chance(1 / (1 + Math.exp(-1 - 2 * evidence.lean + 0.3 * evidence.coverage))) };
  });
  const { bias, weights } = fitCalibration(trials);
  expect([Math.abs(bias - 1) < 0.15, Math.abs(weights.lean - 2) < 0.2, weights.coverage]).toEqual([true, true, 0]);
});

describe('cutline train', () => {
  const trained = (name: string, labels: string, ...args: string[]) => {
    expect(cutline(['train', labels, '--out', join(dir, name), '--effort', '25', ...args])).toMatchObject({
      status: 0,
      stderr: '',
    });
    return join(dir, name);
  };
  const scored = (...args: string[]) => cutline(['eval', testFile, '--json', ...args]).json()[0];
  const only = (kind: 'boxes' | 'line' | 'mask') =>
    writeLabels(
      `${kind}.json`,
      odd.slice(0, 4).map((frame) => ({ image: frame.image, [kind]: frame[kind] })),
    );

  test('the shipped model gives no line in the odd field', () =>
    expect(scored()).toMatchObject({ frames: 6, found: 0 }));

  test.each(['boxes', 'line', 'mask'] as const)('teaches it from %s', (kind) => {
    const scores = scored('--model', trained(`${kind}.onnx`, only(kind)));
    expect(scores).toMatchObject({ found: 1, misleading: 0 });
    expect(scores.iou).toBeGreaterThan(0.95);
    expect(scores.lateralError).toBeLessThan(0.013);
  });

  test('teaches it from folders of cut-outs', () => {
    for (const [seed, { boxes }] of odd.slice(0, 4).entries()) {
      for (const box of boxes) {
        const size = { width: 70, height: 70 };
        writePng(
          join(dir, 'cut-outs', box.class.toUpperCase(), `${seed}.png`),
          viewOf(oddField(seed), regionFraming({ ...box, ...size }, size), size),
        );
      }
    }
    expect(scored('--model', trained('cut-outs.onnx', join(dir, 'cut-outs'))).iou).toBeGreaterThan(0.9);
  });

  test('one seed gives the same file twice', () => {
    const [first, again, other] = ['7', '7', '8'].map((seed) =>
      readFileSync(trained('seeded.onnx', only('boxes'), '--effort', '2', '--seed', seed)),
    );
    expect([first.equals(again), first.equals(other)]).toEqual([true, false]);
  });

  test('a missing picture is reported, and the rest are learnt from', async () => {
    const labels = writeLabels('gap.json', [odd[0], { ...odd[1], image: 'gone.png' }]);
    const { status, stderr } = cutline(['train', labels, '--out', join(dir, 'gap.onnx'), '--effort', '1']);
    expect([status, stderr]).toEqual([1, `cutline: ${join(dir, 'gone.png')}: no such file or folder\n`]);
    expect((await readModel(join(dir, 'gap.onnx'))).card.data[0]).toMatch(/gap.json: 1 of 2 frames/);
  });

  test('labels of one class alone are refused', () => {
    const labels = writeLabels('one.json', [{ image: odd[0].image, boxes: odd[0].boxes.slice(0, 1) }]);
    expect(cutline(['train', labels, '--out', join(dir, 'one.onnx')])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(`${labels}: no label marks a patch of harvested`),
    });
  });

  test('the general recipe runs from start to card', async () => {
    const fields = [0, 1, 2].map((field) =>
      writeLabels(
        `field${field}.json`,
        [0, 1, 2, 3, 4].map((frame) => ({
          ...savedFrame(`f${field}-${frame}`, renderOverheadView(10 * field + frame, SIZE)),
          boxes: undefined,
        })),
      ),
    );
    const { card } = await readModel(
      trained(
        'general.onnx',
        fields[0],
        ...fields.slice(1),
        '--method',
        'general',
        '--effort',
        '2',
        '--credit',
        'Simulated.',
      ),
    );
    expect(card.data.at(-1)).toBe('Simulated.');
    expect(card.scores['kept-out frames of the training fields'].frames).toBe(3);
    expect(card.scores['left out: all'].iou).toBeGreaterThan(0.5);
  });
});
