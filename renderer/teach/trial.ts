// Tries a model on a paused frame, here in the page, through the same vision code as the main process.
import type { Picture } from '../../src/contract/picture.ts';
import { sessionOn, type Runtime } from '../../src/contract/session.ts';
import type { Sighting } from '../../src/contract/sighting.ts';
import { Turns } from '../../src/contract/turns.ts';
import { Reader } from '../../src/readers/reader.ts';
import { isEdgeCard, parseCard, type ModelCard } from '../../src/readers/model-card.ts';
import { COMMON_TEXT } from '../../src/text/common.ts';
import { edgeOutput } from '../../src/vision/edge-interpreter.ts';
import { quickFeatures } from '../../src/vision/quick-mask.ts';
import type { NetworkOutput } from '../../src/vision/read-edge.ts';
import { shrunkPicture } from '../../src/vision/shrink.ts';
import { addressOf, download } from '../shared/files.ts';

/** Enough for every frame that the quick mask learns from. */
const MAX_REMEMBERED_FRAMES = 40;

type WebRuntime = Runtime<{ executionProviders: string[] }> & {
  env: { wasm: { numThreads: number; wasmBinary: ArrayBuffer } };
};

export interface Trial {
  readonly sighting: Sighting;
  /** What the quick mask needs, which only Cutline's own edge model gives. */
  readonly quick?: { readonly output: NetworkOutput; readonly features: number[][] };
}

let runtime: Promise<WebRuntime> | undefined;
/** ONNX Runtime takes one call at a time in a page. */
const turns = new Turns();

/** `onnxruntime-web/webgpu`, which holds the WASM back end too. It is large, so Drive never loads it. */
async function loadRuntime(): Promise<WebRuntime> {
  const loaded = (await import(/* @vite-ignore */ addressOf('/runtime.js'))) as WebRuntime;
  Object.assign(loaded.env.wasm, { numThreads: 1, wasmBinary: await (await download('/runtime.wasm')).arrayBuffer() });
  return loaded;
}

async function hasRealGpu(): Promise<boolean> {
  const adapter = await navigator.gpu?.requestAdapter().catch(() => undefined);
  return Boolean(adapter && !adapter.info.isFallbackAdapter);
}

export async function cardOf(modelName: string): Promise<ModelCard> {
  return parseCard(await (await download('/card', modelName)).json());
}

async function openReader(modelName: string): Promise<{ reader: Reader; card: ModelCard }> {
  const [card, bytes] = await Promise.all([
    cardOf(modelName),
    download('/model', modelName).then((response) => response.arrayBuffer()),
  ]);
  const loaded = await (runtime ??= loadRuntime());
  const openOn = async (backend: string): Promise<Reader> =>
    Reader.checked(await sessionOn(loaded, new Uint8Array(bytes), { executionProviders: [backend] }), card);
  const onGpu = (await hasRealGpu()) ? await openOn('webgpu').catch(() => undefined) : undefined;
  return { card, reader: onGpu ?? (await openOn('wasm')) };
}

function pictureOf(bitmap: ImageBitmap): Picture {
  const { width, height } = bitmap;
  const context = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true });
  if (!context) throw new Error(COMMON_TEXT.cannotDraw);
  context.drawImage(bitmap, 0, 0);
  const rgba = context.getImageData(0, 0, width, height).data;
  const rgb = new Uint8Array(width * height * 3);
  for (let from = 0, to = 0; to < rgb.length; from++) if ((from & 3) !== 3) rgb[to++] = rgba[from];
  return { width, height, rgb };
}

/** One model, opened when it is first needed. */
export class TrialModel {
  readonly #name: string;
  readonly #trials = new Map<string, Promise<Trial>>();
  #opened: ReturnType<typeof openReader> | undefined;

  constructor(name: string) {
    this.#name = name;
  }

  on(frameId: string): Promise<Trial> {
    const trial = this.#trials.get(frameId) ?? turns.take(() => this.#onFrame(frameId));
    this.#trials.delete(frameId);
    this.#trials.set(frameId, trial);
    if (this.#trials.size > MAX_REMEMBERED_FRAMES) this.#trials.delete([...this.#trials.keys()][0]);
    return trial;
  }

  /** The picture is read at once, so the caller may close it. */
  onPicture(bitmap: ImageBitmap): Promise<Trial> {
    const picture = pictureOf(bitmap);
    return turns.take(() => this.#run(picture));
  }

  release(): void {
    void turns.take(async () => (await this.#opened)?.reader.release()).catch(() => undefined);
  }

  async #onFrame(frameId: string): Promise<Trial> {
    const bitmap = await createImageBitmap(await (await download('/frame', frameId)).blob());
    const picture = pictureOf(bitmap);
    bitmap.close();
    return this.#run(picture);
  }

  async #run(picture: Picture): Promise<Trial> {
    const { reader, card } = await (this.#opened ??= openReader(this.#name));
    const pass = await reader.network.run(shrunkPicture(picture, card.input));
    const sighting = reader.interpreter.sightingFrom(pass, {});
    if (!isEdgeCard(card)) return { sighting };
    const output = { ...edgeOutput(pass), texture: pass.inputs.texture.data.slice() };
    return { sighting, quick: { output, features: quickFeatures(output) } };
  }
}
