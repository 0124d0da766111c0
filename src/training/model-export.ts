import type { Backend } from '../contract/backends.ts';
import { rounded } from '../contract/numbers.ts';
import { CLASS_NAMES } from '../contract/picture.ts';
import { EdgeNetworkRunner } from '../vision/edge-reader.ts';
import { CARD_KEY, parseModel, type Model } from '../engine/model-file.ts';
import { READING_THREADS, openSession } from '../engine/session.ts';
import { CARD_FORMAT, type ModelCard } from '../vision/model-card.ts';
import { edgeNetwork } from '../nets/edge-network.ts';
import { inferenceGraph } from '../nets/inference-graph.ts';
import type { Weights } from '../nets/weights.ts';
import { VIEW_SIZE, inputShape } from './examples.ts';

export type CardFacts = Pick<ModelCard, 'method' | 'seed' | 'data' | 'scores' | 'caution'>;

/** From folded weights. */
export async function openRunner(weights: Weights, backend: Backend): Promise<EdgeNetworkRunner> {
  const bytes = inferenceGraph(edgeNetwork, inputShape(1), weights).encode();
  return new EdgeNetworkRunner(await openSession(bytes, backend, READING_THREADS), VIEW_SIZE);
}

export async function exportModel(weights: Weights, facts: CardFacts, backend: Backend): Promise<Model> {
  const runner = await openRunner(weights, backend);
  const knownAnswer = (await runner.knownAnswer()).map((score) => rounded(score, 4));
  await runner.release();
  const input = { ...VIEW_SIZE, features: 'texture-1' } as const;
  const card: ModelCard = {
    format: CARD_FORMAT,
    mode: 'edge',
    input,
    classes: [...CLASS_NAMES],
    ...facts,
    knownAnswer,
  };
  const bytes = inferenceGraph(edgeNetwork, inputShape(1), weights).encode({ [CARD_KEY]: JSON.stringify(card) });
  return parseModel('the new model', bytes);
}
