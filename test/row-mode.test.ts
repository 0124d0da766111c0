// Row mode with the shipped models, on simulated fields that they were not trained on.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { decode } from 'fast-png';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startConsole } from '../src/app/server.ts';
import type { FrameMessage } from '../src/contract/messages.ts';
import { chosenModel } from '../src/engine/model-choice.ts';
import { openReader } from '../src/engine/session.ts';
import { listRuns } from '../src/runs/run-list.ts';
import { renderClutter } from '../src/sim/clutter.ts';
import { geometryOf } from '../src/sim/combine.ts';
import { stageField } from '../src/sim/row-field.ts';
import {
  PUBLISHED_RIGS,
  ROWLESS_SCENES,
  ROW_CAMERAS,
  publishedRowFrame,
  robotPose,
  rowlessFrame,
} from '../src/sim/row-scenes.ts';
import { RowView } from '../src/sim/row-view.ts';
import { ROW_VIEW_SIZE } from '../src/training/row-views.ts';
import { cutline } from './support/cli.ts';
import { scratchDir, writePng } from './support/files.ts';
import { mockCamera } from './support/mock-camera.ts';
import { awkwardControls, opened } from './support/screen.ts';

const dir = scratchDir();
const CAMERA_SIZE = { width: 320, height: 240 };

describe.each(['row', 'lane'] as const)('the shipped %s model', (target) => {
  test('gives almost no line on bare soil, at a headland, across the rows or where there is no field', async () => {
    const reader = await openReader(await chosenModel({ target }), 'cpu');
    let lines = 0;
    for (let seed = 0; seed < 120; seed++) {
      const scene = ROWLESS_SCENES.at(seed % 4);
      const picture = scene
        ? rowlessFrame(seed, scene, ROW_CAMERAS[seed % 3], ROW_VIEW_SIZE).picture
        : renderClutter(seed, ROW_VIEW_SIZE);
      lines += Number((await reader.see(picture)).edge !== undefined);
    }
    expect(lines).toBeLessThanOrEqual(2);
  });

  test('gives a mirrored picture the mirrored line', async () => {
    const reader = await openReader(await chosenModel({ target }), 'wasm');
    const { picture } = publishedRowFrame(1, 'overhead', target, ROW_VIEW_SIZE);
    const rowBytes = 3 * picture.width;
    const rgb = picture.rgb.map((_, at) => picture.rgb[at - 2 * ((at % rowBytes) - (at % 3)) + rowBytes - 3]);
    const [plain, mirrored] = [await reader.see(picture), await reader.see({ ...picture, rgb })];
    expect(mirrored.edge?.line.x0).toBeCloseTo(1 - (plain.edge?.line.x0 ?? NaN), 3);
    expect(mirrored.edge?.line.x1).toBeCloseTo(1 - (plain.edge?.line.x1 ?? NaN), 3);
  });
});

describe('commands', () => {
  const frame = publishedRowFrame(1, 'overhead', 'row', CAMERA_SIZE);
  const photo = writePng(join(dir, 'row.png'), frame.picture);

  test('detect gives a line with no crop side, and a mask that is white along it', () => {
    const [{ line }] = cutline(['detect', photo, '--mode', 'row', '--json', '--masks', join(dir, 'masks')]).json();
    expect(Object.keys(line)).toEqual(['x0', 'x1']);
    expect(Math.abs(line.x1 - 320 * (frame.line?.x1 ?? NaN))).toBeLessThan(6);
    const { data } = decode(readFileSync(join(dir, 'masks', 'row.png')));
    const middle = 120 * 320 + Math.round((line.x0 + line.x1) / 2);
    expect([data[middle], data[middle + 40]]).toEqual([255, 0]);
  });

  test('a model or labels of the wrong mode are refused', async () => {
    const { path } = await chosenModel({ target: 'lane' });
    expect(cutline(['detect', photo, '--model', path, '--mode', 'edge']).stderr).toContain(
      "follows a lane, not the crop's edge",
    );
    expect(cutline(['detect', photo, '--model', path, '--target', 'row']).stderr).toContain(
      'follows a lane, not a row',
    );
    cutline(['sample', join(dir, 'one'), '--mode', 'row', '--frames', '1']);
    expect(cutline(['eval', join(dir, 'one', 'labels.json')])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('needs --mode row'),
    });
  });

  test('sample, train and eval work together, under the canopy', () => {
    const [labels, model] = [join(dir, 'lanes', 'labels.json'), join(dir, 'lane.onnx')];
    cutline(['sample', join(dir, 'lanes'), '--target', 'lane', '--camera', 'tunnel', '--frames', '6']);
    expect(cutline(['train', labels, '--target', 'lane', '--effort', '5', '--out', model]).status).toBe(0);
    const [scores] = cutline(['eval', labels, '--model', model, '--json']).json();
    expect(scores.found).toBeGreaterThan(0.8);
    expect(scores.lateralError).toBeLessThan(0.03);
  });

  test('the general recipe without the auxiliary task gives a model with no mask', () => {
    const [labels, model] = [join(dir, 'plain', 'labels.json'), join(dir, 'plain.onnx')];
    cutline(['sample', join(dir, 'plain'), '--mode', 'row', '--frames', '2']);
    const options = ['--mode', 'row', '--method', 'general', '--no-auxiliary-mask', '--effort', '1'];
    expect(cutline(['train', labels, ...options, '--out', model]).status).toBe(0);
    expect(cutline(['eval', labels, '--model', model, '--json']).json()).toMatchObject([{ frames: 2, iou: null }]);
  });

  test('the robot keeps within 25 mm at every stage', () => {
    const report = join(dir, 'trials.html');
    const [{ trials }] = cutline(['simulate', '--mode', 'row', '--seed', '7', '--json', '--report', report]).json();
    expect(trials.map(({ stage, lost, meanErrorM }) => [stage, lost, meanErrorM <= 0.025])).toEqual(
      [1, 2, 3, 4, 5].map((stage) => [stage, false, true]),
    );
    expect(readFileSync(report, 'utf8').match(/<polyline/g)).toHaveLength(5);
  });
});

