import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { clamp } from '../src/contract/numbers.ts';
import { Random } from '../src/contract/random.ts';
import type { CropSide, EdgeLine, Sighting } from '../src/contract/sighting.ts';
import { renderOverheadView } from '../src/sim/overhead-view.ts';
import { CELLS, VIEW_SIZE, exampleOf, writeExample } from '../src/training/examples.ts';
import { findBoundary } from '../src/vision/boundary.ts';
import { classGrid, maskOut } from '../src/vision/class-grid.ts';
import { contrastSides } from '../src/vision/contrast.ts';
import { EdgeTracker } from '../src/vision/edge-tracker.ts';
import { columnAt, fitLine } from '../src/vision/line.ts';
import { chanceAt, enlargeMask } from '../src/vision/mask.ts';
import { sharpen } from '../src/vision/sharpen.ts';
import { TEXTURE_PLANES, TextureReader } from '../src/vision/texture.ts';

const between = (min: number, max: number) =>
  fc.integer({ min: min * 1000, max: max * 1000 }).map((value) => value / 1000);
const anyLine = fc.record({
  x0: between(0.15, 0.85),
  x1: between(0.15, 0.85),
  cropSide: fc.constantFrom<CropSide>('left', 'right'),
});

/** From the log odds of crop at each cell's centre. */
function gridOf(marginAt: (x: number, y: number) => number) {
  const scores = new Float32Array(3 * CELLS).fill(-30, 2 * CELLS);
  for (let cell = 0; cell < CELLS; cell++)
    scores[cell] = marginAt(((cell % 32) + 0.5) / 32, (Math.floor(cell / 32) + 0.5) / 32);
  return classGrid(scores, { width: 32, height: 32 });
}

const gridOfLine = (line: EdgeLine) =>
  gridOf((x, y) => clamp((line.cropSide === 'right' ? 100 : -100) * (x - columnAt(line, y)), -8, 8));

function pictureOf(colourAt: (x: number, y: number) => number[]) {
  const rgb = new Uint8Array(256 * 256 * 3);
  for (let pixel = 0; pixel < 256 * 256; pixel++) rgb.set(colourAt(pixel % 256, pixel >> 8), 3 * pixel);
  return { ...VIEW_SIZE, rgb };
}

test('a line is fitted by least squares of x on y', () => {
  const fit = fitLine([
    { x: 0.2, y: 0 },
    { x: 0.6, y: 0.5 },
    { x: 0.4, y: 1 },
  ]);
  expect([fit.x0, fit.x1, fit.scatter]).toEqual([
    expect.closeTo(0.3),
    expect.closeTo(0.5),
    expect.closeTo(Math.sqrt(0.02), 6),
  ]);
});

describe('the boundary', () => {
  test('is found on either side, to a fraction of a cell', async () => {
    await fc.assert(
      fc.property(anyLine, (line) => {
        const found = findBoundary(gridOfLine(line));
        expect(found?.cropSide).toBe(line.cropSide);
        expect(found?.fit).toMatchObject({ x0: expect.closeTo(line.x0, 2), x1: expect.closeTo(line.x1, 2) });
      }),
    );
  });

  test('is not found in solid crop, solid stubble or across the end of the crop', () => {
    expect(
      [() => 8, () => -8, (_x: number, y: number) => 100 * (y - 0.5)].map((marginAt) => findBoundary(gridOf(marginAt))),
    ).toEqual([undefined, undefined, undefined]);
  });

  test('keeps to the side being followed on a last strip', () => {
    const strip = gridOf((x) => clamp(100 * (0.2 - Math.abs(x - 0.5)), -8, 8));
    expect(findBoundary(strip, 'right')?.fit.x1).toBeCloseTo(0.3, 2);
    expect(findBoundary(strip, 'left')?.fit.x1).toBeCloseTo(0.7, 2);
  });

  test('takes no points from masked blocks', () => {
    const grid = gridOfLine({ x0: 0.4, x1: 0.6, cropSide: 'left' });
    maskOut(
      grid,
      Array.from({ length: 24 }, (_, index) => 24 + index),
    );
    expect(findBoundary(grid)?.points.at(-1)?.y).toBe(15.5 / 32);
  });

  test('is moved to where the crop ends, not to the far side of its shadow, and stays put on an even field', () => {
    const rough = findBoundary(gridOfLine({ x0: 0.5, x1: 0.5, cropSide: 'left' }));
    if (!rough) throw new Error('no boundary');
    const shadowed = pictureOf((x) => (x < 126 ? [170, 130, 60] : x < 130 ? [120, 90, 50] : [200, 170, 110]));
    expect(sharpen(rough, shadowed).fit.x1 * 256).toBeCloseTo(126, 0);
    expect(
      sharpen(
        rough,
        pictureOf(() => [200, 160, 80]),
      ).fit.x1 * 256,
    ).toBeCloseTo(128, 3);
  });
});

