// A model is one ONNX file. Its metadata holds its card, and nothing about any machine.
import { hash } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import { fromBinary } from '@bufbuild/protobuf';
import { ModelProtoSchema, type ModelProto } from 'onnx-buf';
import { z } from 'zod';
import { checked } from '../contract/checked.ts';
import { aboutFile } from '../contract/errors.ts';
import { CLASS_NAMES } from '../contract/picture.ts';
import type { Weights } from '../nets/weights.ts';
import { EVIDENCE_NAMES } from '../vision/evidence.ts';
import { LOOKS } from '../vision/read-edge.ts';
import { APPEARANCE_PLANES, CELL_PX } from '../vision/texture.ts';

export const CARD_KEY = 'cutline.card';
export const CARD_FORMAT = 1;
const MAX_MODEL_BYTES = 200_000_000;

const sidePx = z
  .int()
  .min(32)
  .max(2048)
  .multipleOf(4 * CELL_PX);
const appearance = z.array(z.number()).length(APPEARANCE_PLANES.length).readonly();
const cardSchema = z.object({
  format: z.literal(CARD_FORMAT),
  mode: z.literal('edge'),
  method: z.string(),
  input: z.object({ width: sidePx, height: sidePx, features: z.literal('texture-1') }),
  classes: z.array(z.enum(CLASS_NAMES)),
  seed: z.number(),
  /** What it was trained on, and under what terms. */
  data: z.array(z.string()),
  /** By what was scored, then by score; `null` where there was nothing to score. */
  scores: z.record(z.string(), z.record(z.string(), z.number().nullable())),
  caution: z.object({
    calibrations: z.record(
      z.enum(LOOKS),
      z.object({ bias: z.number(), weights: z.record(z.enum(EVIDENCE_NAMES), z.number()) }),
    ),
    minConfidence: z.record(z.enum(['known', 'new']), z.number().min(0).max(1)),
    familiar: z.object({ uncut: z.array(appearance).readonly(), harvested: z.array(appearance).readonly() }),
  }),
  knownAnswer: z.array(z.number()).min(1),
});
export type ModelCard = z.infer<typeof cardSchema>;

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

export function parseModel(path: string, bytes: Uint8Array): Model {
  const text = decodeOnnx(bytes).metadataProps.find(({ key }) => key === CARD_KEY)?.value;
  if (!text) throw new Error('not a Cutline model: it has no card');
  const card: unknown = JSON.parse(text);
  if (checked(z.object({ format: z.number() }), card).format > CARD_FORMAT) {
    throw new Error('made by a newer Cutline; update this one to use it');
  }
  return { path, id: hash('sha256', bytes).slice(0, 12), bytes, card: checked(cardSchema, card) };
}

export function readModel(path: string): Promise<Model> {
  return aboutFile(path, async () => {
    if ((await stat(path)).size > MAX_MODEL_BYTES)
      throw new Error(`larger than the limit of ${MAX_MODEL_BYTES / 1e6} MB`);
    return parseModel(path, await readFile(path));
  });
}

/** The kernels and biases, to train on from. */
export function weightsOf(model: Model): Weights {
  const constants = decodeOnnx(model.bytes).graph?.initializer ?? [];
  const parameters = constants.filter(({ name }) => /\.(kernel|bias)$/.test(name));
  return Object.fromEntries(
    parameters.map(({ name, rawData }) => [name, new Float32Array(new Uint8Array(rawData).buffer)]),
  );
}
