import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Comparison } from '../src/compare/comparison.ts';
import { anovaOf, leastSignificantDifference, lettersOf, sampleOf, type Anova } from '../src/compare/statistics.ts';
import { Random } from '../src/contract/random.ts';
import { SHIPPED_EDGE_MODEL } from '../src/engine/paths.ts';
import { deeplabNetwork } from '../src/published/training/deeplab-line.ts';
import { FCN8S } from '../src/published/training/fcn8s.ts';
import { columnAt } from '../src/vision/line.ts';
import { cutline } from './support/cli.ts';
import { scratchDir, writeFile, writePng } from './support/files.ts';
import { randomTrunk } from './support/safetensors.ts';

describe('statistics', () => {
  // The cotton tensile-strength experiment of Montgomery's Design and Analysis of Experiments.
  test('a textbook example', () => {
    const groups = [
      [7, 7, 15, 11, 9],
      [12, 17, 12, 18, 18],
      [14, 18, 18, 19, 19],
      [19, 25, 22, 19, 23],
      [7, 10, 11, 15, 11],
    ].map(sampleOf);
    const anova = anovaOf(groups) as Anova;
    expect(anova).toEqual({
      f: expect.closeTo(14.76, 2),
      p: expect.closeTo(9.1e-6, 7),
      freedomBetween: 4,
      freedomWithin: 20,
      meanSquareWithin: expect.closeTo(8.06, 2),
    });
    expect(leastSignificantDifference(anova, groups[0], groups[1])).toBeCloseTo(3.75, 2);
    expect(lettersOf(groups, anova, 'highest')).toEqual(['c', 'b', 'b', 'a', 'c']);
  });

  test('groups of any size share a letter exactly when they do not differ', async () => {
    const group = fc.record({
      count: fc.integer({ min: 2, max: 60 }),
      mean: fc.integer({ min: 0, max: 30 }),
      deviation: fc.integer({ min: 0, max: 15 }),
    });
    await fc.assert(
      fc.property(fc.array(group, { minLength: 2, maxLength: 7 }), (groups) => {
        const anova = anovaOf(groups) as Anova;
        const letters = lettersOf(groups, anova, 'lowest');
        for (const [at, first] of groups.entries()) {
          for (const [other, second] of groups.entries()) {
            const isApart = Math.abs(first.mean - second.mean) > leastSignificantDifference(anova, first, second);
            const shareOne = letters[at].split('').some((letter) => letters[other].includes(letter));
            expect(shareOne).toBe(!(isApart && anova.p < 0.05));
          }
        }
      }),
    );
  });
});

const dir = scratchDir();
const SIDE_PX = 96;

/** Green beside brown, or two green rows on brown: easy enough to learn in a few steps. */
function easyFrames(name: string, kind: 'edge' | 'lane', count: number, seed: number) {
  const random = new Random(seed);
  const size = { width: SIDE_PX, height: SIDE_PX };
  const frames = Array.from({ length: count }, (_, index) => {
    const line = { x0: random.between(0.4, 0.6), x1: random.between(0.4, 0.6) };
    const cropSide = index % 2 ? 'left' : 'right';
    const values = Uint8Array.from({ length: SIDE_PX ** 2 }, (__, pixel) => {
      const offset = ((pixel % SIDE_PX) + 0.5) / SIDE_PX - columnAt(line, pixel / SIDE_PX ** 2);
      const isGreen = kind === 'edge' ? offset < 0 === (cropSide === 'left') : Math.abs(Math.abs(offset) - 0.2) < 0.04;
      return isGreen ? 255 : 0;
    });
    const rgb = Uint8Array.from(
      { length: 3 * values.length },
      (__, at) => (values[Math.floor(at / 3)] ? [70, 150, 50] : [160, 120, 100])[at % 3] + random.below(8),
    );
    return {
      image: writePng(join(dir, name, `${index}.png`), { ...size, rgb }),
      mask: writePng(join(dir, name, `${index}-mask.png`), { ...size, values }),
      line: { x0: line.x0 * SIDE_PX, x1: line.x1 * SIDE_PX, ...(kind === 'edge' && { cropSide }) },
    };
  });
  return writeFile(join(dir, name, 'labels.json'), JSON.stringify({ frames }));
}

