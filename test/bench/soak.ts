// CUTLINE_SOAK_MINUTES is the length of the live part and CUTLINE_SOAK_HOURS that of the full-speed one; 0 leaves it out.
import { setTimeout as sleep } from 'node:timers/promises';
import { quantile } from '../../src/contract/numbers.ts';
import { allocatedMb, descendantsOf, familyOf } from '../support/processes.ts';
import { report } from './report.ts';
import { loopingConsole, plainBrowser } from './rig.ts';

const LIVE_SAMPLES = 60;
const FULL_SPEED_SAMPLE_MS = 2000;
/** Shares of the run: the first is warm-up, and the stretch after it is compared with the last. */
const [WARM_UP, COMPARED] = [0.15, 0.2];

interface Sample {
  readonly share: number;
  readonly memoryMb: Record<string, number>;
  readonly delaysMs: Record<string, number[]>;
}

function reportDrift(samples: Sample[]) {
  const early = samples.filter(({ share }) => share >= WARM_UP && share <= WARM_UP + COMPARED);
  const late = samples.filter(({ share }) => share >= 1 - COMPARED);
  const compare = (
    what: string,
    unit: string,
    valuesOf: (sample: Sample) => number | number[],
    share: number,
    most?: number,
  ) => {
    const [before, after] = [early, late].map((stretch) => quantile(stretch.flatMap(valuesOf), share));
    report(`  ${what}, after warm-up`, before, unit);
    report('    growth by the end', 100 * (after / before - 1), ' %', most === undefined ? undefined : ['≤', most]);
  };
  for (const name of Object.keys(samples[0].memoryMb))
    compare(`memory of ${name}`, ' MB', ({ memoryMb }) => memoryMb[name], 0.5, 10);
  for (const name of Object.keys(samples[0].delaysMs)) {
    compare(`${name}, median`, ' ms', ({ delaysMs }) => delaysMs[name], 0.5, 10);
    compare(`${name}, p95`, ' ms', ({ delaysMs }) => delaysMs[name], 0.95);
  }
}

/** The recording's encoders are left out: each lasts one segment, and their number varies by the moment. */
const consoleMemoryMb = (pid: number) => ({
  'the main process': allocatedMb([pid]),
  'its helper and decoder': allocatedMb(descendantsOf(pid, /helper\.js|showinfo/)),
});

async function reportEnd(title: string, cab: Awaited<ReturnType<typeof loopingConsole>>, samples: Sample[]) {
  const { frames, hints, warnings } = await cab.tally();
  const children = descendantsOf(cab.pid).length;
  await cab.stop();
  report(`${title}: frames`, frames, '');
  report('  with a hint', (100 * hints) / frames, ' %');
  report(['  warnings at the end', ...warnings].join(': '), warnings.length, '', ['≤', 0]);
  report('  child processes at the end', children, '');
  reportDrift(samples);
}

async function soakLive(dir: string, minutes: number) {
  const cab = await loopingConsole(dir, 'real-time');
  const browser = await plainBrowser(dir, cab.url);
  const samples: Sample[] = [];
  const startMs = performance.now();
  for (let count = 1; count <= LIVE_SAMPLES; count++) {
    const share = count / LIVE_SAMPLES;
    await sleep(Math.max(0, startMs + share * minutes * 60_000 - performance.now()));
    samples.push({
      share,
      memoryMb: { ...consoleMemoryMb(cab.pid), 'the browser': allocatedMb(familyOf(browser.pid)) },
      delaysMs: { 'frame to hint': (await cab.tally()).delaysMs, 'frame to paint': await browser.paintDelaysMs() },
    });
  }
  await browser.stop();
  await reportEnd(`soak, ${minutes} min of simulated 720p, recording, browser open`, cab, samples);
}

async function soakAtFullSpeed(dir: string, hours: number) {
  const cab = await loopingConsole(dir, 'full-speed');
  const samples: Sample[] = [];
  for (let share = 0; share < 1;) {
    await sleep(FULL_SPEED_SAMPLE_MS);
    const { frames, delaysMs } = await cab.tally();
    share = frames / (30 * 3600 * hours);
    samples.push({ share, memoryMb: consoleMemoryMb(cab.pid), delaysMs: { 'frame to hint': delaysMs } });
  }
  await reportEnd(`soak, ${hours} h of simulated frames at full speed`, cab, samples);
}

export async function benchSoak(dir: string) {
  const [minutes, hours] = [process.env.CUTLINE_SOAK_MINUTES ?? 60, process.env.CUTLINE_SOAK_HOURS ?? 12].map(Number);
  if (minutes > 0) await soakLive(dir, minutes);
  if (hours > 0) await soakAtFullSpeed(dir, hours);
}
