// Tries each back end on a model's known answer, and remembers the outcome between launches.
import { readFile } from 'node:fs/promises';
import { cpus, release } from 'node:os';
import { join } from 'node:path';
import { hash } from 'node:crypto';
import { writeFile } from 'atomically';
import { BACKENDS, backendTrialSchema, type Backend, type BackendTrial } from '../contract/backends.ts';
import { causeOf } from '../contract/errors.ts';
import { HelperProcess } from './helper-process.ts';
import type { Model } from './model-file.ts';
import { CACHE_DIR } from './paths.ts';

/** A GPU that needs longer than this to start is a software adapter, and would lose anyway. */
const GPU_TRIAL_TIMEOUT_MS = 8000;

/** onnxruntime-node is optional, and npm leaves it out without a word if its install script fails. */
export function hasNativeRuntime(): boolean {
  try {
    return Boolean(import.meta.resolve('onnxruntime-node'));
  } catch {
    return false;
  }
}

/** A taught model has the network of the one that it came from, and so its timings. */
function memoryPath({ id, card }: Model): string {
  const network = card.input.features === 'published-1' ? id : card.input;
  const machine = [
    cpus()[0]?.model,
    cpus().length,
    release(),
    process.versions.electron ?? process.version,
    hasNativeRuntime(),
  ];
  return join(CACHE_DIR, `backends-${hash('sha256', JSON.stringify([network, machine])).slice(0, 16)}.json`);
}

async function tryBackend(model: Model, backend: Backend): Promise<BackendTrial> {
  const helper = new HelperProcess(backend);
  try {
    await helper.open(model, backend === 'webgpu' ? GPU_TRIAL_TIMEOUT_MS : undefined);
    return { backend, msPerFrame: helper.msPerFrame };
  } catch (error) {
    return { backend, fault: causeOf(error) };
  } finally {
    helper.close();
  }
}

/** Fastest first, faulty last. */
export async function runTrials(model: Model): Promise<BackendTrial[]> {
  const trials: BackendTrial[] = [];
  for (const backend of BACKENDS) trials.push(await tryBackend(model, backend));
  trials.sort((first, second) => (first.msPerFrame ?? Number.MAX_VALUE) - (second.msPerFrame ?? Number.MAX_VALUE));
  // A cache that cannot be written costs only the time of trying again.
  if (!trials[0].fault)
    await writeFile(memoryPath(model), JSON.stringify(trials), { timeout: 0 }).catch(() => undefined);
  return trials;
}

export async function rememberedTrials(model: Model): Promise<BackendTrial[] | undefined> {
  try {
    return backendTrialSchema
      .array()
      .min(1)
      .parse(JSON.parse(await readFile(memoryPath(model), 'utf8')));
  } catch {
    return undefined;
  }
}
