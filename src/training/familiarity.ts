// Fits the test of familiarity: how far a neighbourhood's embedding lies from those of the training pictures.
import { CholeskyDecomposition, Matrix, covariance, inverse } from 'ml-matrix';
import { BACKGROUND } from '../contract/picture.ts';
import type { Random } from '../contract/random.ts';
import { openSession } from '../engine/session.ts';
import { edgeNetwork } from '../nets/edge-network.ts';
import { WHITENING_LAYER, inferenceGraph } from '../nets/inference-graph.ts';
import type { Weights } from '../nets/weights.ts';
import { inputShape, type Example } from './examples.ts';
import type { Compute } from './trainer.ts';

const CELLS_PER_EXAMPLE = 12;
/** As a share of the mean variance: keeps a channel that is nearly always silent from dominating. */
const RIDGE = 0.01;

/** Folded weights with a layer added whose mean square is the Mahalanobis distance, about 1 for familiar field. */
export async function withFamiliarity(
  folded: Weights,
  examples: readonly Example[],
  compute: Compute,
  random: Random,
): Promise<Weights> {
  const network = Object.fromEntries(Object.entries(folded).filter(([name]) => !name.startsWith(WHITENING_LAYER)));
  const dims = inputShape(1);
  const session = await openSession(
    inferenceGraph(edgeNetwork, dims, network).encode(),
    compute.backend,
    compute.threads,
  );
  const samples: number[][] = [];
  for (const { texture, classCounts } of examples) {
    const { embedding } = await session.run({ texture: { data: texture, dims } });
    const [, channels, rows, columns] = embedding.dims;
    for (let count = 0; count < CELLS_PER_EXAMPLE; count++) {
      const [row, column] = [random.below(rows), random.below(columns)];
      if (classCounts[(BACKGROUND * dims[2] + 2 * row) * dims[3] + 2 * column] > 0) continue;
      samples.push(
        Array.from({ length: channels }, (_, channel) => embedding.data[(channel * rows + row) * columns + column]),
      );
    }
  }
  await session.release();

  const observed = new Matrix(samples);
  const spread = covariance(observed);
  spread.add(Matrix.eye(spread.rows).mul((RIDGE * spread.trace()) / spread.rows));
  const whitening = inverse(new CholeskyDecomposition(spread).lowerTriangularMatrix);
  return {
    ...network,
    [`${WHITENING_LAYER}.kernel`]: Float32Array.from(whitening.to1DArray()),
    [`${WHITENING_LAYER}.bias`]: Float32Array.from(
      whitening
        .mmul(Matrix.columnVector(observed.mean('column')))
        .neg()
        .to1DArray(),
    ),
  };
}
