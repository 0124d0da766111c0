// Recording and Review, on made-up runs: a twelve-hour one, seasons of them, and runs that are killed.
import { createWriteStream, existsSync, readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser } from 'playwright-core';
import { splitPictures } from '../../src/capture/film.ts';
import { multipartCutter } from '../../src/capture/packets.ts';
import { nowMs } from '../../src/contract/messages.ts';
import { quantile, sum } from '../../src/contract/numbers.ts';
import { Random } from '../../src/contract/random.ts';
import { withArchive } from '../../src/runs/database.ts';
import { tallyOf } from '../../src/runs/figures.ts';
import { Recorder } from '../../src/runs/recorder.ts';
import { listRuns, runById } from '../../src/runs/run-list.ts';
import { recordingFolder, unpackFrames } from '../../src/runs/segment-files.ts';
import { TABLET, launchBrowser } from '../support/browser.ts';
import { cutline, serve } from '../support/cli.ts';
import { ffmpeg, writeDemoVideo } from '../support/files.ts';
import { FACTS, SETUP, query, recordRun, replayedNumbers, resultOf, type Driven } from '../support/runs.ts';
import { report, timedMs } from './report.ts';
import { painted } from './rig.ts';

const HOUR_S = 3600;
const PEAK = { frame: 777_777, offsetM: -1.93 };
const KILLS = 50;

/** Passes of four minutes, with turns between them. */
const weaving = (timeS: number): Driven =>
  timeS % 260 > 240 ? { state: 'headland' } : { offsetM: 0.2 * Math.sin(timeS / 5) + 0.15 * Math.sin(timeS / 97) };

const peakMb = (pid: number | string) =>
  Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;

async function inReview(browser: Browser, dataDir: string) {
  const server = await serve(['--source', `camera:${join(dataDir, 'absent')}`, '--data-dir', dataDir]);
  const page = await browser.newPage({ viewport: TABLET });
  await page.goto(server.url);
  const button = page.getByRole('button', { name: 'Review' });
  await button.waitFor();
  const fleetMs = await timedMs(() => button.dispatchEvent('click').then(() => painted(page, 'tfoot')));
  const seek = (timeMs: number) =>
    page
      .getByRole('slider')
      .fill(String(timeMs))
      .then(() => painted(page, `.replay[data-time="${timeMs}"]`));
  return { server, page, fleetMs, seek, close: () => Promise.all([page.close(), server.stop()]) };
}

/** The most that the helper of one export held, and the time that it took. */
async function exportCost({ url, child }: Awaited<ReturnType<typeof serve>>, order: object, path: string) {
  const children = () => readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8').trim().split(' ');
  const before = children();
  let memoryMb = 0;
  const timer = setInterval(() => {
    for (const pid of children())
      if (!before.includes(pid) && existsSync(`/proc/${pid}`)) memoryMb = Math.max(memoryMb, peakMb(pid) || 0);
  }, 50);
  const ms = await timedMs(async () => {
    const { body } = await fetch(`${url.replace('/?', '/review/export?')}&name=${JSON.stringify(order)}`);
    await pipeline(body as never, createWriteStream(path));
  });
  clearInterval(timer);
  return { memoryMb, seconds: ms / 1000 };
}

