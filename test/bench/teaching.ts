import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { mean } from '../../src/contract/numbers.ts';
import { readModel } from '../../src/engine/model-file.ts';
import { openReader } from '../../src/engine/session.ts';
import { readTestFrame, scoreFrames, type TestFrame } from '../../src/training/evaluation.ts';
import { VIEW_SIZE } from '../../src/training/examples.ts';
import { readLabelSet } from '../../src/training/label-file.ts';
import { summarise, type FrameScore } from '../../src/training/scores.ts';
import { LAUNCHER } from '../support/cli.ts';
import { percent, report } from './report.ts';

const SEEDS = ['1', '2', '3'];
/** One stop, on a picture with a gamma of 2.2. */
const STOP = 2 ** (1 / 2.2);
const LIGHTS: Record<string, (level: number, channel: number) => number> = {
  '+1 stop': (level) => level * STOP,
  '-1 stop': (level) => level / STOP,
  warm: (level, channel) => level * [1.1, 1, 0.85][channel],
  cool: (level, channel) => level * [0.9, 1, 1.15][channel],
  haze: (level) => 0.7 * level + 0.3 * 200,
};
const PRINT_PEAK = 'data:text/javascript,process.on("exit",()=>console.log(process.resourceUsage().maxRSS/1024))';

function relit({ picture, truth }: TestFrame, light: (level: number, channel: number) => number): TestFrame {
  const rgb = new Uint8Array(Uint8ClampedArray.from(picture.rgb, (level, at) => light(level, at % 3)).buffer);
  return { picture: { ...picture, rgb }, truth };
}

/** Each field with a `teach.json` is taught from it and scored on its `test.json`. `baseDir` may hold a FIELD.onnx to start from. */
export async function benchTeaching(dir: string, photoDir?: string, baseDir?: string) {
  if (!photoDir) throw new Error('the teaching benchmark needs --photos');
  const scores: Record<string, FrameScore[]> = Object.fromEntries(
    ['as taught', ...Object.keys(LIGHTS)].map((light) => [light, []]),
  );
  const [seconds, peaksMb, fieldIous]: number[][] = [[], [], []];
  for (const field of readdirSync(photoDir).filter((name) => existsSync(join(photoDir, name, 'teach.json')))) {
    const frames = [];
    for (const labels of (await readLabelSet(join(photoDir, field, 'test.json'))).frames)
      frames.push(await readTestFrame(labels, VIEW_SIZE));
    const ofField = [];
    for (const seed of SEEDS) {
      const args = [
        'train',
        join(photoDir, field, 'teach.json'),
        '--out',
        join(dir, 'taught.onnx'),
        '--seed',
        seed,
        ...(baseDir ? ['--base', join(baseDir, `${field}.onnx`)] : []),
      ];
      const startMs = performance.now();
      const { status, stdout, stderr } = spawnSync(process.execPath, ['--import', PRINT_PEAK, LAUNCHER, ...args], {
        encoding: 'utf8',
      });
      if (status !== 0) throw new Error(stderr);
      seconds.push((performance.now() - startMs) / 1000);
      peaksMb.push(Number(stdout.trim().split('\n').at(-1)));
      const reader = await openReader(await readModel(join(dir, 'taught.onnx')), 'cpu');
      ofField.push(...(await scoreFrames(reader, frames)));
      for (const [name, light] of Object.entries(LIGHTS))
        scores[name].push(
          ...(await scoreFrames(
            reader,
            frames.map((frame) => relit(frame, light)),
          )),
        );
    }
    scores['as taught'].push(...ofField);
    fieldIous.push(summarise(ofField).iou ?? NaN);
    report(`taught ${field}: IoU`, summarise(ofField).iou, '', ['≥', 0.9]);
  }
  const all = summarise(scores['as taught']);
  report('taught: mean IoU of the fields', mean(fieldIous), '', ['≥', 0.95]);
  report('  found', percent(all.found), ' %', ['≥', 95]);
  report('  lateral error', all.lateralError, '', ['≤', 0.013]);
  report('  angular error', all.angularErrorDeg, '°', ['≤', 1.5]);
  report('  misleading', percent(all.misleading), ' %', ['≤', 1]);
  report('  longest time', Math.max(...seconds), ' s', ['≤', 30]);
  report('  most memory', Math.max(...peaksMb), ' MB', ['≤', 1500]);
  for (const name of Object.keys(LIGHTS)) {
    const { iou, found, misleading } = summarise(scores[name]);
    report(`  ${name}: fall in IoU`, (all.iou ?? NaN) - (iou ?? NaN), '', ['≤', 0.03]);
    report('    found', percent(found), ' %');
    report('    misleading', percent(misleading), ' %');
  }
}
