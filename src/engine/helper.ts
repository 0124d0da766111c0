// The perception helper: a process that holds one ONNX Runtime instance, so that a driver's crash ends only this.
import type { Backend } from '../contract/backends.ts';
import { causeOf } from '../contract/errors.ts';
import type { Picture } from '../contract/picture.ts';
import type { Sighting } from '../contract/sighting.ts';
import type { ReadingAids } from '../vision/read-edge.ts';
import { openReader } from './session.ts';
import type { Reader } from '../readers/reader.ts';
import type { Model } from './model-file.ts';

export interface HelperCalls {
  /** Fails unless the back end gives the model's known answer. */
  open(request: { model: Model; backend: Backend }): Promise<{ msPerFrame: number }>;
  see(request: { picture: Picture; aids: ReadingAids }): Promise<{ sighting: Sighting; ms: number }>;
}

export type HelperRequest =
  ({ call: 'open' } & Parameters<HelperCalls['open']>[0]) | ({ call: 'see' } & Parameters<HelperCalls['see']>[0]);

/** A GPU driver can go wrong after it has opened, as on waking from sleep. Guidance takes longer than this to trust an edge. */
const VERIFY_EVERY_MS = 100;

let reader: Reader;
let verifyAtMs = 0;

async function verifyIfDue(): Promise<void> {
  const startMs = performance.now();
  if (startMs < verifyAtMs) return;
  await reader.verify();
  // A slow network's checks stay under a twentieth of its time.
  verifyAtMs = startMs + Math.max(VERIFY_EVERY_MS, 20 * (performance.now() - startMs));
}

const calls: HelperCalls = {
  async open({ model, backend }) {
    reader = await openReader(model, backend);
    return { msPerFrame: await reader.msPerFrame() };
  },
  async see({ picture, aids }) {
    await verifyIfDue();
    const startMs = performance.now();
    const sighting = await reader.see(picture, aids);
    return { sighting, ms: performance.now() - startMs };
  },
};

process.on('message', (request: HelperRequest) => {
  (request.call === 'open' ? calls.open(request) : calls.see(request)).then(
    (answer) => process.send?.({ answer }),
    (error: unknown) => process.send?.({ fault: causeOf(error) }),
  );
});
process.on('disconnect', () => process.exit());
// Ctrl-C reaches the whole process group; the parent ends its helpers in good order.
process.on('SIGINT', () => undefined);
