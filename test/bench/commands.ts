// Every command on a small input and on one ten times as large, and the console's start and load. Linux only.
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CabConsole } from '../../src/app/cab-console.ts';
import { quantile } from '../../src/contract/numbers.ts';
import { DEMO_GEOMETRY } from '../../src/sim/demo.ts';
import { TABLET, launchBrowser } from '../support/browser.ts';
import { cutline, serve } from '../support/cli.ts';
import { demoView, ffmpeg, writeDemoVideo, writePng } from '../support/files.ts';
import { cpuSeconds, descendantsOf, familyOf } from '../support/processes.ts';
import { report } from './report.ts';
import { cameraClip, loopingConsole, plainBrowser } from './rig.ts';

const LOAD_S = 20;

/** Processor time counts every process that the work starts, and changes little when the machine is busy. */
function timed(work: () => unknown) {
  const [startMs, startCpuS] = [performance.now(), cpuSeconds([process.pid])];
  work();
  return { wallS: (performance.now() - startMs) / 1000, cpuS: cpuSeconds([process.pid]) - startCpuS };
}

function timeCommand(what: string, args: string[], targetS?: number) {
  const times = timed(() => {
    const { status, stderr } = cutline(args);
    if (status !== 0) throw new Error(`cutline ${args.join(' ')}: ${stderr}`);
  });
  report(`${what} (${times.cpuS.toFixed(2)} s of processor)`, times.wallS, ' s', targetS ? ['≤', targetS] : undefined);
  return times;
}

function benchPhotographs(dir: string) {
  const view = writePng(join(dir, 'view.png'), demoView({ width: 1280, height: 720 }));
  for (const [megapixels, size] of [
    [1.2, '1280x960'],
    [12, '4000x3000'],
  ] as const) {
    const photo = join(dir, `${size}.jpg`);
    // Grain, as a camera gives, takes longer to decode than a clean enlargement.
    ffmpeg(['-i', view, '-vf', `scale=${size},noise=alls=8`, '-q:v', '2', photo]);
    timeCommand(`detect, a photograph of ${megapixels} megapixels`, ['detect', photo], 1);
    timeCommand('  with its mask and overlay', [
      'detect',
      photo,
      '--masks',
      join(dir, 'masks'),
      '--overlay',
      join(dir, 'drawn'),
    ]);
  }
}

function benchVideos(dir: string) {
  const clip = writeDemoVideo(join(dir, '1080.avi'), 30, 30, { width: 1920, height: 1080 });
  for (const seconds of [6, 60]) {
    const video = join(dir, `1080-${seconds}.avi`);
    ffmpeg(['-stream_loop', String(seconds - 1), '-i', clip, '-c', 'copy', video]);
    const ours = timeCommand(`detect, ${seconds} s of 1080p MJPEG`, ['detect', video, '--json']);
    const alone = timed(() => ffmpeg(['-i', video, '-f', 'null', '-']));
    report('  against decoding alone', ours.wallS / alone.wallS, '×', ['≤', 2]);
    report('  the same in processor time', ours.cpuS / alone.cpuS, '×');
  }
  for (const [option, path] of [
    ['--masks', 'frames'],
    ['--overlay', 'drawn.mp4'],
  ])
    timeCommand(`detect, 6 s of 1080p with ${option}`, ['detect', join(dir, '1080-6.avi'), option, join(dir, path)]);
}

function benchLabelled(dir: string) {
  for (const [mode, frames] of ['edge', 'row'].flatMap((each) => [10, 100].map((count) => [each, count] as const))) {
    const folder = join(dir, `sample-${mode}-${frames}`);
    const timeInMode = (what: string, args: string[]) => timeCommand(what, [...args, '--mode', mode]);
    const labels = join(folder, 'labels.json');
    timeInMode(`sample, ${frames} ${mode} frames`, ['sample', folder, '--frames', String(frames)]);
    timeInMode('  detect on them', ['detect', join(folder, 'images')]);
    timeInMode('  eval', ['eval', labels]);
    timeInMode('  train', ['train', labels, '--out', join(folder, 'taught.onnx')]);
  }
}

