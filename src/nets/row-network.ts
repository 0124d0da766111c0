// The row network. It scores a grid of lines by the votes along each, as a Hough transform does, and answers with the
// middle of the best cluster. A head that regresses the two columns would answer between two rows when unsure which.
import type { Line } from '../contract/sighting.ts';
import { crossEntropy } from './cross-entropy.ts';
import { trunk } from './edge-network.ts';
import type { Layers, Tensor } from './layers.ts';
import type { Objective } from './training-graph.ts';

/** Across and down the network's input. */
export const ROW_CELLS = 32;
/** The mask is finer than the cells, since rows are thin. */
export const MASK_CELLS_PER_CELL = 2;
const VOTE_CHANNELS = 4;
/** `x1 − x0`. From under the canopy, a lane 15 cm to one side leans this much. */
const MAX_LEAN = 1.2;
/** Closest together near upright, where most lines are. */
const LEANS = Array.from({ length: 48 }, (_, index) => {
  const place = (2 * index) / 47 - 1;
  return MAX_LEAN * (0.55 * place + 0.45 * place ** 3);
});
const CELL_CENTRES = Array.from({ length: ROW_CELLS }, (_, cell) => (cell + 0.5) / ROW_CELLS);
/** Lines are compared at the bottom and at this height: higher up, a low camera sees only sky or leaves. */
const UPPER_Y = 0.4;
const GRID = LEANS.flatMap((lean) => CELL_CENTRES.map((x1) => ({ x1, upper: x1 - lean * (1 - UPPER_Y) })));
/** A label is spread over the lines this near it, which lets the answer fall between them. */
const LABEL_SPREAD = 0.02;
/** The confidence is the chance that the true line lies this near the answer. */
const TOLERANCE = 0.1;
const MASK_LOSS_WEIGHT = 4;

/** For each lean and each foot `x1`, the mean of every channel along that line. */
function alongLines(layers: Layers, votes: Tensor): Tensor {
  const { graph } = layers;
  const [batch, channels] = votes.shape;
  const reach = Math.ceil(MAX_LEAN * ROW_CELLS);
  const taps = Array.from({ length: 2 * reach + 1 }, (_, tap) => tap - reach);
  const shifts = LEANS.flatMap((lean) => CELL_CENTRES.map((y) => -lean * (1 - y) * ROW_CELLS));
  // Written as operators, which ONNX Runtime works out once on loading, the kernel adds little to the file.
  const apart = graph.op('Sub', [graph.floats(taps), graph.floats(shifts, [LEANS.length, ROW_CELLS, 1, 1])]);
  const shares = graph.op('Relu', [graph.op('Sub', [graph.scalar(1), graph.op('Abs', [apart])])]);
  const kernel = graph.op('Div', [shares, graph.scalar(ROW_CELLS)]);
  const pads = [0, reach, 0, reach];
  const sums = graph.op('Conv', [graph.reshape(votes.name, [-1, ROW_CELLS, 1, ROW_CELLS]), kernel], { pads });
  const shape = [batch, channels, LEANS.length, ROW_CELLS] as const;
  return layers.record(graph.reshape(sums, shape), shape, (gradient) => {
    const byLean = graph.reshape(gradient, [-1, LEANS.length, 1, ROW_CELLS]);
    layers.addGradient(votes.name, graph.reshape(graph.op('ConvTranspose', [byLean, kernel], { pads }), votes.shape));
  });
}

/** Each line's score as a channel, and last a score of nought for "no line". */
function withNoLine(layers: Layers, grid: Tensor): Tensor {
  const { graph } = layers;
  const flat = graph.reshape(grid.name, [-1, GRID.length, 1, 1]);
  const padded = graph.op('Pad', [flat, graph.integers([0, 0, 0, 0, 0, 1, 0, 0])]);
  return layers.record(padded, [grid.shape[0], GRID.length + 1, 1, 1], (gradient) =>
    layers.addGradient(grid.name, graph.reshape(linesOnly(layers, gradient), grid.shape)),
  );
}

function linesOnly({ graph }: Layers, scores: string): string {
  return graph.op('Slice', [scores, ...[0, GRID.length, 1].map((value) => graph.integers([value]))]);
}

/** `mask` holds, for row and then for not row, one channel for each of a cell's mask cells. */
function rowNetwork(layers: Layers, input: Tensor, withMask: boolean): { scores: Tensor; mask?: Tensor } {
  const { outline, judged } = trunk(layers, input);
  const plain = (name: string, from: Tensor, channels: number): Tensor =>
    layers.conv(name, from, { channels, kernel: 1, linear: true });
  const votes = alongLines(layers, plain('votes', outline, VOTE_CHANNELS));
  const lines = layers.conv('lines2', layers.conv('lines1', votes, { channels: 16 }), { channels: 16, dilation: 2 });
  const grid = layers.add(plain('lines', lines, 1), plain('presence', layers.globalMean(judged), 1));
  return {
    scores: withNoLine(layers, grid),
    mask: withMask ? plain('mask', outline, 2 * MASK_CELLS_PER_CELL ** 2) : undefined,
  };
}

