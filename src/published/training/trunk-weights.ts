// Pretrained weights, from safetensors files that the user names or from the Hugging Face hub.
/// <reference lib="esnext.float16" />
import { existsSync, openAsBlob } from 'node:fs';
import { mkdir, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { checked } from '../../contract/checked.ts';
import { aboutFile, causeOf } from '../../contract/errors.ts';
import { CACHE_DIR } from '../../engine/paths.ts';
import { Graph } from '../../nets/graph.ts';
import { Layers, type Tensor } from '../../nets/layers.ts';
import { foldNormalisation, type Weights } from '../../nets/weights.ts';
import { parseJson } from '../../training/label-file.ts';

const LENGTH_BYTES = 8;
const MAX_HEADER_BYTES = 10_000_000;
const FLOAT_ARRAYS = { F32: Float32Array, F16: Float16Array };
const NORMALISATION_PARTS = { gain: 'weight', bias: 'bias', mean: 'running_mean', variance: 'running_var' };

const entrySchema = z.object({
  dtype: z.enum(['F32', 'F16']),
  shape: z.array(z.int()),
  data_offsets: z.tuple([z.int().min(0), z.int()]),
});

export interface TrunkSource {
  /** On the hub. */
  readonly repo: string;
  /** The batch normalisation that follows a convolution, by their names in the file. */
  readonly normalisationOf?: (convolution: string) => string;
}

/** Gives a tensor, if the file has it. */
type TensorFile = (name: string, shape: readonly number[]) => Promise<Float32Array> | undefined;

async function openSafetensors(path: string, blob: Blob): Promise<TensorFile> {
  const bytes = (from: number, to: number): Promise<ArrayBuffer> => blob.slice(from, to).arrayBuffer();
  const headerBytes = blob.size < LENGTH_BYTES ? 0 : Number(new BigUint64Array(await bytes(0, LENGTH_BYTES))[0]);
  if (headerBytes === 0 || headerBytes > Math.min(blob.size, MAX_HEADER_BYTES))
    throw new Error('not a safetensors file');
  const dataStart = LENGTH_BYTES + headerBytes;
  const json = parseJson(new Uint8Array(await bytes(LENGTH_BYTES, dataStart)));
  const header = checked(z.record(z.string(), z.unknown()), json);
  const read = async (name: string, wanted: readonly number[]): Promise<Float32Array> => {
    const { dtype, shape, data_offsets: offsets } = checked(entrySchema, header[name]);
    if (String(shape) !== String(wanted)) throw new Error(`${name} is ${shape.join('×')}, not ${wanted.join('×')}`);
    const data = await bytes(dataStart + offsets[0], dataStart + offsets[1]);
    if (data.byteLength !== shape.reduce((product, size) => product * size, FLOAT_ARRAYS[dtype].BYTES_PER_ELEMENT))
      throw new Error(`${name} is cut short`);
    return new Float32Array(new FLOAT_ARRAYS[dtype](data));
  };
  return (name, shape) => (name in header ? aboutFile(path, () => read(name, shape)) : undefined);
}

/** One file, or all those in a folder, which may hold several trunks or one in parts. */
async function openFiles(path: string): Promise<TensorFile[]> {
  const paths = await aboutFile(path, async () =>
    (await stat(path)).isDirectory()
      ? (await readdir(path)).filter((name) => /\.safetensors$/i.test(name)).map((name) => join(path, name))
      : [path],
  );
  return Promise.all(
    paths.toSorted().map((file) => aboutFile(file, async () => openSafetensors(file, await openAsBlob(file)))),
  );
}

/** Once, into the cache. A download that is cut off leaves nothing under the final name. */
async function download(repo: string): Promise<string> {
  const path = join(CACHE_DIR, 'trunks', `${basename(repo)}.safetensors`);
  if (existsSync(path)) return path;
  const partPath = `${path}.${process.pid}.part`;
  try {
    const response = await fetch(`https://huggingface.co/${repo}/resolve/main/model.safetensors`);
    if (!response.ok || !response.body) throw new Error(`the hub answered ${response.status}`);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(partPath, response.body, { flush: true });
    await rename(partPath, path);
    return path;
  } catch (error) {
    await rm(partPath, { force: true });
    throw new Error(`${repo} could not be fetched (${causeOf(error)}); name a copy with --trunk`, { cause: error });
  }
}

/** Folded, for every convolution of `trunk`, which are named as in torchvision. */
export async function readTrunk(
  { repo, normalisationOf }: TrunkSource,
  trunk: (layers: Layers, input: Tensor) => unknown,
  named: string | undefined,
): Promise<Weights> {
  const path = named ?? (await download(repo));
  const files = await openFiles(path);
  const read = (name: string, shape: readonly number[]): Promise<Float32Array> => {
    for (const file of files) {
      const values = file(name, shape);
      if (values) return values;
    }
    throw new Error(`${path}: has no ${name}; it must hold weights like those of ${repo}`);
  };
  const kernels = new Map<string, readonly number[]>();
  const listing = new Layers(new Graph(), (name, shape, kind) => {
    if (kind === 'kernel') kernels.set(name.replace(/\.kernel$/, ''), shape);
    return name;
  });
  trunk(listing, { name: 'input', shape: [1, 3, 32, 32] });
  const weights: Weights = {};
  for (const [layer, shape] of kernels) {
    weights[`${layer}.kernel`] = await read(`${layer}.weight`, shape);
    for (const [part, stored] of Object.entries(normalisationOf ? NORMALISATION_PARTS : { bias: 'bias' }))
      weights[`${layer}.${part}`] = await read(`${normalisationOf?.(layer) ?? layer}.${stored}`, [shape[0]]);
  }
  return foldNormalisation(weights);
}