/** At a hundredth of the usual training, which leaves the part that grows with the input. */
function benchStudies(dir: string) {
  for (const frames of [4, 40]) {
    const fields = ['1', '2', '3'].map((seed) => {
      const folder = join(dir, `field-${frames}-${seed}`);
      cutline(['sample', folder, '--frames', String(frames), '--seed', seed]);
      return join(folder, 'labels.json');
    });
    const [train, test] = fields;
    timeCommand(`compare, ${frames} frames, 1 % effort`, [
      'compare',
      '--train',
      train,
      '--test',
      test,
      '--effort',
      '1',
    ]);
    timeCommand('  crossval on three such fields', ['crossval', ...fields, '--effort', '1']);
  }
}

async function benchRuns(dir: string) {
  for (const minutes of [1, 10]) {
    const cab = await loopingConsole(dir, 'full-speed');
    while ((await cab.tally()).frames < 30 * 60 * minutes) await sleep(100);
    await cab.stop();
    const bundle = join(dir, `${minutes}.zip`);
    timeCommand(`runs list, ${minutes} min logged with tiny video`, ['runs', 'list', '--data-dir', cab.dataDir]);
    timeCommand('  runs export', ['runs', 'export', bundle, '--data-dir', cab.dataDir]);
    timeCommand('  runs import', ['runs', 'import', bundle, '--data-dir', join(dir, `office-${minutes}`)]);
  }
}

async function benchLaunch(dir: string) {
  const [dataDir, source] = [join(dir, 'set-up'), cameraClip(dir)];
  const cab = await CabConsole.start({ dataDir, source });
  await once(cab, 'result');
  await cab.obey({ name: 'saveMachine', machineName: 'Combine', geometry: DEMO_GEOMETRY });
  await cab.close();
  const browser = await launchBrowser();
  const timesS: number[] = [];
  while (timesS.length < 5) {
    const page = await browser.newPage({ viewport: TABLET });
    const startMs = performance.now();
    const server = await serve(['--source', source, '--data-dir', dataDir]);
    await page.goto(server.url);
    await page.waitForFunction(() => document.querySelector('.hint[data-state=guiding]'));
    timesS.push((performance.now() - startMs) / 1000);
    await Promise.all([server.stop(), page.close()]);
  }
  await browser.close();
  report('launch to the first hint in an open browser, median of 5', quantile(timesS, 0.5), ' s', ['≤', 3]);
}

async function benchLoad(dir: string) {
  const cab = await loopingConsole(dir, 'real-time');
  const browser = await plainBrowser(dir, cab.url);
  const read = async () => ({
    atMs: performance.now(),
    all: cpuSeconds(familyOf(cab.pid)),
    helper: cpuSeconds(descendantsOf(cab.pid, /helper\.js/)),
    decoder: cpuSeconds(descendantsOf(cab.pid, /showinfo/)),
    browser: cpuSeconds(familyOf(browser.pid)),
    frames: (await cab.tally()).frames,
  });
  await sleep(8000);
  const before = await read();
  await sleep(1000 * LOAD_S);
  const after = await read();
  await browser.stop();
  await cab.stop();
  const perS = (key: keyof typeof after) => (1000 * (after[key] - before[key])) / (after.atMs - before.atMs);
  report('guiding and recording at 720p, all but the browser', perS('all'), ' cores', ['≤', 1]);
  report('  frames processed', perS('frames'), ' fps');
  report('  of that, ffmpeg decoding', perS('decoder'), ' cores');
  report('  of that, the helper', perS('helper'), ' cores');
  report('  besides, the browser, painting without a GPU', perS('browser'), ' cores');
}

/** CUTLINE_BENCH_ONLY names the parts to run, as in `launch,load`. */
export async function benchCommands(dir: string) {
  // The first also has the back ends timed, which is done once on a machine.
  const quick = () => {
    timeCommand('doctor', ['doctor', '--data-dir', dir]);
    timeCommand('--help', ['--help']);
  };
  const parts = {
    quick,
    photographs: benchPhotographs,
    videos: benchVideos,
    labelled: benchLabelled,
    studies: benchStudies,
    simulate: () => ['edge', 'row'].map((mode) => timeCommand(`simulate, ${mode}`, ['simulate', '--mode', mode])),
    runs: benchRuns,
    launch: benchLaunch,
    load: benchLoad,
  };
  const only = process.env.CUTLINE_BENCH_ONLY?.split(',');
  for (const [name, run] of Object.entries(parts)) if (only?.includes(name) ?? true) await run(dir);
}