const edges = ['--train', easyFrames('edges', 'edge', 4, 1), '--test', easyFrames('<b>edges', 'edge', 3, 2)];
const lanes = ['--train', easyFrames('lanes', 'lane', 6, 3), '--test', easyFrames('more lanes', 'lane', 3, 4)];
const kept = join(dir, 'kept');

function compare(...args: string[]): Comparison {
  const result = cutline(['compare', ...args, '--backend', 'cpu', '--keep', kept, '--json']);
  expect(result.stderr.replace('cutline: building\n', '')).toBe('');
  return result.json()[0];
}

describe('cutline compare', () => {
  test('trains, scores and reports the edge methods, whose models the other commands run', () => {
    const trunk = writeFile(join(dir, 'vgg.safetensors'), randomTrunk(FCN8S));
    const report = join(dir, 'report.html');
    const choices = ['--methods', 'wscas,IPC, fcn8s', '--effort', '2', '--trunk', trunk, '--report', report];
    const { methods, anova } = compare(...edges, ...choices);
    expect(methods.map(({ name }) => name)).toEqual(['wscas', 'ipc', 'fcn8s']);
    for (const method of methods) {
      expect(method).toMatchObject({ frames: 3, underTrained: true });
      expect(method.trainingSeconds).toBeGreaterThan(0);
    }
    // A dozen steps on a random trunk show only that fcn8s runs.
    for (const method of methods.slice(0, 2)) {
      expect(method).toMatchObject({ found: 1, misleading: 0 });
      expect(method.iou, method.name).toBeGreaterThan(0.8);
    }
    expect(anova.iou).toMatchObject({ freedomBetween: 2, freedomWithin: 6 });
    const page = readFileSync(report, 'utf8');
    expect([page.match(/<svg /g)?.length, page.match(/<img /g)?.length]).toEqual([4, 12]);
    expect(page).toContain('&lt;b&gt;edges');

    const wscas = join(kept, 'wscas.onnx');
    const [scores] = cutline(['eval', edges[3], '--model', wscas, '--backend', 'wasm', '--json']).json();
    expect(scores.iou).toBeCloseTo(methods[0].iou as number, 2);
    const ready = cutline(['compare', '--test', edges[3], '--models', wscas, SHIPPED_EDGE_MODEL, '--backend', 'cpu']);
    expect(ready.stdout).toMatch(/^wscas \* +3 +0\.\d+ ± .* \d+ s\nedge +3 .* -\nANOVA/m);
  });

  const trunk = join(dir, 'resnet.safetensors');
  test('trains the row methods', () => {
    writeFile(trunk, randomTrunk(deeplabNetwork({ sidePx: 128, decoder: true })));
    const names = 'multi-roi,deeplab-line-128,deeplab-line-128-no-decoder';
    const { methods } = compare(...lanes, '--target', 'lane', '--methods', names, '--effort', '1', '--trunk', trunk);
    expect(methods.map(({ found, iou }) => [found, iou !== null])).toEqual([
      [1, true],
      [1, true],
      [1, false],
    ]);
    expect(methods[0].iou).toBeGreaterThan(0.85);
    expect(methods[0].lateralError).toBeLessThan(0.01);
  });

  test('trains by one method alone, and gives the same file twice', () => {
    const [first, second] = ['first.onnx', 'second.onnx'].map((name) => {
      const out = join(dir, name);
      const { stdout } = cutline([
        'train',
        edges[1],
        '--method',
        'wscas',
        '--effort',
        '1',
        '--backend',
        'cpu',
        '--out',
        out,
      ]);
      expect(stdout).toContain('under-trained');
      return readFileSync(out);
    });
    expect(first.equals(second)).toBe(true);
  });

  test.each([
    [[...lanes, '--mode', 'row', '--methods', 'multi-roi'], 'the method multi-roi needs --target lane'],
    [[...edges, '--methods', 'deeplab-line'], 'the method deeplab-line needs --mode row'],
    [[...edges, '--methods', 'magic'], 'The methods are teach, general, wscas'],
    [[...edges, '--report', join(dir, 'report.txt')], 'must end in .html'],
    [edges.slice(2), 'give --train to train methods, or --models'],
  ])('refuses bad choices before any training: %#', (args, cause) => {
    expect(cutline(['compare', ...args])).toMatchObject({ status: 1, stderr: expect.stringContaining(cause) });
  });
});