async function benchLongRun(browser: Browser, dir: string) {
  const dataDir = join(dir, 'long');
  const size = { width: 1280, height: 720 };
  const jpegs = multipartCutter().push(
    ffmpeg(['-i', writeDemoVideo(join(dir, 'pass.avi'), 20, 10, size), '-q:v', '6', '-f', 'mpjpeg', '-']),
  );
  // Video for twenty seconds of every hour: a seek reads one segment, however many there are.
  const isFilmed = (timeS: number) => timeS % HOUR_S < 20;
  const runId = await recordRun(dataDir, {
    seconds: 12 * HOUR_S,
    drive: (timeS, frame) => (frame === PEAK.frame ? PEAK : weaving(timeS)),
    hasPositions: true,
    isFilmed,
    async onFrame(result) {
      if (!isFilmed(result.capturedAtMs / 1000)) return result;
      await sleep(3);
      return { ...result, jpeg: jpegs[Math.floor(result.id / 3) % jpegs.length], frame: { sourceSize: size } };
    },
  });
  const shortId = await recordRun(dataDir, { seconds: 1.2 * HOUR_S, drive: weaving, facts: { field: 'Short' } });
  const { server, page, seek, close } = await inReview(browser, dataDir);
  const row = page.locator('tbody tr', { hasText: FACTS.field }).getByRole('button');
  const chartsMs = await timedMs(() => row.dispatchEvent('click').then(() => painted(page, '.recharts-area-area')));
  report('a 12-hour run: from the tap to its charts', chartsMs, ' ms', ['≤', 1000]);
  const axis = await page.locator('.time-chart.offsetM').textContent();
  report('  a peak of one frame is kept', Number(axis?.includes('-200 cm')), '', ['≥', 1]);
  const random = new Random(1);
  const seeksMs = [];
  for (let count = 0; count < 24; count++) {
    const timeMs = 1000 * HOUR_S * ((5 * count + 1) % 12) + 100 * Math.floor(random.between(0, 195));
    seeksMs.push(await timedMs(() => seek(timeMs)));
    if (await page.getByText('No video').count()) throw new Error(`no video at ${timeMs} ms`);
  }
  report('  a seek to its frame, the slowest of 24', Math.max(...seeksMs), ' ms', ['≤', 300]);
  if (process.platform === 'linux') {
    const [short, long] = [
      await exportCost(server, { name: 'csv', runId: shortId }, join(dir, 'short.csv')),
      await exportCost(server, { name: 'csv', runId }, join(dir, 'long.csv')),
    ];
    report('  CSV export', long.seconds, ' s');
    report('    its peak memory', long.memoryMb, ' MB');
    report('    against that of a run a tenth as long', long.memoryMb / short.memoryMb, '×', ['≤', 1.5]);
    const bundle = await exportCost(server, { name: 'bundle', runs: runId, video: 'all' }, join(dir, 'long.zip'));
    report('  bundle export', bundle.seconds, ' s');
    report('    its peak memory', bundle.memoryMb, ' MB');
    const importMs = await timedMs(() =>
      cutline(['runs', 'import', join(dir, 'long.zip'), '--data-dir', join(dir, 'laptop')]),
    );
    report(`  bundle import of ${listRuns(join(dir, 'laptop'))[0].frames} frames`, importMs / 1000, ' s');
  }
  await close();
}

/** One hour's run, copied: each copy has its figures and its rows of segments, but no frames, which the table never reads. */
async function benchSeason(browser: Browser, dir: string, runs: number) {
  const dataDir = join(dir, `season-${runs}`);
  const runId = await recordRun(dataDir, { seconds: HOUR_S, framesPerS: 2, drive: weaving, hasPositions: true });
  await withArchive(dataDir, async ({ database }) => {
    await tallyOf(database, runById(database, runId));
    const counted = (to: number) =>
      `WITH RECURSIVE counted(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < ${to})`;
    database.exec(`${counted(runs - 1)}
      INSERT INTO runs (id, started_at, source, simulated, model_id, machine, operator, field, crop, duration_ms, figures)
      SELECT printf('00000000-0000-4000-8000-%012d', n), strftime('%FT%TZ', started_at, (-n / 10) || ' days'), source, 0, model_id,
             'Combine ' || (n % 5), 'Shift ' || (n % 7), 'Field ' || (n % 40), crop, duration_ms, figures FROM runs, counted;
      ${counted(100)} INSERT INTO segments SELECT NULL, key, n, n, n, 1000000, 0, 0 FROM runs, counted`);
  });
  const recorder = new Recorder(
    dataDir,
    () => ({ quotaGb: 10_000 }),
    () => undefined,
  );
  const commitsMs = [];
  for (let id = 0; id < 1500; id++) {
    recorder.frame(FACTS, SETUP, resultOf(id, nowMs() + 33 * id), false);
    if (id % 30 === 29) commitsMs.push(await timedMs(() => recorder.flag()));
  }
  await recorder.close();
  const { fleetMs, close } = await inReview(browser, dataDir);
  await close();
  report(`${runs} runs: from the tap to the fleet table, its helper's start included`, fleetMs, ' ms', ['≤', 1000]);
  report("  a second's commit, with a flag, median", quantile(commitsMs, 0.5), ' ms');
}

