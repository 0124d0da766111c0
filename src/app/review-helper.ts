// The process that does Review's jobs.
import { setPriority } from 'node:os';
import { encode } from '@msgpack/msgpack';
import { causeOf } from '../contract/errors.ts';
import { withArchive } from '../runs/database.ts';
import { doJob, type Job } from './review-jobs.ts';

export interface JobOrder {
  readonly id: number;
  readonly dataDir: string;
  readonly job: Job;
}
/** The answer is already MessagePack, which the thread that guides only passes on. */
export type JobEnd = { readonly id: number } & ({ answer: Uint8Array; fault?: undefined } | { fault: string });

const send = (end: JobEnd): unknown => process.send?.(end, () => undefined);

process.on('message', ({ id, dataDir, job }: JobOrder) => {
  withArchive(dataDir, (archive) => doJob(archive, job)).then(
    (answer) => send({ id, answer: encode(answer, { ignoreUndefined: true }) }),
    (error: unknown) => send({ id, fault: causeOf(error) }),
  );
});
process.on('disconnect', () => process.exit());
// Ctrl-C reaches the whole process group; the parent ends its helpers in good order.
process.on('SIGINT', () => undefined);
try {
  setPriority(5);
} catch {
  // It was started at a lower priority still.
}