describe('texture', () => {
  test('of a mirrored picture is the mirrored texture, as training assumes', () => {
    const view = renderOverheadView(4, VIEW_SIZE);
    const mirrored = pictureOf((x, y) => [...view.rgb.subarray((y * 256 + 255 - x) * 3, (y * 256 + 256 - x) * 3)]);
    const flipped = new Float32Array(TEXTURE_PLANES * CELLS);
    writeExample(exampleOf(view), true, flipped, new Float32Array(3 * CELLS));
    const differences = new TextureReader(256, 256)
      .read(mirrored)
      .map((value, index) => Math.abs(value - flipped[index]));
    // Colour is taken from a quarter of the pixels, and a mirror changes which.
    expect(Math.max(...differences.subarray(0, 20 * CELLS))).toBeLessThan(1e-3);
    expect(Math.max(...differences)).toBeLessThan(0.2);
  });

  test('splits a picture of two kinds the way that the network leans, and leaves an even one alone', () => {
    const random = new Random(1);
    const grain = (strength: number) =>
      [200, 160, 80].map(
        (
          (gain) => (level: number) =>
            level * gain
        )(1 - strength * random.next()),
      );
    const leaning = gridOf((x) => -3 - x);
    const read = (strengthAt: (x: number) => number) =>
      new TextureReader(256, 256).read(pictureOf((x) => grain(strengthAt(x))));
    const contrast = contrastSides(
      leaning,
      read((x) => (x < 96 ? 0.5 : 0.1)),
    );
    expect(contrast && findBoundary(contrast.grid)).toMatchObject({
      cropSide: 'left',
      fit: { x1: expect.closeTo(0.375, 1) },
    });
    expect(
      contrastSides(
        leaning,
        read(() => 0.3),
      ),
    ).toBeUndefined();
  });
});

test('an enlarged mask has its outline between the cells', () => {
  const { values } = enlargeMask(
    { width: 2, height: 2, values: Uint8Array.of(255, 0, 255, 0) },
    { width: 6, height: 1 },
  );
  expect([...values]).toEqual([255, 255, 255, 0, 0, 0]);
});

test('at any size, a mask is white where the chance between its cells is over a half', async () => {
  const side = (max: number) => fc.integer({ min: 2, max });
  await fc.assert(
    fc.property(side(12), side(8), side(50), side(20), fc.nat(), (columns, rows, width, height, seed) => {
      const random = new Random(seed);
      const values = Uint8Array.from({ length: columns * rows }, () => random.below(256));
      const mask = { width: columns, height: rows, values };
      const wrong = [...enlargeMask(mask, { width, height }).values].filter((level, at) => {
        const chance = chanceAt(mask, { x: ((at % width) + 0.5) / width, y: (Math.floor(at / width) + 0.5) / height });
        return Math.abs(chance - 0.5) > 0.005 && level !== (chance > 0.5 ? 255 : 0);
      });
      expect(wrong).toEqual([]);
    }),
  );
});

describe('tracking', () => {
  const plane = { width: 2, height: 2, values: new Uint8Array(4) };
  const edgeAt = (x: number, cropSide: CropSide = 'left') => ({
    line: { x0: x, x1: x, cropSide },
    boundary: [
      { x, y: 0.2 },
      { x, y: 0.8 },
    ],
  });
  const seen = { mask: plane, fieldMask: plane, cropShare: 0.5 };
  const sure = (x: number, cropSide?: CropSide): Sighting => ({ ...seen, confidence: 0.99, edge: edgeAt(x, cropSide) });
  const doubtful = (x: number, confidence = 0.7): Sighting => ({
    ...seen,
    confidence,
    reason: 'no-edge',
    doubtfulEdge: edgeAt(x),
  });
  const track = (...sightings: Sighting[]) => {
    const tracker = new EdgeTracker();
    return sightings
      .map((sighting, frame) => tracker.update(sighting, 33 * frame))
      .map(({ edge, reason }) => edge?.line.x1 ?? reason);
  };
  const steady = [sure(0.5), sure(0.5), sure(0.5)];

  test('withholds a single jump or change of side, and follows one that lasts', () => {
    expect(track(...steady, sure(0.8), sure(0.5), sure(0.5, 'right'), sure(0.8), sure(0.8)).slice(3)).toEqual([
      'unsteady',
      0.5,
      'unsteady',
      'unsteady',
      0.8,
    ]);
  });

  test('calms jitter but does not lag behind a real move', () => {
    const [jitter, move] = track(...steady, sure(0.502), sure(0.55)).slice(3);
    expect(jitter).toBeLessThan(0.501);
    expect(move).toBe(0.55);
  });

  test('carries on with a doubtful line, but never starts on one or follows it elsewhere', () => {
    expect(track(doubtful(0.5), ...steady, doubtful(0.5), doubtful(0.6), doubtful(0.5, 0.3))).toEqual([
      'no-edge',
      0.5,
      0.5,
      0.5,
      0.5,
      'no-edge',
      'no-edge',
    ]);
  });
});
