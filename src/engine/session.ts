import type { InferenceSession } from 'onnxruntime-web';
import type { Backend } from '../contract/backends.ts';
import { sessionOn, type Session } from '../contract/session.ts';
import { Reader } from '../readers/reader.ts';
import type { Model } from './model-file.ts';

/** An edge network gains nothing from a second thread, which would spin on the core that decodes the video. */
export const READING_THREADS = 1;

/** onnxruntime-web cannot reach WebGPU outside a browser page, so its optional native sibling serves that too. */
async function loadRuntime(backend: Backend): Promise<typeof import('onnxruntime-web')> {
  if (backend === 'wasm') return import('onnxruntime-web');
  const nativePackage: string = 'onnxruntime-node';
  return import(nativePackage).catch((error: unknown) => {
    throw new Error('onnxruntime-node is not installed, or has no build for this machine', { cause: error });
  });
}

/** A process may use `wasm` with one thread count only: the first that it asks for. */
export async function openSession(model: Uint8Array, backend: Backend, threads: number): Promise<Session> {
  const runtime = await loadRuntime(backend);
  runtime.env.logLevel = 'fatal';
  if (backend === 'wasm') runtime.env.wasm.numThreads = threads;
  const options: InferenceSession.SessionOptions = {
    executionProviders: [backend],
    intraOpNumThreads: threads,
    logSeverityLevel: 4,
    // The arena is reported to crash under Electron (onnxruntime issue 29763).
    enableCpuMemArena: backend === 'cpu' && !process.versions.electron,
  };
  return sessionOn(runtime, model, options);
}

/** Fails unless the back end gives the model's known answer. */
export async function openReader({ bytes, card }: Pick<Model, 'bytes' | 'card'>, backend: Backend): Promise<Reader> {
  return Reader.checked(await openSession(bytes, backend, READING_THREADS), card);
}
