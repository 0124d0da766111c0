// The kinds of model. A card's `input.features` says which it is.
import { z } from 'zod';
import { CARD_FORMAT } from '../contract/card.ts';
import { checked } from '../contract/checked.ts';
import { publishedCardSchema, publishedInterpreter, type PublishedCard } from '../published/reading/index.ts';
import { edgeCardSchema, type EdgeCard } from '../vision/edge-card.ts';
import { edgeInterpreter } from '../vision/edge-interpreter.ts';
import type { Interpreter } from '../vision/interpreter.ts';
import { rowCardSchema, rowInterpreter, type RowCard } from '../vision/read-row.ts';

const CARD_SCHEMAS = { 'texture-1': edgeCardSchema, 'colour-1': rowCardSchema, 'published-1': publishedCardSchema };
const kindSchema = z.object({ input: z.object({ features: z.keyof(z.object(CARD_SCHEMAS)) }) });

export type ModelCard = EdgeCard | RowCard | PublishedCard;

export function parseCard(json: unknown): ModelCard {
  if (checked(z.object({ format: z.number() }), json).format > CARD_FORMAT)
    throw new Error('made by a newer Cutline; update this one to use it');
  return checked(CARD_SCHEMAS[checked(kindSchema, json).input.features], json);
}

/** Cutline's own edge model, which Teach can start from. */
export function isEdgeCard(card: ModelCard): card is EdgeCard {
  return card.input.features === 'texture-1';
}

export function isRowCard(card: ModelCard): card is RowCard {
  return card.input.features === 'colour-1';
}

export function interpreterFor(card: ModelCard): Interpreter {
  if (isEdgeCard(card)) return edgeInterpreter(card);
  return isRowCard(card) ? rowInterpreter(card) : publishedInterpreter(card);
}

export function givesMask(card: ModelCard): boolean {
  return 'decoder' in card ? card.decoder : !('auxiliaryMask' in card) || card.auxiliaryMask;
}