/** On a robot that drives straight, 10 cm to the left of its line. */
function rowCamera(camera: 'overhead' | 'tunnel') {
  const field = stageField(3, 'published', 1);
  const lens = { isCovered: false };
  let yM = 0;
  const picture = (size: typeof CAMERA_SIZE) => {
    const pose = robotPose(camera === 'tunnel' ? 0.15 : -0.1, (yM += 0.04) % 7, 0);
    const layout = { ...field.layout, missingShare: 1 };
    return new RowView(lens.isCovered ? { ...field, layout } : field, PUBLISHED_RIGS[camera], pose, size).picture();
  };
  return Object.assign(mockCamera({}, { key: `camera:${camera}`, picture }), { size: CAMERA_SIZE, lens });
}

test('with two cameras, hints go on when either stops seeing, and the run is one', async () => {
  const [overhead, tunnel, dataDir] = [rowCamera('overhead'), rowCamera('tunnel'), scratchDir()];
  for (const [name, { source }] of Object.entries({ tunnel, overhead })) {
    const settingUp = await startConsole({ dataDir, source, mode: 'row' });
    const geometry = { ...geometryOf(PUBLISHED_RIGS[name], 0.75, 0), headerWidthM: 3 };
    await settingUp.cab.obey({ name: 'saveMachine', machineName: name, geometry });
    await settingUp.close();
  }
  const runsBefore = listRuns(dataDir).length;
  const running = await startConsole({ dataDir, source: overhead.source, lowSource: tunnel.source, mode: 'row' });
  onTestFinished(() => running.close());
  let latest: FrameMessage | undefined;
  running.cab.on('frame', (frame) => (latest = frame));
  const guidance = () => [latest?.isLow ?? false, Math.abs((latest?.advice.hint?.measures?.offsetM ?? 0) - 0.1) < 0.03];

  await expect.poll(guidance).toEqual([false, true]);
  overhead.lens.isCovered = true;
  await expect.poll(guidance).toEqual([true, true]);
  overhead.lens.isCovered = false;
  await expect.poll(guidance).toEqual([false, true]);
  overhead.state = 'unplugged';
  await expect.poll(guidance).toEqual([true, true]);
  await expect.poll(() => running.cab.status.warnings).toEqual(['No picture from camera:overhead.']);
  expect(running.cab.status.outage).toBeUndefined();
  expect(listRuns(dataDir).slice(runsBefore)).toMatchObject([{ target: 'row' }]);

  // Nothing was asked about the header, so this set-up gives no centimetres for an edge.
  await running.cab.obey({ name: 'follow', target: 'edge' });
  expect(running.cab.status).toMatchObject({ target: 'edge', machineIsSetUp: false });
});

test('on screen: choosing rows, setting up, and teaching by a swipe', async () => {
  const running = await startConsole({ dataDir: scratchDir(), source: rowCamera('overhead').source });
  onTestFinished(() => running.close());
  const { page, tap, shows } = await opened(running.url);
  for (const step of ['Field 1', /^A row$/, 'Done']) await tap(step);
  await shows('Following the row');
  expect(await awkwardControls(page)).toEqual([]);

  for (const step of ['Set up this machine', 'Next']) await tap(step);
  await page.getByRole('textbox', { name: 'Camera above ground' }).fill('180 cm');
  await page.getByRole('textbox', { name: 'Camera behind cutter bar' }).fill('0');
  for (const step of ['Next', 'Narrow', 'Camera looks down by: more', 'Save and drive']) await tap(step);
  await shows('Steer right');
  await shows(/Now \d+ cm left/);

  for (const step of ['Teach', 'From camera']) await tap(step);
  const box = await page.locator('.surface').boundingBox();
  if (!box) throw new Error('no picture to mark');
  await page.mouse.move(box.x + 0.565 * box.width, box.y + 0.1 * box.height);
  await page.mouse.down();
  await page.mouse.move(box.x + 0.578 * box.width, box.y + 0.9 * box.height, { steps: 4 });
  await page.mouse.up();
  await shows(/^1 of \d frames marked/);
  await tap(/^Train/);
  await page.getByText('No frame was left to check on').waitFor({ timeout: 150_000 });
  for (const step of ['Use the new model', 'Use it despite the check', 'Back to Drive']) await tap(step);
  await expect.poll(() => running.cab.status).toMatchObject({ modelMethod: 'teach', target: 'row' });
  await shows('Steer right');
}, 200_000);
