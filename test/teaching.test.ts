// Teaching without a screen: the choice of frames, the check, and label sets in and out.
import { once } from 'node:events';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { strToU8, zipSync } from 'fflate';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startConsole } from '../src/app/server.ts';
import { UNLABELLED } from '../src/contract/picture.ts';
import { scramble } from '../src/contract/random.ts';
import type { TeachFrame } from '../src/contract/teaching.ts';
import { DEMO_GEOMETRY } from '../src/sim/demo.ts';
import { areNeighbours, splitForCheck, suggestFrames } from '../src/training/frame-choice.ts';
import { LabelStore } from '../src/training/label-store.ts';
import { checkModel, verdictOn } from '../src/training/model-check.ts';
import { trueLine } from '../src/training/truth.ts';
import { paintMarks } from '../src/vision/paint-marks.ts';
import { cutline } from './support/cli.ts';
import { demoView, ffmpeg, scratchDir, writeDemoVideo, writeFile, writePng } from './support/files.ts';
import { mockCamera } from './support/mock-camera.ts';

const LINE = { x0: 10, x1: 20, cropSide: 'left' as const };
const frameAt = (timeS: number, changes: Partial<TeachFrame> = {}): TeachFrame => ({
  id: String(timeS),
  image: '',
  width: 64,
  height: 36,
  origin: 'camera',
  clip: 'camera',
  timeMs: 1000 * timeS,
  confidence: 0.9,
  thumbnail: [100],
  ...changes,
});

test('the frames suggested are first the varied, then the doubtful, and never neighbours', () => {
  const candidates = [
    frameAt(0, { thumbnail: [20] }),
    frameAt(1, { confidence: 0 }),
    frameAt(10, { thumbnail: [200] }),
    frameAt(20, { confidence: 0.2 }),
    frameAt(30, { confidence: 0.5 }),
    frameAt(40),
  ];
  expect(suggestFrames(candidates, [], 4).map(({ id }) => id)).toEqual(['40', '10', '0', '20']);
});

test('no frame that a model is checked on is a neighbour of one that it was trained on', async () => {
  await fc.assert(
    fc.property(fc.uniqueArray(fc.integer({ min: 0, max: 60 }), { maxLength: 20 }), (timesS) => {
      const frames = timesS.map((timeS) => frameAt(timeS, timeS % 3 ? { line: LINE } : {}));
      const { training, keptOut, unseen } = splitForCheck(frames);
      expect(unseen.filter((frame) => training.some((other) => areNeighbours(frame, other)))).toEqual([]);
      expect(training.length + keptOut.length).toBe(frames.filter(({ line }) => line).length);
      expect(training.length).toBeGreaterThanOrEqual(keptOut.length);
    }),
  );
});

test('a polygon is filled to its outline', () => {
  const values = new Uint8Array(16).fill(UNLABELLED);
  paintMarks(
    { width: 4, height: 4, values },
    {
      polygons: [
        {
          class: 'uncut',
          points: [
            [0, 0],
            [42, 0],
            [0, 42],
          ],
        },
      ],
    },
    { width: 40, height: 40 },
  );
  expect(values.join('')).toBe(['0000', '0003', '0033', '0333'].join(''));
});

describe('the check', () => {
  const frame = demoView({ width: 352, height: 352 });
  const plane = (valueAt: (cell: number) => number) => ({
    width: 32,
    height: 32,
    values: Uint8Array.from({ length: 1024 }, (_, cell) => valueAt(cell)),
  });
  const fine = { agreement: 0.97, found: 0.9, wrong: 0 };
  const blind = { agreement: 0.6, found: 0, wrong: 0 };

  test('fails a model that has learnt only where the edge was', async () => {
    const line = trueLine(frame);
    if (!line) throw new Error('no line');
    const mask = plane((cell) => (frame.classes[((cell >> 5) * 11 + 5) * 352 + (cell & 31) * 11 + 5] === 0 ? 255 : 0));
    const check = await checkModel(
      { see: async () => ({ mask, fieldMask: mask, cropShare: 0.5, confidence: 1, edge: { line, boundary: [] } }) },
      [frame],
    );
    expect(check.wrong).toBeGreaterThan(0.4);
    expect(verdictOn(check, blind, true)).not.toBe('good');
  });

  test('calls a model that sees crop everywhere collapsed', async () => {
    const mask = plane(() => 255);
    const check = await checkModel(
      { see: async () => ({ mask, fieldMask: mask, cropShare: 1, confidence: 0, reason: 'no-edge' }) },
      [frame],
    );
    expect(verdictOn(check, blind, true)).toBe('collapsed');
  });

  test('passes only a model that is good, no worse, and checked on frames kept out', () => {
    const verdicts = [
      verdictOn(fine, blind, true),
      verdictOn(fine, blind, false),
      verdictOn({ ...fine, wrong: 0.08 }, fine, true),
      verdictOn({ ...fine, found: 0.3 }, blind, true),
    ];
    expect(verdicts).toEqual(['good', 'unchecked', 'worse', 'weak']);
  });
});

