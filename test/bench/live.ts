import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Decoder } from '../../src/capture/decoder.ts';
import { multipartCutter } from '../../src/capture/packets.ts';
import { quantile, sum } from '../../src/contract/numbers.ts';
import { listRuns } from '../../src/runs/run-list.ts';
import { VIEW_SIZE } from '../../src/training/examples.ts';
import { TABLET, launchBrowser } from '../support/browser.ts';
import { serve } from '../support/cli.ts';
import { ffmpeg } from '../support/files.ts';
import { cpuSeconds, familyOf, residentMb } from '../support/processes.ts';
import { report } from './report.ts';
import { loopedVideo } from './speed.ts';

const SECONDS = 30;

function folderBytes(folder: string) {
  return sum(
    readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => statSync(join(folder, name)).size),
  );
}

/** A file's frames are decoded ahead of their time, which a camera's cannot be: so that delay is measured apart. */
async function decodeDelaysMs(video: string) {
  const jpegs = multipartCutter().push(ffmpeg(['-i', video, '-frames:v', '90', '-c', 'copy', '-f', 'mpjpeg', '-']));
  const decoder = new Decoder(
    { args: ['-probesize', '32', '-threads', '1', '-f', 'mpjpeg', '-i', 'pipe:0'] },
    { size: VIEW_SIZE, copy: 'jpeg' },
  );
  const sentMs: number[] = [];
  const timer = setInterval(() => {
    const jpeg = jpegs[sentMs.length % jpegs.length];
    sentMs.push(performance.now());
    decoder.ffmpeg.stdin.write(
      Buffer.concat([
        Buffer.from(`\r\n--ffmpeg\r\nContent-type: image/jpeg\r\nContent-length: ${jpeg.length}\r\n\r\n`),
        jpeg,
      ]),
    );
  }, 1000 / 30);
  const delaysMs: number[] = [];
  for await (const _ of decoder) if (delaysMs.push(performance.now() - sentMs[delaysMs.length]) === 120) break;
  clearInterval(timer);
  return delaysMs.slice(30);
}

/** Runs in the page: for each frame, the time from its capture until just after the browser has painted it. */
function watchPaints() {
  const delaysMs: number[] = [];
  Object.assign(globalThis, { delaysMs });
  let last = '';
  requestAnimationFrame(function onPaint() {
    const capturedAt = document.querySelector<HTMLElement>('.picture')?.dataset.capturedAt ?? last;
    if (capturedAt !== last)
      setTimeout(() => delaysMs.push(performance.timeOrigin + performance.now() - Number(capturedAt)));
    last = capturedAt;
    requestAnimationFrame(onPaint);
  });
}

export async function benchLive(dir: string) {
  const video = loopedVideo(dir, 1280, 720, SECONDS);
  const decodeMs = quantile(await decodeDelaysMs(video), 0.95);
  const browser = await launchBrowser();
  for (const backend of ['cpu', 'wasm']) {
    const page = await browser.newPage({ viewport: TABLET });
    const dataDir = join(dir, backend);
    const server = await serve(['--source', video, '--data-dir', dataDir, '--backend', backend]);
    await page.goto(server.url);
    await page.evaluate(watchPaints);
    const overTree = (measure: (pids: number[]) => number) =>
      process.platform === 'linux' ? measure(familyOf(server.child.pid ?? NaN)) : NaN;
    const [startMs, startS] = [performance.now(), overTree(cpuSeconds)];
    await sleep(1000 * (SECONDS - 3));
    const memoryMb = overTree(residentMb);
    const cores = (1000 * (overTree(cpuSeconds) - startS)) / (performance.now() - startMs);
    const delaysMs = await page.evaluate<number[]>('delaysMs');
    const paintsPerS = (1000 * delaysMs.length) / (performance.now() - startMs);
    await page.getByText('Video ended').waitFor();
    await server.stop();
    await page.close();
    report(
      `live 720p at 30 fps on ${backend}, recording, browser open: frames processed`,
      (100 * listRuns(dataDir)[0].frames) / (30 * SECONDS),
      ' %',
      ['≥', 95],
    );
    report('  frames painted', paintsPerS, ' fps');
    report('  capture to paint, p95 of decoding + p95 of the rest', decodeMs + quantile(delaysMs, 0.95), ' ms', [
      '≤',
      100,
    ]);
    report('  main, helper and ffmpeg together', memoryMb, ' MB', ['≤', 600]);
    report('    their processor time', cores, ' cores', ['≤', 1]);
    report('  recorded, all included', (folderBytes(dataDir) * 3600) / SECONDS / 1e9, ' GB an hour', ['≤', 1]);
  }
  await browser.close();
}
