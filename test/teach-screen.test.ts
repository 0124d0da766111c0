// Teaching in Chromium, on a green crop that the shipped model cannot read.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { SHIPPED_EDGE_MODEL } from '../src/engine/paths.ts';
import type { FrameMessage } from '../src/contract/messages.ts';
import { DEMO_GEOMETRY } from '../src/sim/demo.ts';
import { writeFile } from './support/files.ts';
import { awkwardControls, withCamera } from './support/screen.ts';

const GREEN = { cropColour: [70, 170, 60] as const };
const TRAINING = { timeout: 150_000 };

/** Between points given as shares of the picture. */
async function drag(page: Page, ...points: [number, number][]) {
  const box = await page.locator('.surface').boundingBox();
  if (!box) throw new Error('no picture');
  for (const [index, [x, y]] of points.entries()) {
    await page.mouse.move(box.x + x * box.width, box.y + y * box.height, { steps: 4 });
    if (index === 0) await page.mouse.down();
  }
  await page.mouse.up();
}

const tintedAt = (page: Page, x: number, y: number) =>
  page
    .locator('canvas.mask')
    .evaluate(
      (canvas: HTMLCanvasElement, at) =>
        (canvas.getContext('2d')?.getImageData(at.x * 320, at.y * 180, 1, 1).data[3] ?? 0) > 0,
      { x, y },
    );

test('unfamiliar field, mark, train, compare, activate, guided, roll back', TRAINING, async () => {
  const { page, tap, state, shows, running } = await withCamera(GREEN);
  const { teacher } = running;
  await expect.poll(state).toBe('unfamiliar-field');
  await tap('Flag');
  await tap('Teach');
  await tap('Mark frames');
  await expect
    .poll(async () => (await tap('From runs'), teacher.state.frames.at(0)?.origin), { interval: 1000 })
    .toBe('flagged');
  await expect
    .poll(async () => (await tap('From camera'), teacher.state.frames.length), { interval: 1500 })
    .toBeGreaterThanOrEqual(3);

  await tap('Frame 1');
  await drag(page, [0.55, 0.3], [0.9, 0.7]);
  await tap('Cut');
  await drag(page, [0.7, 0.4]);
  await expect.poll(() => teacher.state.frames[0].boxes?.length).toBe(2);
  await page.locator('.box.harvested').waitFor();
  await tap('Undo');
  await page.locator('.box.harvested').waitFor({ state: 'detached' });
  await drag(page, [0.02, 0.25], [0.25, 0.45]);
  // The mask follows the marks, beyond the boxes themselves.
  await expect
    .poll(async () => [await tintedAt(page, 0.4, 0.6), await tintedAt(page, 0.08, 0.6)])
    .toEqual([true, false]);

  await tap(/^Edge$/);
  for (const frame of ['Frame 2', 'Frame 3']) {
    await tap(frame);
    await drag(page, [0.452, 0.26], [0.155, 0.77]);
    await shows('Now tap the standing crop');
    await drag(page, [0.7, 0.5]);
    await page.locator('.side.right').waitFor();
  }
  expect(await awkwardControls(page)).toEqual([]);
  await page.reload();
  await tap('Teach');
  await tap('Mark frames');
  await shows(/^3 of \d+ frames marked/);

  let framesMeanwhile = 0;
  running.cab.on('frame', () => framesMeanwhile++);
  await tap('Train');
  await shows(/about \d+ s left/);
  await page.locator('.recharts-line-curve').waitFor({ state: 'attached' });
  await page.locator('.compare').waitFor(TRAINING);
  expect(framesMeanwhile).toBeGreaterThan(30);
  expect(teacher.state.comparison).toMatchObject({ verdict: 'good', old: { found: 0 } });
  expect(teacher.state.comparison?.frameIds[0]).toBe(teacher.state.frames[2].id);
  await page.getByRole('region', { name: 'New' }).locator('.edge').waitFor({ state: 'attached' });
  await page.getByRole('region', { name: 'In use' }).getByText('No line').waitFor();

  await tap('Use the new model');
  await page.getByRole('button', { name: 'Roll back' }).waitFor();
  await tap('Models');
  await shows('Taught for one field');
  await tap('Back to Drive');
  await expect.poll(state).toBe('guiding');
  await tap('Teach');
  await tap('Mark frames');
  await tap('Roll back');
  await shows('Shipped model is in use');
  await tap('Back to Drive');
  await expect.poll(state).toBe('unfamiliar-field');
});

test('a field learnt while driving a little off line shows a later offset of 50 cm truly', TRAINING, async () => {
  const { tap, state, shows, camera, running } = await withCamera(GREEN);
  camera.shiftM = 0.25;
  await running.cab.obey({ name: 'saveMachine', machineName: 'Combine', geometry: DEMO_GEOMETRY });
  await expect.poll(state).toBe('unfamiliar-field');
  await tap('Teach');
  await tap('Crop on the right');
  await shows('Keep cutting on line');
  await expect.poll(() => running.teacher.state.news?.text, TRAINING).toBeDefined();
  expect(running.teacher.state.news?.text).toContain('This field is learnt');

  let latest: FrameMessage | undefined;
  running.cab.on('frame', (frame) => (latest = frame));
  for (const shiftM of [0.5, -0.5]) {
    camera.shiftM = shiftM;
    await expect.poll(() => Math.abs((latest?.advice.hint?.measures?.offsetM ?? NaN) + shiftM)).toBeLessThan(0.075);
  }
});

test('a model is imported and exported as one file, and a bad one is refused', async () => {
  const { page, tap, shows, dataDir, running } = await withCamera();
  const shipped = readFileSync(SHIPPED_EDGE_MODEL);
  await tap('Teach');
  await tap('Mark frames');
  await tap('Models');
  await page.locator('input[type=file]').setInputFiles(writeFile(join(dataDir, 'cut.onnx'), shipped.subarray(0, 9000)));
  await shows('cut.onnx: not an ONNX model');
  expect(running.cab.status.models).toEqual([]);

  await page.locator('input[type=file]').setInputFiles(writeFile(join(dataDir, 'Süd.ONNX'), shipped));
  await tap(/^Süd$/);
  const [saved] = await Promise.all([page.waitForEvent('download'), tap('Export this model')]);
  expect([saved.suggestedFilename(), readFileSync(await saved.path()).equals(shipped)]).toEqual(['Süd.onnx', true]);
  expect(running.cab.status.settings.fields[0].model).toBeUndefined();
});