async function started(dataDir = scratchDir()) {
  const running = await startConsole({ dataDir, source: mockCamera().source });
  onTestFinished(() => running.close());
  const address = (path: string, name = '') => running.url.replace('/?', `${path}?name=${encodeURIComponent(name)}&`);
  const upload = async (name: string, body: Uint8Array) =>
    (await fetch(address('/import', name), { method: 'POST', body: body.slice() })).text();
  return { ...running, dataDir, address, upload };
}

describe('label sets', () => {
  const dir = scratchDir();
  const png = readFileSync(writePng(join(dir, 'view.png'), demoView()));
  const json = (value: unknown) => strToU8(JSON.stringify(value));
  const box = { class: 'uncut', x: 400, y: 100, width: 100, height: 100 };

  test('go out and come in as label files, which `cutline eval` reads; twice adds nothing', async () => {
    const [first, second] = [await started(), await started()];
    const large = ffmpeg(['-i', join(dir, 'view.png'), '-s', '2560x1440', '-f', 'mjpeg', '-']);
    const frames = [{ image: 'Images\\Süd.JPG', line: { x0: 1400, x1: 40, cropSide: 'right' }, boxes: [box] }];
    expect(
      await first.upload('set.zip', zipSync({ 'set/labels.json': json({ frames }), 'set/images/süd.jpg': large })),
    ).toBe('Added 1 frame from set.zip');
    const halved = { width: 1280, line: { x0: 700, x1: 20 }, boxes: [{ x: 200, width: 50 }] };
    expect(first.teacher.state.frames).toMatchObject([halved]);

    const exported = new Uint8Array(await (await fetch(first.address('/labels'))).arrayBuffer());
    await second.upload('labels.zip', exported);
    expect(second.teacher.state.frames).toMatchObject([halved]);
    expect(await first.upload('labels.zip', exported)).toBe('labels.zip holds nothing new');
    expect(cutline(['eval', join(second.teacher.store.folder, 'labels.json'), '--json']).json()[0]).toMatchObject({
      frames: 1,
      found: 1,
      misleading: 0,
    });
  });

  test('LabelMe polygons come in, and what is not outlined as crop is stubble', async () => {
    const { upload, teacher } = await started();
    const shapes = [
      {
        label: 'Crop',
        shape_type: 'rectangle',
        points: [
          [300, 90],
          [640, 300],
        ],
      },
    ];
    await upload(
      'a.zip',
      zipSync({
        'a.json': json({
          shapes,
          imagePath: 'a.png',
          imageData: png.toString('base64'),
          imageWidth: 640,
          imageHeight: 360,
        }),
      }),
    );
    expect(teacher.state.frames[0].polygons).toEqual([
      {
        class: 'harvested',
        points: [
          [0, 0],
          [640, 0],
          [640, 360],
          [0, 360],
        ],
      },
      {
        class: 'uncut',
        points: [
          [300, 90],
          [640, 90],
          [640, 300],
          [300, 300],
        ],
      },
    ]);
  });

  test('a bad set is refused with the reason, and nothing of it is taken', async () => {
    const { upload, teacher, dataDir } = await started();
    const set = (second: object) =>
      zipSync({
        'l.json': json({ frames: [{ image: 'a.png', boxes: [box] }, second] }),
        'a.png': png,
        'b.png': strToU8('words'),
      });
    const bomb = Buffer.from(zipSync({ 'l.json': Uint8Array.from({ length: 2e6 }, (_, at) => scramble(at)) }));
    bomb.writeUInt32LE(1.1e9, bomb.lastIndexOf('PK\u0001\u0002') + 24);
    const unknown = json({
      shapes: [{ label: 'tractor', points: [] }],
      imagePath: 'a.png',
      imageWidth: 1,
      imageHeight: 1,
    });
    const answers = [];
    for (const bytes of [
      set({ image: '../../settings.json' }),
      set({ image: 'b.png' }),
      set({ image: 'a.png' }).subarray(0, 500),
      bomb,
      zipSync({ 'm.json': unknown }),
    ]) {
      answers.push(await upload('s.zip', bytes));
    }
    expect(answers).toEqual([
      's.zip: l.json: ../../settings.json did not come with it',
      expect.stringMatching(/^s.zip: b.png: not a JPEG/),
      's.zip: the zip file is damaged or cut short',
      's.zip: unpacks to more than the limit of 1000 MB',
      expect.stringMatching(/^s.zip: m.json: the label "tractor" is none of/),
    ]);
    expect([teacher.state.frames, readdirSync(dataDir).includes('models')]).toEqual([[], false]);
  });

  test('a video gives frames some seconds apart', async () => {
    const { upload, teacher } = await started();
    await upload('pass.avi', readFileSync(writeDemoVideo(join(dir, 'pass.avi'), 20, 2)));
    const timesMs = teacher.state.frames.map(({ timeMs }) => timeMs).toSorted((first, second) => first - second);
    expect(timesMs.length).toBeGreaterThanOrEqual(2);
    expect(Math.min(...timesMs.slice(1).map((timeMs, index) => timeMs - timesMs[index]))).toBeGreaterThanOrEqual(3000);
  });

  test('marks stay with their field, and a damaged label file is never written over', async () => {
    const { upload, teacher, cab, dataDir } = await started();
    const [home] = cab.status.settings.fields;
    await upload('a.png', png);
    await teacher.obey({ name: 'mark', frameId: teacher.state.frames[0].id, marks: { line: LINE } });
    const damaged = writeFile(join(LabelStore.folderFor(dataDir, 'North', false, 'edge'), 'labels.json'), '{"fra');
    await cab.obey({ name: 'useField', field: { ...home, name: 'North' } });
    expect(await upload('a.png', png)).toContain('labels.json: not valid JSON');
    expect([teacher.state.frames, readFileSync(damaged, 'utf8')]).toEqual([[], '{"fra']);
    await cab.obey({ name: 'useField', field: home });
    await expect.poll(() => teacher.state.frames).toMatchObject([{ line: LINE }]);
  });
});

