import type { Size } from '../contract/picture.ts';
import type { EdgeCard } from './edge-card.ts';
import type { Interpreter } from './interpreter.ts';
import type { InputMaker, Pass } from './network.ts';
import { readEdge, type NetworkOutput } from './read-edge.ts';
import { TEXTURE_PLANES, TextureReader } from './texture.ts';

export function textureInputs({ width, height }: Size): InputMaker {
  const reader = new TextureReader(width, height);
  const planes = new Float32Array(TEXTURE_PLANES * reader.rows * reader.columns);
  const dims = [1, TEXTURE_PLANES, reader.rows, reader.columns];
  return (picture) => ({ texture: { data: reader.read(picture, planes), dims } });
}

export function edgeOutput({ picture, inputs: { texture }, outputs: { scores } }: Pass): NetworkOutput {
  const [, , height, width] = texture.dims;
  return { picture, size: { width, height }, texture: texture.data, scores: scores.data };
}

export function edgeInterpreter({ input, caution }: EdgeCard): Interpreter {
  return { inputsFor: textureInputs(input), sightingFrom: (pass, aids) => readEdge(edgeOutput(pass), caution, aids) };
}