/** Its targets are `lineShares` and, with the auxiliary task, `maskShares`, laid out as the network's `mask` is. */
export function rowObjective(withMask: boolean): Objective {
  return (layers, input, target) => {
    const { graph } = layers;
    const { scores, mask } = rowNetwork(layers, input, withMask);
    const lineLoss = crossEntropy(layers, scores, target('lineShares', scores.shape));
    if (!mask) return lineLoss;
    const shape = [mask.shape[0], 2, MASK_CELLS_PER_CELL ** 2, ROW_CELLS ** 2] as const;
    const byClass = layers.record(graph.reshape(mask.name, shape), shape, (gradient) =>
      layers.addGradient(mask.name, graph.reshape(gradient, mask.shape)),
    );
    return graph.op('Add', [lineLoss, crossEntropy(layers, byClass, target('maskShares', shape), MASK_LOSS_WEIGHT)]);
  };
}

/** A line that the grid does not hold counts as none, so that no other is given in its place. */
export function writeLineShares(line: Line | null, shares: Float32Array): void {
  shares.fill(0);
  if (!line || line.x1 < 0 || line.x1 > 1 || Math.abs(line.x1 - line.x0) > MAX_LEAN) {
    shares[GRID.length] = 1;
    return;
  }
  const upper = line.x0 + UPPER_Y * (line.x1 - line.x0);
  let total = 0;
  for (let index = 0; index < GRID.length; index++) {
    const squares = ((GRID[index].x1 - line.x1) ** 2 + (GRID[index].upper - upper) ** 2) / LABEL_SPREAD ** 2;
    if (squares < 25) total += shares[index] = Math.exp(-squares / 2);
  }
  for (let index = 0; index < GRID.length; index++) shares[index] /= total;
}

/** For each plane of a mirrored picture, the plane of the picture itself that it comes from, and with what sign. */
export type Mirror = readonly { readonly from: number; readonly sign: number }[];

function reversed({ graph }: Layers, value: string): string {
  return graph.op('Slice', [value, ...[-1, -(2 ** 31), -1, -1].map((number) => graph.integers([number]))]);
}

function withMirrorImage(layers: Layers, { name, shape: [, ...shape] }: Tensor, mirror: Mirror): Tensor {
  const { graph } = layers;
  const swapped = graph.op('Gather', [name, graph.integers(mirror.map(({ from }) => from))], { axis: 1 });
  const signs = graph.floats(
    mirror.map(({ sign }) => sign),
    [mirror.length, 1, 1],
  );
  const mirrored = graph.op('Mul', [reversed(layers, swapped), signs]);
  return { name: graph.op('Concat', [name, mirrored], { axis: 0 }), shape: [2, ...shape] };
}

function meanWithMirrored(layers: Layers, pair: string): string {
  const { graph } = layers;
  const [plain, mirrored] = [0, 1].map((index) => graph.op('Gather', [pair, graph.integers([index])]));
  return graph.op('Mul', [graph.op('Add', [plain, reversed(layers, mirrored)]), graph.scalar(0.5)]);
}

/**
 * A model file reads the picture and its mirror image, whose errors partly cancel. Of its outputs, `line` is x0 and x1
 * in shares of the width; `chances` are that this line is right, and that there is any; `rows` is the chance of a plant
 * row in each mask cell.
 */
export function rowOutputs(layers: Layers, input: Tensor, mirror: Mirror, withMask: boolean): Record<string, Tensor> {
  const { graph } = layers;
  const op = (type: string, ...inputs: string[]): string => graph.op(type, inputs);
  const { scores, mask } = rowNetwork(layers, withMirrorImage(layers, input, mirror), withMask);
  // The grid is symmetrical, so a mirror image's lines come in reverse order.
  const lineScores = meanWithMirrored(layers, linesOnly(layers, graph.reshape(scores.name, [2, -1])));
  const flat = graph.op('Pad', [lineScores, graph.integers([0, 0, 0, 1])]);
  const places = graph.floats(
    GRID.flatMap(({ upper, x1 }) => [upper, x1]),
    [GRID.length, 2],
  );
  // A sharpened mean finds the peak without a jump that two back ends could disagree on.
  const peak = op('MatMul', op('Softmax', op('Mul', lineScores, graph.scalar(6))), places);
  const apart = graph.op('ReduceMax', [op('Abs', op('Sub', places, peak))], { axes: [1], keepdims: 0 });
  const nearness = op('Sigmoid', op('Mul', op('Sub', graph.scalar(TOLERANCE), apart), graph.scalar(100)));
  const near = op('Softmax', op('Add', lineScores, op('Log', op('Add', nearness, graph.scalar(1e-12)))));
  const toEnds = graph.floats([1 / (1 - UPPER_Y), 0, -UPPER_Y / (1 - UPPER_Y), 1], [2, 2]);
  const line = op('MatMul', op('MatMul', near, places), toEnds);
  const chances = linesOnly(layers, op('Softmax', flat));
  const totals = [op('ReduceSum', op('Mul', chances, nearness)), op('ReduceSum', chances)];
  const pair = (value: string): Tensor => ({ name: graph.reshape(value, [1, 2, 1, 1]), shape: [1, 2, 1, 1] });
  const outputs = { line: pair(line), chances: pair(graph.op('Concat', totals, { axis: 1 })) };
  if (!mask) return outputs;
  const side = MASK_CELLS_PER_CELL * ROW_CELLS;
  const spread = graph.op('DepthToSpace', [mask.name], { blocksize: MASK_CELLS_PER_CELL, mode: 'CRD' });
  const lead = meanWithMirrored(layers, op('Conv', spread, graph.floats([1, -1], [1, 2, 1, 1])));
  return { ...outputs, rows: { name: op('Sigmoid', lead), shape: [1, 1, side, side] } };
}
