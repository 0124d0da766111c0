// A recorder that is fed in real time, and ways to look at what it leaves.
import { readFileSync } from 'node:fs';
import * as promises from 'node:fs/promises';
import { expect, onTestFinished } from 'vitest';
import { nowMs } from '../../src/contract/messages.ts';
import type { RecordingSettings } from '../../src/contract/settings.ts';
import { withArchive } from '../../src/runs/database.ts';
import { Recorder } from '../../src/runs/recorder.ts';
import { stretchAt } from '../../src/runs/replay.ts';
import { listRuns, runById } from '../../src/runs/run-list.ts';
import { ffmpeg, scratchDir } from './files.ts';
import { FACTS, SETUP, resultOf } from './runs.ts';

export function recording(dataDir = scratchDir(), settings: RecordingSettings = { quotaGb: 1 }) {
  const recorder = new Recorder(
    dataDir,
    () => settings,
    () => undefined,
  );
  let id = 0;
  const timer = setInterval(() => recorder.frame(FACTS, SETUP, resultOf(id++, nowMs()), true), 50);
  const close = () => {
    clearInterval(timer);
    return recorder.close();
  };
  onTestFinished(close);
  const frames = () => listRuns(dataDir).at(-1)?.frames ?? 0;
  const goesOn = async () => {
    const before = frames();
    await expect.poll(frames).toBeGreaterThan(before);
  };
  return { recorder, dataDir, close, goesOn, given: () => id, warnings: () => recorder.warnings.join() };
}

export function childrenOf(pid: number | undefined) {
  return readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean).map(Number);
}
export function commandOf(pid: number) {
  return promises.readFile(`/proc/${pid}/cmdline`, 'utf8').catch(() => '');
}

/** Every stored picture's own number, decoded by ffmpeg, beside those of its overlay and its mask. */
export function replayed(dataDir: string, runId: string) {
  return withArchive(dataDir, async (archive) => {
    const run = runById(archive.database, runId);
    const numbers: number[][] = [];
    for (let atMs = 0; atMs <= run.durationMs;) {
      const { frames, pictures, toMs } = await stretchAt(archive, run, atMs);
      atMs = toMs;
      if (pictures.length === 0) continue;
      const bars = ffmpeg(
        '-f h264 -i - -vf scale=8:1:flags=area -pix_fmt gray -f rawvideo -'.split(' '),
        Buffer.concat(pictures),
      );
      for (const { id, picture, mask } of frames) {
        if (picture === undefined) continue;
        const shown = bars
          .subarray(8 * picture, 8 * picture + 8)
          .reduce((total, bar, bit) => total + (bar > 127 ? 1 << bit : 0), 0);
        numbers.push([shown, id % 256, mask.values[0]]);
      }
    }
    return numbers;
  });
}
export const mismatched = (numbers: number[][]) => numbers.filter((three) => new Set(three).size > 1);