test('learning that is cancelled leaves the model as it was, and none of its marks', async () => {
  const { cab, teacher } = await started();
  await expect(teacher.obey({ name: 'learn', cropSide: 'right' })).rejects.toThrow('Set up this machine first');
  await once(cab, 'frame');
  await cab.obey({ name: 'saveMachine', machineName: 'Combine', geometry: DEMO_GEOMETRY });
  await teacher.obey({ name: 'learn', cropSide: 'right' });
  await expect.poll(() => teacher.state.job?.share).toBeGreaterThan(0);
  await teacher.obey({ name: 'cancel' });
  await expect.poll(() => teacher.state.job).toBeUndefined();
  expect([teacher.state.frames, teacher.state.comparison, cab.status.models]).toEqual([[], undefined, []]);
});

test('a lesson without stubble says which mark it lacks, in the words of the screen', async () => {
  const { teacher, upload } = await started();
  await upload('view.png', readFileSync(writePng(join(scratchDir(), 'view.png'), demoView())));
  const boxes = [{ class: 'uncut' as const, x: 400, y: 100, width: 100, height: 100 }];
  await teacher.obey({ name: 'mark', frameId: teacher.state.frames[0].id, marks: { boxes } });
  await teacher.obey({ name: 'train' });
  await expect.poll(() => teacher.state.news?.text).toBe('Not learnt: mark Cut stubble in more frames.');
});
