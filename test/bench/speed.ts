import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { cutline } from '../support/cli.ts';
import { demoView, ffmpeg, writeDemoVideo, writePng } from '../support/files.ts';
import { PUBLISHED_NETWORKS } from './published-networks.ts';
import { report } from './report.ts';

function frameMs(...args: string[]) {
  return Number(
    execFileSync(process.execPath, [...process.execArgv, join(import.meta.dirname, 'frame-speed.ts'), ...args], {
      encoding: 'utf8',
    }),
  );
}

export function benchFrameSpeed() {
  for (const backend of ['cpu', 'wasm']) {
    const oursMs = { edge: frameMs(backend, 'cutline'), row: frameMs(backend, 'row') };
    report(`${backend}: decoded frame to a row's line, one thread`, oursMs.row, ' ms');
    report(`${backend}: decoded frame to an edge's line, one thread`, oursMs.edge, ' ms');
    report('  in a field that needs its sides compared', frameMs(backend, 'doubtful'), ' ms');
    for (const [name, { mode }] of Object.entries(PUBLISHED_NETWORKS)) {
      for (const threads of ['1', '2']) {
        const theirsMs = frameMs(backend, name, threads);
        report(`  ${name} network alone, ${threads} thread(s)`, theirsMs, ' ms');
        report('    Cutline is faster by', theirsMs / oursMs[mode], '×', ['≥', 10]);
      }
    }
  }
}

function timed<Result>(work: () => Result) {
  const startMs = performance.now();
  return { result: work(), seconds: (performance.now() - startMs) / 1000 };
}

/** Two simulated seconds, repeated. */
export function loopedVideo(dir: string, width: number, height: number, seconds: number) {
  const [clip, path] = ['clip', 'looped'].map((name) => join(dir, `${name}-${height}.avi`));
  writeDemoVideo(clip, 60, 30, { width, height });
  ffmpeg(['-stream_loop', String(seconds / 2 - 1), '-i', clip, '-c', 'copy', path]);
  return path;
}

export function benchDetect(dir: string) {
  const photo = writePng(join(dir, 'photo.png'), demoView({ width: 1280, height: 720 }));
  cutline(['detect', photo]);
  report('detect, one 720p picture, launch to exit', timed(() => cutline(['detect', photo])).seconds, ' s');
  const video = loopedVideo(dir, 1920, 1080, 20);
  const { result, seconds } = timed(() => cutline(['detect', video, '--json']));
  report('detect, 20 s of 1080p MJPEG: frames read', result.json().length, '', ['≥', 600]);
  report('  against real time', 20 / seconds, '×', ['≥', 2]);
  report(
    '  against ffmpeg decoding alone, time taken',
    seconds / timed(() => ffmpeg(['-i', video, '-f', 'null', '-'])).seconds,
    '×',
  );
}
