// The multi-ROI baseline learns nothing but its camera: the warp that puts the two rows under its two stacks of windows.
import { mean } from '../../contract/numbers.ts';
import type { Plane } from '../../contract/picture.ts';
import type { Line } from '../../contract/sighting.ts';
import type { Model } from '../../engine/model-file.ts';
import { openSession } from '../../engine/session.ts';
import { Graph } from '../../nets/graph.ts';
import { sealModel } from '../../training/model-export.ts';
import type { Windows } from '../reading/card.ts';
import { LEVEL_SPREADS, MEAN_LEVELS, chancePlane, planeInputs } from '../reading/planes.ts';
import { laneBetweenRows } from '../reading/sliding-windows.ts';
import { cardBasicsOf, readRowFrames, type PublishedJob } from './frames.ts';

const SIZE = { width: 320, height: 240 };
const MIN_EXCESS_GREEN = 0.1;
const MAX_FITTED_FRAMES = 120;
const BOTTOM_WIDTHS = [0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.2];
const TAPERS = [0.2, 0.4, 0.6, 0.8, 1];
const REACHES = [0.1, 0.15, 0.2, 0.25];
/** What a frame without a line costs, as a share of the width. */
const MISS_ERROR = 0.25;

/** (2g − r − b) / (r + g + b) > t is a sum of the three levels above zero, which is one convolution. */
function excessGreenGraph(): Graph {
  const graph = new Graph();
  const factors = [-1, 2, -1].map((factor) => factor - MIN_EXCESS_GREEN);
  const kernel = factors.map((factor, channel) => factor * LEVEL_SPREADS[channel]);
  // Sums are whole tenths, so a twentieth keeps rounding from deciding a tie, such as black.
  const bias = factors.reduce((total, factor, channel) => total + factor * MEAN_LEVELS[channel], -0.05);
  const picture = graph.input('picture', [1, 3, SIZE.height, SIZE.width]);
  const excess = graph.op('Conv', [picture, graph.floats(kernel, [1, 3, 1, 1]), graph.floats([bias])]);
  const isGreen = graph.op('Clip', [graph.op('Mul', [excess, graph.scalar(1000)]), graph.scalar(0), graph.scalar(1)]);
  graph.output('chances', isGreen, [1, 1, SIZE.height, SIZE.width]);
  return graph;
}

function meanError(examples: readonly { green: Plane; line: Line }[], windows: Windows): number {
  return mean(
    examples.map(({ green, line }) => {
      const lane = laneBetweenRows(green, windows);
      return lane ? (Math.abs(lane.x0 - line.x0) + Math.abs(lane.x1 - line.x1)) / 2 : MISS_ERROR;
    }),
  );
}

export async function trainMultiRoi(job: PublishedJob): Promise<Model> {
  const { backend, threads, onProgress } = job.recipe;
  const { all, sources } = await readRowFrames(job, SIZE, 'lane');
  const graph = excessGreenGraph();
  const session = await openSession(graph.encode(), backend, threads);
  const inputsFor = planeInputs(SIZE);
  const examples: { green: Plane; line: Line }[] = [];
  for (const frame of all.filter((_, index) => index % Math.ceil(all.length / MAX_FITTED_FRAMES) === 0))
    examples.push({ green: chancePlane((await session.run(inputsFor(frame))).chances, 0), line: frame.line });
  await session.release();

  const candidates = BOTTOM_WIDTHS.flatMap((bottomWidth) =>
    TAPERS.flatMap((taper) => REACHES.map((reach) => ({ topWidth: taper * bottomWidth, bottomWidth, reach }))),
  );
  const errors = candidates.map((windows, index) => {
    onProgress('Fitting the warp', index + 1, candidates.length);
    return meanError(examples, windows);
  });
  const windows = candidates[errors.indexOf(Math.min(...errors))];
  const basics = cardBasicsOf(job, SIZE, sources);
  const card = { ...basics, method: 'multi-roi', mode: 'row', target: 'lane', windows, underTrained: false } as const;
  return sealModel(graph, card, backend);
}
