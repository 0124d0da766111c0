// All that Review does with the log. It runs in a helper, so that none of it holds up guidance.
import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Answers, Export, ImportCounts, Question } from '../contract/review.ts';
import { sql, type Archive } from '../runs/database.ts';
import { tallyOf } from '../runs/figures.ts';
import { filteredRuns, fleetOf } from '../runs/fleet.ts';
import { asOnlyMover, removeRun } from '../runs/removal.ts';
import { stretchAt } from '../runs/replay.ts';
import { allRuns, runById } from '../runs/run-list.ts';
import { chartsOf, viewOf } from '../runs/run-view.ts';
import { sumUpAllSeconds } from '../runs/seconds.ts';
import { spareBytes } from '../runs/storage.ts';

export type Job =
  | { readonly kind: 'question'; readonly question: Question }
  | { readonly kind: 'export'; readonly order: Export }
  | { readonly kind: 'import'; readonly bytes: number }
  | { readonly kind: 'sample'; readonly index: number }
  /** Works out the figures of runs that have none yet, so that Review finds them ready. */
  | { readonly kind: 'tidy' };

async function answer(archive: Archive, question: Question): Promise<Answers[Question['name']]> {
  const { database } = archive;
  if (question.name === 'fleet') return fleetOf(database, question.filter, question.maxRows);
  const run = runById(database, question.runId);
  if (question.name !== 'remove') await sumUpAllSeconds(database, run.key);
  switch (question.name) {
    case 'run':
      return viewOf(database, run);
    case 'charts':
      return chartsOf(database, run.key, question);
    case 'stretch':
      return stretchAt(archive, run, question.timeMs);
    case 'addNote':
      sql(database, 'INSERT INTO notes VALUES (?, ?, ?, ?)').run(run.key, randomUUID(), question.timeMs, question.text);
      return null;
    case 'removeNote':
      sql(database, 'DELETE FROM notes WHERE run = ? AND id = ?').run(run.key, question.noteId);
      return null;
    case 'redate':
      sql(database, 'UPDATE runs SET started_at = ? WHERE key = ?').run(question.startedAt, run.key);
      return null;
    case 'remove':
      await removeRun(archive, run);
      return null;
  }
}

async function writeExport(archive: Archive, order: Export, output: Writable): Promise<void> {
  const { database } = archive;
  if (order.name === 'bundle') {
    const runs = typeof order.runs === 'string' ? [runById(database, order.runs)] : filteredRuns(database, order.runs);
    return (await import('../runs/bundle-export.ts')).writeBundle(archive, runs, order.video, output);
  }
  const { writeFleetCsv, writeFramesCsv, writeGeoJson } = await import('../runs/exports.ts');
  if (order.name === 'table') return writeFleetCsv(database, order.filter, output);
  const run = runById(database, order.runId);
  await sumUpAllSeconds(database, run.key);
  if (order.name === 'clip') return (await import('../runs/clip.ts')).writeClip(archive, run, order.timeMs, output);
  return (order.name === 'csv' ? writeFramesCsv : writeGeoJson)(database, run, output);
}

async function receiveBundle(archive: Archive, bytes: number, input: Readable): Promise<ImportCounts> {
  return (await import('../runs/bundle-import.ts')).importBundle(archive, async (folder) => {
    if (bytes > (await spareBytes(folder))) throw new Error('the disk has no room for it');
    const path = join(folder, 'bundle.zip');
    await pipeline(input, createWriteStream(path));
    return path;
  });
}

/** An export goes to the fourth pipe, and a bundle comes from standard input. */
export async function doJob(archive: Archive, job: Job): Promise<unknown> {
  switch (job.kind) {
    case 'question':
      return answer(archive, job.question);
    case 'export':
      // Not `process.stdout`, which cannot be closed, and on some systems blocks.
      return writeExport(archive, job.order, new Socket({ fd: 3, readable: false }));
    case 'import':
      return receiveBundle(archive, job.bytes, process.stdin);
    case 'sample':
      return (await import('./sample-runs.ts')).addSampleRun(archive, job.index);
    case 'tidy':
      for (const run of allRuns(archive.database)) await tallyOf(archive.database, run);
      return asOnlyMover(archive, () => Promise.resolve());
  }
}
