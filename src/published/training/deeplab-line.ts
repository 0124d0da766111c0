// Trains the row-line network of da Costa and Caarls (2023), with or without its auxiliary segmentation task.
import type { RowTarget } from '../../contract/card.ts';
import { UNCUT } from '../../contract/picture.ts';
import type { Line } from '../../contract/sighting.ts';
import type { Model } from '../../engine/model-file.ts';
import { crossEntropy } from '../../nets/cross-entropy.ts';
import { sealModel } from '../../training/model-export.ts';
import { PHOTO_VARIETY, reframed } from '../../training/row-views.ts';
import { toLineOutput } from '../reading/index.ts';
import { cellShares } from './cell-shares.ts';
import { DECODER_CELL_PX, ROW_CLASSES, decoderScores, lineHead, resnet50 } from './deeplab-network.ts';
import { cardBasicsOf, labelError, readRowFrames, square, type PublishedJob } from './frames.ts';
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
        const picture = reframed(random.pick(frames[part]), PHOTO_VARIETY, random, square(sidePx));
        const line = picture.line as Line;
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
