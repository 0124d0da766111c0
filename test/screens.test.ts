// The Drive and Setup screens, in Chromium.
import type { Page } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { listRuns } from '../src/runs/run-list.ts';
import { TABLET } from './support/browser.ts';
import { serve } from './support/cli.ts';
import { scratchDir } from './support/files.ts';
import { awkwardControls, seriousFindings, opened, withCamera } from './support/screen.ts';

async function withDemo() {
  const server = await serve(['--data-dir', scratchDir()]);
  onTestFinished(async () => {
    server.child.kill('SIGCONT');
    await server.stop();
  });
  return { server, ...(await opened(server.url)) };
}

const hintParts = (page: Page) =>
  page.locator('.lightbar .lit, .verdict svg, .overlay .edge, .overlay .path, canvas').count();

test('a first launch guides through the demonstration, marked as simulated', async () => {
  const { page, state, shows } = await withDemo();
  await expect.poll(state).toBe('guiding');
  await Promise.all([
    shows('Simulated field · demonstration'),
    shows(/Confidence \d+ %/),
    shows(/\d+ fps/),
    shows(/^(cpu|wasm|webgpu)$/),
    shows(/(Overlap|Missing) \d+ cm/),
  ]);
  // The crop is on the right: the mask covers that side of the field, and neither the stubble nor the sky.
  const tinted = await page.locator('canvas.mask').evaluate((canvas: HTMLCanvasElement) =>
    [
      [250, 90],
      [10, 70],
      [250, 5],
    ].map(([x, y]) => (canvas.getContext('2d')?.getImageData(x, y, 1, 1).data[3] ?? 0) > 0),
  );
  expect(tinted).toEqual([true, false, false]);
  await page.locator('.overlay .edge').waitFor({ state: 'attached' });
  await page.locator('.recharts-line-curve').waitFor({ state: 'attached' });
});

test('steering the demonstration off line by key brings the opposite hint', async () => {
  const { page, state, shows, tap } = await withDemo();
  await expect.poll(state).toBe('guiding');
  await page.keyboard.down('ArrowRight');
  await expect.poll(() => page.locator('.lightbar .left.lit').count()).toBe(8);
  await page.keyboard.up('ArrowRight');
  await Promise.all([shows('Steer left'), shows(/Missing \d+ cm/)]);
  await tap('Pause');
  await expect.poll(state).toBe('paused');
  expect(await page.locator('.lightbar .lit').count()).toBe(0);
});

test.skipIf(process.platform === 'win32')(
  'the screen blanks its hints by itself when the main process falls silent',
  async () => {
    const { page, state, server } = await withDemo();
    await expect.poll(state).toBe('guiding');
    server.child.kill('SIGSTOP');
    await expect.poll(state).toBe('no-signal');
    expect(await hintParts(page)).toBe(0);
    server.child.kill('SIGCONT');
    await expect.poll(state).toBe('guiding');
  },
);

test('a lost camera clears the picture and says why', async () => {
  const { page, state, shows, camera } = await withCamera();
  await expect.poll(state).toBe('guiding');
  camera.state = 'unplugged';
  await Promise.all([shows('Camera lost'), shows('It is not plugged in.')]);
  expect(await hintParts(page)).toBe(0);
  camera.state = 'working';
  await expect.poll(state).toBe('guiding');
});

test('a machine has direction only until it is set up, and centimetres after', async () => {
  const { page, tap, shows, settings } = await withCamera();
  await shows(/Direction only/);
  expect(await page.locator('.hint').textContent()).not.toMatch(/\d/);

  await tap('Set up this machine');
  await tap('Next');
  await page.getByRole('textbox', { name: 'Camera above ground' }).fill('36');
  await shows('Give a length from 1.50 m to 6.00 m.');
  await page.getByRole('textbox', { name: 'Camera above ground' }).fill('3,6');
  await page.getByRole('textbox', { name: 'Header width' }).fill('19 ft 8 in');
  await tap('Next');
  for (const step of ['Wide', 'Next', 'Save and drive']) await tap(step);
  await shows('Move the blue line onto the horizon first.');
  const box = await page.locator('.horizon-drag').boundingBox();
  if (!box) throw new Error('no picture');
  await page.mouse.move(box.x + box.width / 2, box.y + 200);
  await page.mouse.down();
  await page.mouse.move(box.x + box.width / 2, box.y + 200 + 0.08 * box.height, { steps: 3 });
  await page.mouse.up();
  await tap('Next');
  await tap('Mask the lowest open row');
  await tap('Row 1, column 1');
  await tap('Save and drive');

  await shows(/(Overlap|Missing) \d+ cm/);
  await shows('Not zeroed');
  expect(settings().machines[0].geometry).toMatchObject({
    cameraHeightM: 3.6,
    headerWidthM: expect.closeTo(5.994, 3),
    fieldOfViewDeg: 82,
    horizonY: expect.closeTo(0.18, 2),
    maskedBlocks: [0, 40, 41, 42, 43, 44, 45, 46, 47],
  });
  await expect
    .poll(async () => (await tap('Zero here'), Object.keys(settings().machines[0].trims)), { interval: 500 })
    .toEqual(['right']);
});

test('operator, field and crop height are picked by touch, and a field remembers its own', async () => {
  const { page, tap, shows, dataDir } = await withCamera();
  const name = '<img src=x> Süd';
  await tap('Crop height: more');
  await shows('85 cm');
  await tap('Field 1');
  await tap('New field');
  await page.getByRole('textbox', { name: 'New field' }).fill(name);
  await tap('Add');
  await page.locator('.job', { hasText: name }).waitFor();
  await tap('Barley');
  await page.getByRole('button', { name: 'Barley', pressed: true }).waitFor();
  await tap('Crop height: more');
  await shows('90 cm');
  await expect.poll(() => listRuns(dataDir).at(-1)).toMatchObject({ field: name, crop: 'Barley' });
  await tap('Flag');
  await expect.poll(() => listRuns(dataDir).at(-1)?.flags).toBe(1);
  await tap('Field 1');
  await shows('85 cm');
  await page.reload();
  await shows('85 cm');
  expect(await page.getByText('does not detect people').count()).toBe(0);
});

test.each([TABLET, { width: 800, height: 1280 }])('every control suits a glove at $width×$height', async (viewport) => {
  const { page, tap, state } = await withDemo();
  await page.setViewportSize(viewport);
  await expect.poll(state).toBe('guiding');
  expect(await awkwardControls(page)).toEqual([]);
  for (const step of ['Setup', '2 Measure', '3 Horizon', '4 Mask', 'Display', 'Recording', 'Check-up']) {
    await tap(step);
    expect(await awkwardControls(page), step).toEqual([]);
  }
});

test.each(['day', 'night'])('Drive, Teach and Setup have no serious accessibility finding by %s', async (theme) => {
  const { page, tap, state, shows } = await withDemo();
  if (theme === 'night') await tap('Night');
  await expect.poll(state).toBe('guiding');
  const teach = ['Teach', 'Mark frames', 'From camera', 'Models', 'Back to Drive'];
  const setup = ['Setup', '2 Measure', '3 Horizon', '4 Mask', 'Display', 'Recording', 'Check-up'];
  for (const step of ['Simulated field', 'Done', ...teach, ...setup]) {
    await tap(step);
    if (step === 'From camera') await shows(/0 of [1-9] frames/);
    expect(await seriousFindings(page), step).toEqual([]);
  }
});