async function benchReplay(browser: Browser, dir: string) {
  const dataDir = join(dir, 'replay');
  const random = new Random(2);
  await recordRun(dataDir, {
    seconds: 60,
    drive: () => (random.between(0, 1) < 0.3 ? null : {}),
    isFilmed: () => true,
  });
  const { page, seek, close } = await inReview(browser, dataDir);
  await page.getByRole('button', { name: '1 run' }).click();
  let right = 0;
  for (let count = 0; count < 100; count++) {
    await seek(100 * Math.floor(random.between(3, 595)));
    const numbers = await page.evaluate(replayedNumbers);
    if (numbers && numbers.shown === numbers.overlaid % 256) right++;
  }
  report('replay with 30 % of frames dropped, over six segments: overlay on its own frame', right, ' %', ['≥', 100]);
  await close();
}

/** The loss runs from the last frame that has its result, its mask and a picture that decodes, to the kill. */
export async function benchKills(dir: string) {
  const dataDir = join(dir, 'kills');
  const random = new Random(3);
  const killedAtMs: number[] = [];
  let [sound, playable] = [0, 0];
  const start = async () => {
    const server = await serve(['--source', 'demo', '--data-dir', dataDir]);
    while (listRuns(dataDir).length === killedAtMs.length) await sleep(20);
    return server;
  };
  while (killedAtMs.length < KILLS) {
    const server = await start();
    await sleep(random.between(1000, 12_000));
    killedAtMs.push(Date.now());
    await server.stop('SIGKILL');
    if (query(dataDir, 'PRAGMA integrity_check').join() === 'ok') sound++;
  }
  await (await start()).stop();
  const lossesMs = killedAtMs.map((killedMs, index) => {
    const { id, startedAt, durationMs, status } = listRuns(dataDir)[index];
    const folder = recordingFolder(dataDir, id);
    const videos = readdirSync(folder)
      .filter((name) => name.endsWith('.h264'))
      .toSorted();
    let [lastMs, isPlayable] = [0, status === 'cut'];
    for (const path of videos.map((name) => join(folder, name)).filter((path) => statSync(path).size > 0)) {
      const decoded =
        ffmpeg(['-xerror', '-f', 'h264', '-i', path, ...'-s 2x2 -pix_fmt gray -f rawvideo -'.split(' ')]).length / 4;
      isPlayable &&= decoded === splitPictures(readFileSync(path)).length;
      const frames = unpackFrames(readFileSync(path.replace(/h264$/, 'masks')));
      lastMs =
        frames.findLast(({ picture = Infinity, timeMs }) => picture < decoded && timeMs <= durationMs)?.timeMs ??
        lastMs;
    }
    playable += Number(isPlayable);
    const sinceStartMs = killedMs - Date.parse(startedAt);
    return { results: sinceStartMs - durationMs, video: sinceStartMs - lastMs };
  });
  report(`${KILLS} kills at random moments: database sound`, sound, '', ['≥', KILLS]);
  report('  mended, and video playable', playable, '', ['≥', KILLS]);
  for (const kind of ['results', 'video'] as const) {
    report(`  ${kind} lost, at most`, Math.max(...lossesMs.map((loss) => loss[kind])) / 1000, ' s', ['≤', 2]);
    report('    on average', sum(lossesMs.map((loss) => loss[kind])) / 1000 / KILLS, ' s');
  }
}

export async function benchReview(dir: string) {
  const browser = await launchBrowser();
  await benchLongRun(browser, dir);
  for (const runs of [500, 5000]) await benchSeason(browser, dir, runs);
  await benchReplay(browser, dir);
  await browser.close();
}
