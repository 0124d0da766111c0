import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Random } from '../src/contract/random.ts';
import type { Tensors } from '../src/contract/session.ts';
import { openSession } from '../src/engine/session.ts';
import type { Layers, Tensor } from '../src/nets/layers.ts';
import { trainingGraph, type Objective } from '../src/nets/training-graph.ts';
import { houghEdge } from '../src/published/reading/hough-edge.ts';
import { removeIslands } from '../src/published/reading/islands.ts';
import { laneBetweenRows } from '../src/published/reading/sliding-windows.ts';
import { fit } from '../src/published/training/fitting.ts';
import * as more from '../src/published/training/more-layers.ts';
import { readTrunk } from '../src/published/training/trunk-weights.ts';
import { columnAt } from '../src/vision/line.ts';
import { scratchDir, writeFile } from './support/files.ts';
import { safetensors } from './support/safetensors.ts';

const LAYERS: Record<string, (layers: Layers, maps: Tensor) => Tensor> = {
  'max-pooling': more.maxPool,
  flattening: more.flatten,
  sigmoid: more.sigmoid,
  softmax: more.softmax,
  'the first of a batch': (layers, maps) => more.firstOf(layers, maps, 2),
  'bilinear ×2': (layers, maps) => more.bilinear(layers, maps, 2),
  'bilinear ×4': (layers, maps) => more.bilinear(layers, maps, 4),
  'spreading and joining': (layers, maps) =>
    more.concat(layers, [more.spread(layers, layers.globalMean(maps), maps), maps]),
};

async function expectTrueGradients(layer: (typeof LAYERS)[string], loss: typeof more.meanSquaredError) {
  const shape = [3, 2, 4, 6] as const;
  const objective: Objective = (layers, input, target) => {
    const output = layer(layers, layers.conv('stem', input, { channels: 3, linear: true }));
    return loss(layers, output, target('truth', output.shape));
  };
  const { model, parameters, targetShapes } = trainingGraph(objective, shape, false);
  const random = new Random(3);
  const feeds: Tensors = {};
  const shapes = { input: shape, ...targetShapes, ...Object.fromEntries(parameters.map((p) => [p.name, p.shape])) };
  for (const [name, dims] of Object.entries<readonly number[]>(shapes)) {
    const length = dims.reduce((product, side) => product * side);
    feeds[name] = { data: Float32Array.from({ length }, () => 0.6 * random.normal()), dims };
  }
  const session = await openSession(model, 'cpu', 1);
  const gradients = await session.run(feeds);
  for (const { name } of parameters) {
    const values = feeds[name].data;
    const found = gradients[`${name}.gradient`].data;
    for (const [index, original] of values.entries()) {
      const lossAt = async (value: number) => {
        values[index] = value;
        return (await session.run(feeds)).loss.data[0];
      };
      const slope = ((await lossAt(original + 2e-3)) - (await lossAt(original - 2e-3))) / 4e-3;
      values[index] = original;
      expect(Math.abs(found[index] - slope), name).toBeLessThan(0.02 * Math.max(...found.map(Math.abs)));
    }
  }
}

describe('gradients agree with finite differences', () => {
  test.each(Object.keys(LAYERS))('%s', (name) => expectTrueGradients(LAYERS[name], more.meanSquaredError));
  test('root mean squared errors', () =>
    expectTrueGradients((layers, maps) => layers.globalMean(maps), more.summedRootMeanSquaredErrors));
});

function plane(width: number, height: number, isSet: (x: number, y: number) => boolean) {
  const values = Uint8Array.from({ length: width * height }, (_, cell) =>
    isSet(((cell % width) + 0.5) / width, (Math.floor(cell / width) + 0.5) / height) ? 255 : 0,
  );
  return { width, height, values };
}
const between = (min: number, max: number) => fc.double({ min, max, noNaN: true });
const lines = (min: number, max: number) => fc.record({ x0: between(min, max), x1: between(min, max) });

