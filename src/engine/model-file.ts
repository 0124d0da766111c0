// A model is one ONNX file. Its metadata holds its card, and nothing about any machine.
import { hash } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import { fromBinary, toBinary } from '@bufbuild/protobuf';
import { ModelProtoSchema, type ModelProto } from 'onnx-buf';
import { aboutFile } from '../contract/errors.ts';
import type { Weights } from '../nets/weights.ts';
import { parseCard, type ModelCard } from '../readers/model-card.ts';
import { checkSize } from './files.ts';

export const CARD_KEY = 'cutline.card';
export const MAX_MODEL_BYTES = 200_000_000;

export interface Model {
  readonly path: string;
  /** From the file's contents. */
  readonly id: string;
  readonly bytes: Uint8Array;
  readonly card: ModelCard;
}

function decodeOnnx(bytes: Uint8Array): ModelProto {
  try {
    return fromBinary(ModelProtoSchema, bytes);
  } catch (error) {
    throw new Error('not an ONNX model, or a damaged one', { cause: error });
  }
}

function decodeCard(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error('its card is damaged', { cause: error });
  }
}

export function parseModel(path: string, bytes: Uint8Array): Model {
  const text = decodeOnnx(bytes).metadataProps.find(({ key }) => key === CARD_KEY)?.value;
  if (!text) throw new Error('not a Cutline model: it has no card');
  return { path, id: hash('sha256', bytes).slice(0, 12), bytes, card: parseCard(decodeCard(text)) };
}

export function readModel(path: string): Promise<Model> {
  return aboutFile(path, async () => {
    checkSize((await stat(path)).size, MAX_MODEL_BYTES);
    return parseModel(path, await readFile(path));
  });
}

/** The same network under another card. */
export function withCard(model: Model, card: ModelCard): Model {
  const onnx = decodeOnnx(model.bytes);
  for (const entry of onnx.metadataProps) if (entry.key === CARD_KEY) entry.value = JSON.stringify(card);
  return parseModel(model.path, toBinary(ModelProtoSchema, onnx));
}

/** The kernels and biases, to train on from. */
export function weightsOf(model: Model): Weights {
  const constants = decodeOnnx(model.bytes).graph?.initializer ?? [];
  const parameters = constants.filter(({ name }) => /\.(kernel|bias)$/.test(name));
  return Object.fromEntries(
    parameters.map(({ name, rawData }) => [name, new Float32Array(new Uint8Array(rawData).buffer)]),
  );
}
