import type { Backend } from '../contract/backends.ts';
import { CARD_FORMAT } from '../contract/card.ts';
import { rounded } from '../contract/numbers.ts';
import { CLASS_NAMES } from '../contract/picture.ts';
import { CARD_KEY, parseModel, type Model } from '../engine/model-file.ts';
import { READING_THREADS, openSession } from '../engine/session.ts';
import { edgeNetwork } from '../nets/edge-network.ts';
import type { Graph } from '../nets/graph.ts';
import { inferenceGraph } from '../nets/inference-graph.ts';
import type { Weights } from '../nets/weights.ts';
import { interpreterFor, type ModelCard } from '../readers/model-card.ts';
import type { EdgeCard } from '../vision/edge-card.ts';
import { textureInputs } from '../vision/edge-interpreter.ts';
import { Network } from '../vision/network.ts';
import { VIEW_SIZE, inputShape } from './examples.ts';

/** A model file of any kind. The known answer in its card is replaced by the graph's own. */
export async function sealModel<Card extends ModelCard>(graph: Graph, card: Card, backend: Backend): Promise<Model> {
  const session = await openSession(graph.encode(), backend, READING_THREADS);
  const network = new Network(session, card.input, interpreterFor(card).inputsFor);
  const knownAnswer = (await network.knownAnswer()).map((score) => rounded(score, 4));
  await network.release();
  return parseModel('the new model', graph.encode({ [CARD_KEY]: JSON.stringify({ ...card, knownAnswer }) }));
}

export type CardFacts = Pick<EdgeCard, 'method' | 'seed' | 'data' | 'scores' | 'caution'>;

const edgeGraph = (weights: Weights): Graph =>
  inferenceGraph('texture', inputShape(1), weights, (layers, input) => ({ scores: edgeNetwork(layers, input) }));

/** From folded weights. */
export async function openRunner(weights: Weights, backend: Backend): Promise<Network> {
  const session = await openSession(edgeGraph(weights).encode(), backend, READING_THREADS);
  return new Network(session, VIEW_SIZE, textureInputs(VIEW_SIZE));
}

export function exportModel(weights: Weights, facts: CardFacts, backend: Backend): Promise<Model> {
  const input = { ...VIEW_SIZE, features: 'texture-1' } as const;
  const classes = [...CLASS_NAMES];
  const card: EdgeCard = { format: CARD_FORMAT, mode: 'edge', input, classes, ...facts, knownAnswer: [] };
  return sealModel(edgeGraph(weights), card, backend);
}