test('the Hough edge finder finds a straight edge on either hand, past an island and a hole', async () => {
  await fc.assert(
    fc.property(lines(0.25, 0.75), fc.constantFrom('left', 'right'), (line, cropSide) => {
      const isCrop = (x: number, y: number) => x < columnAt(line, y) === (cropSide === 'left');
      const isSpeck = (x: number, y: number) => Math.abs(Math.abs(x - 0.5) - 0.4) < 0.04 && Math.abs(y - 0.5) < 0.1;
      const mask = plane(45, 45, (x, y) => isCrop(x, y) !== isSpeck(x, y));
      removeIslands(mask);
      expect(mask).toEqual(plane(45, 45, isCrop));
      const found = houghEdge(mask)?.line;
      expect(found?.cropSide).toBe(cropSide);
      for (const end of ['x0', 'x1'] as const) expect(Math.abs((found?.[end] ?? NaN) - line[end])).toBeLessThan(0.025);
    }),
  );
  for (const isCrop of [true, false]) expect(houghEdge(plane(45, 45, () => isCrop))).toBeUndefined();
});

test('sliding windows find the middle of two rows, and nothing beside one', async () => {
  const windows = { topWidth: 1, bottomWidth: 1, reach: 0.2 };
  await fc.assert(
    fc.property(lines(0.4, 0.6), (line) => {
      const green = plane(160, 120, (x, y) => Math.abs(Math.abs(x - columnAt(line, y)) - 0.25) < 0.03);
      expect(laneBetweenRows(green, windows)).toEqual({
        x0: expect.closeTo(line.x0, 2),
        x1: expect.closeTo(line.x1, 2),
      });
    }),
  );
  const oneRow = plane(160, 120, (x) => Math.abs(x - 0.25) < 0.03);
  expect(laneBetweenRows(oneRow, windows)).toBeUndefined();
});

test('fitting stops early once validation has settled, and says when it has not', async () => {
  const fitDoubling = async (effort: number) => {
    let lastStep = 0;
    const fitted = await fit(
      {
        objective: (layers, input, target) =>
          more.meanSquaredError(
            layers,
            layers.conv('gain', input, { channels: 1, kernel: 1, linear: true }),
            target('truth', input.shape),
          ),
        inputShape: [8, 1, 1, 1],
        steps: 400,
        peakLearningRate: 0.1,
        validationBatches: 2,
        fill(_part, _slot, { input, truth }, random) {
          truth[0] = 2 * (input[0] = random.normal());
        },
      },
      { seed: 1, effort, backend: 'cpu', threads: 1, onProgress: (_stage, step) => (lastStep = step) },
    );
    return { ...fitted, lastStep };
  };
  const settled = await fitDoubling(1);
  expect(settled.weights['gain.kernel'][0]).toBeCloseTo(2, 2);
  expect(settled.lastStep).toBeLessThan(400);
  expect(settled.underTrained).toBe(false);
  expect(await fitDoubling(0.02)).toMatchObject({ underTrained: true, lastStep: 8 });
});

describe('pretrained weights', () => {
  const source = { repo: 'some/trunk', normalisationOf: () => 'bn' };
  const trunk = (layers: Layers, input: Tensor) => layers.conv('conv', input, { channels: 1, kernel: 1, linear: true });
  const kernel = { 'conv.weight': { shape: [1, 3, 1, 1], data: Float16Array.of(1, -2, 0.5) } };
  const normalisation = Object.fromEntries(
    Object.entries({ weight: 4, bias: 1, running_mean: 3, running_var: 4 }).map(([name, value]) => [
      `bn.${name}`,
      { shape: [1], data: Float32Array.of(value) },
    ]),
  );

  test('are read from parts in either precision, and folded', async () => {
    const dir = scratchDir();
    writeFile(join(dir, 'a.safetensors'), safetensors(kernel));
    writeFile(join(dir, 'b.SAFETENSORS'), safetensors(normalisation));
    const weights = await readTrunk(source, trunk, dir);
    expect([...weights['conv.kernel'], ...weights['conv.bias']]).toEqual(
      [2, -4, 1, -5].map((v) => expect.closeTo(v, 4)),
    );
  });

  test.each([
    ['not a safetensors file', 'some text that is no model'],
    ['has no bn.weight', safetensors(kernel)],
    ['conv.weight is cut short', safetensors(kernel).subarray(0, -2)],
    ['conv.weight is 3, not 1×3×1×1', safetensors({ 'conv.weight': { shape: [3], data: new Float32Array(3) } })],
  ])('are refused: %s', async (cause, bytes) => {
    const path = writeFile(join(scratchDir(), 'trunk.safetensors'), bytes);
    await expect(readTrunk(source, trunk, path)).rejects.toThrow(`${path}: ${cause}`);
  });
});
