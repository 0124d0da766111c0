/// <reference lib="esnext.float16" />
import { Random } from '../../src/contract/random.ts';
import { Graph } from '../../src/nets/graph.ts';
import { Layers } from '../../src/nets/layers.ts';
import { trunkFeatures, type TransferNetwork } from '../../src/published/training/transfer.ts';

type Stored = Record<string, { shape: readonly number[]; data: Float16Array | Float32Array }>;

export function safetensors(tensors: Stored) {
  let end = 0;
  const entries = Object.entries(tensors).map(([name, { shape, data }]) => [
    name,
    { dtype: `F${8 * data.BYTES_PER_ELEMENT}`, shape, data_offsets: [end, (end += data.byteLength)] },
  ]);
  const header = Buffer.from(JSON.stringify(Object.fromEntries(entries)));
  const parts = [BigUint64Array.of(BigInt(header.length)), ...Object.values(tensors).map(({ data }) => data)];
  const [length, ...data] = parts.map(({ buffer }) => new Uint8Array(buffer));
  return Buffer.concat([length, header, ...data]);
}

/** Random weights in place of a pretrained trunk's, which tests cannot fetch. */
export function randomTrunk(trunk: TransferNetwork) {
  const random = new Random(1);
  const tensors: Stored = {};
  const layers = new Layers(new Graph(), (name, shape, kind) => {
    const layer = name.replace(/\.\w+$/, '');
    const data = new Float16Array(shape.reduce((product, side) => product * side));
    const reach = Math.sqrt((4 * shape[0]) / data.length);
    const normalisation = trunk.source.normalisationOf?.(layer);
    if (kind === 'kernel') tensors[`${layer}.weight`] = { shape, data: data.map(() => random.between(-reach, reach)) };
    else if (!normalisation) tensors[`${layer}.bias`] = { shape, data };
    else
      for (const [part, value] of Object.entries({ weight: 1, bias: 0, running_mean: 0, running_var: 1 }))
        tensors[`${normalisation}.${part}`] = { shape, data: data.slice().fill(value) };
    return name;
  });
  trunkFeatures(trunk, layers, { name: 'input', shape: [1, 3, 32, 32] });
  return safetensors(tensors);
}
