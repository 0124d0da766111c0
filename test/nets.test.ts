import { describe, expect, test } from 'vitest';
import { Random } from '../src/contract/random.ts';
import type { FloatTensor } from '../src/contract/session.ts';
import { openSession } from '../src/engine/session.ts';
import { classifying } from '../src/nets/cross-entropy.ts';
import { edgeNetwork, type Architecture } from '../src/nets/edge-network.ts';
import { inferenceGraph } from '../src/nets/inference-graph.ts';
import { trainingGraph } from '../src/nets/training-graph.ts';
import { foldNormalisation, initialValues, type Weights } from '../src/nets/weights.ts';
import { train } from '../src/training/trainer.ts';

const size = (shape: readonly number[]) => shape.reduce((product, side) => product * side);
const stem: Architecture = (layers, input) => layers.conv('stem', input, { channels: 3, linear: true });

/** Each puts a layer between parameters and the loss, so that its input gradient is checked too. */
const OPERATORS: Record<string, Architecture> = {
  'plain convolution': (layers, input) => layers.conv('a', stem(layers, input), { channels: 3, linear: true }),
  'strided convolution': (layers, input) =>
    layers.conv('a', stem(layers, input), { channels: 3, stride: 2, linear: true }),
  'dilated convolution': (layers, input) =>
    layers.conv('a', stem(layers, input), { channels: 3, dilation: 2, linear: true }),
  '1×1 convolution': (layers, input) => layers.conv('a', stem(layers, input), { channels: 3, kernel: 1, linear: true }),
  'normalisation and ReLU': (layers, input) => layers.conv('a', stem(layers, input), { channels: 3 }),
  doubling: (layers, input) => layers.doubled(stem(layers, input)),
  'global mean and broadcast sum': (layers, input) => {
    const maps = stem(layers, input);
    return layers.add(layers.add(maps, maps), layers.globalMean(maps));
  },
};

async function openTraining(
  architecture: Architecture,
  shape: [number, number, number, number],
  backend: 'cpu' | 'wasm',
) {
  const random = new Random(3);
  const graph = trainingGraph(classifying(architecture), shape, true);
  const filled = (dims: readonly number[], draw: () => number) => ({
    data: Float32Array.from({ length: size(dims) }, draw),
    dims,
  });
  const feeds: Record<string, FloatTensor> = {
    input: filled(shape, () => random.normal()),
    shares: filled(graph.targetShapes.shares, () => random.next() / 3),
  };
  for (const spec of graph.parameters) {
    feeds[spec.name] = {
      data: initialValues(spec, random).map((value) => value + 0.1 * random.normal()),
      dims: spec.shape,
    };
  }
  return { graph, feeds, session: await openSession(graph.model, backend, 1) };
}

describe.each(['cpu', 'wasm'] as const)('gradients on %s agree with finite differences', (backend) => {
  test.each(Object.keys(OPERATORS))('%s', async (name) => {
    const { graph, feeds, session } = await openTraining(OPERATORS[name], [2, 2, 6, 5], backend);
    const gradients = await session.run(feeds);
    for (const parameter of graph.parameters) {
      const values = feeds[parameter.name].data;
      for (let index = 0; index < values.length; index += 5) {
        const original = values[index];
        const lossAt = async (value: number) => {
          values[index] = value;
          return (await session.run(feeds)).loss.data[0];
        };
        const slope = ((await lossAt(original + 1e-3)) - (await lossAt(original - 1e-3))) / 2e-3;
        values[index] = original;
        expect(Math.abs(gradients[`${parameter.name}.gradient`].data[index] - slope), parameter.name).toBeLessThan(
          1.5e-3,
        );
      }
    }
  });
});

test('the folded network has the loss of the normalised one', async () => {
  const shape: [number, number, number, number] = [4, 4, 8, 8];
  const { feeds, session } = await openTraining(edgeNetwork, shape, 'cpu');
  const outputs = await session.run(feeds);
  const weights: Weights = Object.fromEntries(
    Object.entries({ ...feeds, ...outputs }).map(([name, { data }]) => [name, data]),
  );
  const folded = await openSession(
    inferenceGraph('texture', shape, foldNormalisation(weights), (layers, input) => ({
      scores: edgeNetwork(layers, input),
    })).encode(),
    'cpu',
    1,
  );
  const scores = (await folded.run({ texture: feeds.input })).scores.data;
  let loss = 0;
  for (const [index, target] of feeds.shares.data.entries()) {
    const first = index - (Math.floor(index / 64) % 3) * 64;
    loss +=
      target *
      (Math.log(Math.exp(scores[first]) + Math.exp(scores[first + 64]) + Math.exp(scores[first + 128])) -
        scores[index]);
  }
  expect(loss / feeds.shares.data.reduce((total, target) => total + target)).toBeCloseTo(outputs.loss.data[0], 3);
});

test('training learns, and one seed gives the same weights twice', async () => {
  const learnSign = async (seed: number) => {
    const random = new Random(seed);
    const losses: number[] = [];
    const weights = await train({
      objective: classifying((layers, input) =>
        layers.conv('out', layers.conv('in', input, { channels: 4 }), { channels: 3, kernel: 1, linear: true }),
      ),
      inputShape: [4, 1, 4, 4],
      steps: 300,
      peakLearningRate: 0.05,
      backend: 'cpu',
      threads: 1,
      random,
      fill(_slot, { input, shares: targets }) {
        targets.fill(0);
        for (let cell = 0; cell < 16; cell++) {
          input[cell] = random.sign();
          targets[input[cell] > 0 ? cell : 16 + cell] = 1;
        }
      },
      onStep: (_step, loss) => losses.push(loss),
    });
    return { weights, losses };
  };
  const first = await learnSign(1);
  expect(first.losses[0]).toBeGreaterThan(0.6);
  expect(first.losses.at(-1)).toBeLessThan(0.02);
  expect((await learnSign(1)).weights).toEqual(first.weights);
  expect((await learnSign(2)).weights).not.toEqual(first.weights);
});
