// Review's jobs, done in the test's own process.
import { join } from 'node:path';
import { PassThrough, type Writable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { doJob } from '../../src/app/review-jobs.ts';
import { type Answers, type Question, type VideoChoice } from '../../src/contract/review.ts';
import { writeBundle } from '../../src/runs/bundle-export.ts';
import { importBundle } from '../../src/runs/bundle-import.ts';
import { withArchive, type Archive } from '../../src/runs/database.ts';
import { writeFramesCsv } from '../../src/runs/exports.ts';
import { allRuns, runById } from '../../src/runs/run-list.ts';
import { writeFile } from './files.ts';

export const ask = <Asked extends Question>(dataDir: string, question: Asked) =>
  withArchive(dataDir, (archive) => doJob(archive, { kind: 'question', question })) as Promise<Answers[Asked['name']]>;
export const fleet = (dataDir: string, filter = {}) =>
  ask(dataDir, { name: 'fleet', filter: { simulated: false, ...filter }, maxRows: 50 });

export async function written(dataDir: string, write: (archive: Archive, output: Writable) => Promise<void>) {
  const output = new PassThrough();
  return (await Promise.all([buffer(output), withArchive(dataDir, (archive) => write(archive, output))]))[0];
}
export const exported = async (dataDir: string, runId: string, write: typeof writeFramesCsv) =>
  String(await written(dataDir, ({ database }, output) => write(database, runById(database, runId), output)));
export const bundleOf = (dataDir: string, video: VideoChoice = 'all') =>
  written(dataDir, (archive, output) => writeBundle(archive, allRuns(archive.database), video, output));
export const imported = (dataDir: string, bundle: Uint8Array) =>
  withArchive(dataDir, (archive) => importBundle(archive, (folder) => writeFile(join(folder, 'bundle.zip'), bundle)));
