import type { InferenceSession } from 'onnxruntime-web';
import type { Backend } from '../contract/backends.ts';

export interface FloatTensor {
  readonly data: Float32Array;
  readonly dims: readonly number[];
}

export interface Session {
  run(inputs: Record<string, FloatTensor>): Promise<Record<string, FloatTensor>>;
  release(): Promise<void>;
}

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
    // Electron's allocator refuses the arena's large aligned blocks.
    enableCpuMemArena: backend === 'cpu' && !process.versions.electron,
  };
  const session = await runtime.InferenceSession.create(model, options);
  return {
    async run(inputs) {
      const feeds = Object.entries(inputs).map(([name, { data, dims }]) => [name, new runtime.Tensor(data, dims)]);
      const outputs = Object.entries(await session.run(Object.fromEntries(feeds)));
      return Object.fromEntries(outputs.map(([name, { data, dims }]) => [name, { data: data as Float32Array, dims }]));
    },
    release: () => session.release(),
  };
}
