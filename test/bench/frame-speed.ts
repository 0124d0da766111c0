// Run as a process of its own for each back end and thread count, since `wasm` fixes its threads at the first use.
import type { Backend } from '../../src/contract/backends.ts';
import { quantile } from '../../src/contract/numbers.ts';
import { openReader, openSession } from '../../src/engine/session.ts';
import { readModel } from '../../src/engine/model-file.ts';
import { SHIPPED_EDGE_MODEL, SHIPPED_ROW_MODELS } from '../../src/engine/paths.ts';
import { publishedRowFrame } from '../../src/sim/row-scenes.ts';
import { simulatedFrames } from '../../src/training/test-frames.ts';
import { PUBLISHED_NETWORKS, randomlyWeighted } from './published-networks.ts';

const [backend, what, threads] = process.argv.slice(2) as [Backend, string, string];

async function medianMs(count: number, work: (index: number) => Promise<unknown>) {
  const timesMs = [];
  for (let index = 0; index < count; index++) {
    const startMs = performance.now();
    await work(index);
    timesMs.push(performance.now() - startMs);
  }
  return quantile(timesMs.slice(count / 4), 0.5);
}

if (what === 'row') {
  const reader = await openReader(await readModel(SHIPPED_ROW_MODELS.row), backend);
  const frames = Array.from({ length: 10 }, (_, seed) =>
    publishedRowFrame(seed, 'overhead', 'row', reader.network.size),
  );
  console.log(await medianMs(400, (index) => reader.see(frames[index % frames.length].picture)));
} else if (!(what in PUBLISHED_NETWORKS)) {
  const model = await readModel(SHIPPED_EDGE_MODEL);
  // With the bar out of reach, every frame takes the second look too.
  const caution =
    what === 'doubtful' ? { ...model.card.caution, minConfidence: { known: 1, new: 1 } } : model.card.caution;
  const reader = await openReader({ ...model, card: { ...model.card, caution } }, backend);
  const frames = [...simulatedFrames(700, 10)];
  console.log(await medianMs(800, (index) => reader.see(frames[index % frames.length].picture)));
} else {
  const { model, dims } = randomlyWeighted(what);
  const session = await openSession(model, backend, Number(threads));
  const picture = { data: Float32Array.from({ length: 3 * dims[2] * dims[3] }, (_, at) => (at % 251) / 251), dims };
  console.log(await medianMs(what === 'wscas' ? 40 : 8, () => session.run({ picture })));
}
process.exit();
