// Trains the row-line network of da Costa and Caarls (2023), with or without its auxiliary segmentation task.
import type { RowTarget } from '../../contract/card.ts';
import { UNCUT, type LabelledPicture } from '../../contract/picture.ts';
import type { Random } from '../../contract/random.ts';
import type { Line } from '../../contract/sighting.ts';
import type { Model } from '../../engine/model-file.ts';
import { crossEntropy } from '../../nets/cross-entropy.ts';
import { sealModel } from '../../training/model-export.ts';
import { viewOf } from '../../training/views.ts';
import { columnAt } from '../../vision/line.ts';
import { toLineOutput } from '../reading/index.ts';
import { cellShares } from './cell-shares.ts';
import { DECODER_CELL_PX, ROW_CLASSES, decoderScores, lineHead, resnet50 } from './deeplab-network.ts';
import { cardBasicsOf, labelError, readRowFrames, square, type PublishedJob, type RowFrame } from './frames.ts';
import { firstOf, softmax, summedRootMeanSquaredErrors } from './more-layers.ts';
import { trainTransfer, type TransferNetwork } from './transfer.ts';

const BATCH = 16;
/** The decoder costs many times what the line head does, so on a frozen trunk it sees one example of each batch. */
const DECODED = { frozen: 1, fineTuned: 4 };
/** Views may zoom in, so frames are read a little larger than the network takes them. */
const READING_SCALE = 1.25;
/** At 128 px. Adam moves every weight alike, and that layer adds up a whole picture's worth of them. */
const FIRST_DENSE_RATE_SHARE = 0.2;

export interface DeeplabVariant {
  readonly sidePx: keyof typeof BUDGETS;
  readonly decoder: boolean;
}

const BUDGETS = {
  128: { views: 4000, steps: 2000 },
  256: { views: 2000, steps: 1000 },
  512: { views: 600, steps: 400 },
};

export function deeplabNetwork({ decoder }: DeeplabVariant): TransferNetwork {
  return {
    ...resnet50(decoder),
    outputs: (layers, features) => ({
      line: lineHead(layers, features[features.length - 1]),
      ...(decoder && { chances: softmax(layers, decoderScores(layers, features[0], features[1])) }),
    }),
  };
}

/** Mirrored, zoomed, shifted and sheared, as a robot a little off its row would see it. */
export function rowView(frame: RowFrame, sidePx: number, random: Random): { picture: LabelledPicture; line: Line } {
  const [across, down] = [random.sign() * random.between(0.55, 1), random.between(0.8, 1)];
  const { shift = { x0: 0, x1: 0 } } = frame;
  const y = 0.5 + ((1 - down) / 2) * random.between(-1, 1);
  const x = 0.5 + columnAt(shift, y) + Math.max(0.05, (1 - Math.abs(across)) / 2) * random.between(-1, 1);
  const shear = (shift.x1 - shift.x0) * down + random.between(-0.14, 0.14);
  const [stepX, stepY] = [frame.width / sidePx, frame.height / sidePx];
  const picture = viewOf(
    frame,
    { centre: [x * frame.width, y * frame.height], across: [across * stepX, 0], down: [shear * stepX, down * stepY] },
    square(sidePx),
  );
  const [x0, x1] = [-0.5, 0.5].map((end) => 0.5 + (columnAt(frame.line, y + end * down) - x - end * shear) / across);
  return { picture, line: { x0, x1 } };
}

export async function trainDeeplabLine(variant: DeeplabVariant, target: RowTarget, job: PublishedJob): Promise<Model> {
  const { sidePx, decoder } = variant;
  const frames = await readRowFrames(job, square(READING_SCALE * sidePx), target);
  if (decoder && !frames.all.some(({ classes }) => classes.includes(UNCUT)))
    throw labelError(job, 'the decoder needs masks');
  const decoded = job.fineTune ? DECODED.fineTuned : DECODED.frozen;
  const { graph, underTrained, account } = await trainTransfer(
    {
      ...deeplabNetwork(variant),
      sidePx,
      loss(layers, features, declare) {
        const line = lineHead(layers, features[features.length - 1]);
        const lineLoss = summedRootMeanSquaredErrors(layers, line, declare('line', line.shape));
        if (!decoder) return lineLoss;
        const [skip, deep] = features.map((feature) => firstOf(layers, feature, decoded));
        const scores = decoderScores(layers, skip, deep);
        return layers.graph.op('Add', [lineLoss, crossEntropy(layers, scores, declare('shares', scores.shape))]);
      },
      rateShare: (name) => (name === 'line1.kernel' ? FIRST_DENSE_RATE_SHARE * (128 / sidePx) ** 2 : 1),
      view(part, random) {
        const { picture, line } = rowView(random.pick(frames[part]), sidePx, random);
        const shares = decoder && { shares: cellShares(picture, DECODER_CELL_PX, ROW_CLASSES) };
        return { picture, targets: { line: Float32Array.from([line.x0, line.x1], toLineOutput), ...shares } };
      },
      views: { training: BUDGETS[sidePx].views, validation: BUDGETS[sidePx].views / 10 },
      batch: BATCH,
      steps: BUDGETS[sidePx].steps,
      peakLearningRate: 1e-3,
    },
    job,
  );
  const basics = cardBasicsOf(job, square(sidePx), [...frames.sources, account]);
  const card = { ...basics, method: 'deeplab-line', mode: 'row', target, decoder, underTrained } as const;
  return sealModel(graph, card, job.recipe.backend);
}
