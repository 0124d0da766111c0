// The supervisor's evening, in Chromium, on a laptop with no camera.
import { readFileSync, readdirSync } from 'node:fs';
import { request } from 'node:http';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Page } from 'playwright-core';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { startConsole } from '../src/app/server.ts';
import { MAX_BUNDLE_BYTES } from '../src/contract/review.ts';
import { listRuns } from '../src/runs/run-list.ts';
import { LabelStore } from '../src/training/label-store.ts';
import { cutline } from './support/cli.ts';
import { scratchDir, writeFile } from './support/files.ts';
import { recordRun, replayedNumbers, writeReleasedLog } from './support/runs.ts';
import { awkwardControls, opened, seriousFindings, withCamera } from './support/screen.ts';

const MARKUP = '<img src=x onerror=alert(1)>';
const stick = scratchDir();
const [first, second] = ['first.zip', 'second.zip'].map((name) => join(stick, name));

beforeAll(async () => {
  const [tablet, oldTablet] = [scratchDir(), scratchDir()];
  await recordRun(tablet, {
    seconds: 36,
    drive: (timeS, frame) =>
      frame % 5 === 2 || (timeS > 28 && timeS < 31) ? null : { offsetM: timeS >= 20 && timeS < 25 ? -0.4 : 0.05 },
    isFilmed: () => true,
    flagsAtS: [22],
    hasPositions: true,
    facts: { operator: MARKUP },
  });
  await recordRun(tablet, { seconds: 5, facts: { machine: 'Wrong clock' }, startedAt: new Date(2001, 0, 1, 12) });
  writeReleasedLog(oldTablet);
  cutline(['runs', 'export', first, '--data-dir', tablet]);
  cutline(['runs', 'export', second, '--data-dir', oldTablet]);
});

async function laptop(bundles: string[]) {
  const dataDir = scratchDir();
  const running = await startConsole({ dataDir, source: `camera:${join(dataDir, 'absent')}` });
  onTestFinished(() => running.close());
  const screen = await opened(running.url);
  const { page, tap, shows } = screen;
  await tap('Review');
  await shows('No runs yet');
  await page.locator('input[type=file]').setInputFiles(bundles);
  await expect.poll(() => page.locator('.news p').count()).toBe(bundles.length);
  const openRun = (name: string) => page.locator('tbody tr', { hasText: name }).getByRole('button').click();
  const saved = async (...taps: (string | RegExp)[]) => {
    const download = page.waitForEvent('download');
    for (const name of taps) await tap(name);
    return (await download).path();
  };
  return { ...screen, dataDir, running, openRun, saved };
}

async function seek(page: Page, timeMs: number) {
  await page.getByRole('slider').fill(String(timeMs));
  await page.locator(`.replay[data-time="${timeMs}"]`).waitFor();
  return page.evaluate(replayedNumbers);
}

test('sticks are imported, one twice and one damaged, into one table that can be filtered, mended and passed on', async () => {
  const damaged = writeFile(join(stick, 'damaged.zip'), readFileSync(first).subarray(0, 5000));
  const { page, tap, shows, dataDir, openRun, saved } = await laptop([first, second, first, damaged]);
  expect(await page.locator('.news p').allTextContents()).toEqual([
    'first.zip: 2 runs added, 0 extended, 0 already here.',
    'second.zip: 1 run added, 0 extended, 0 already here.',
    'first.zip: 0 runs added, 0 extended, 2 already here.',
    expect.stringMatching(/^damaged.zip: .*cut short/),
  ]);
  const column = (number: number) => page.locator(`tbody td:nth-child(${number})`).allTextContents();
  await expect.poll(() => column(2)).toEqual(['Combine 1', 'Old combine', 'Wrong clock']);
  expect([await column(3), await column(7), await column(9)]).toEqual([
    [MARKUP, 'No operator', 'Day shift'],
    ['40 cm', '10 cm', '0 cm'],
    ['1', '0', '0'],
  ]);
  await shows('Estimated by the camera');
  expect([await awkwardControls(page), await seriousFindings(page)]).toEqual([[], []]);

  await openRun('Wrong clock');
  await tap('Figures');
  await page.getByLabel(/clock was wrong/).fill('2027-07-31T09:00');
  await tap(/^Set$/);
  await shows(/2027-07-31 09:00/);
  await tap('All runs');
  await page.getByLabel('Day').selectOption('2027-07-31');
  await expect.poll(() => column(2)).toEqual(['Combine 1', 'Wrong clock']);
  expect(
    readFileSync(await saved('Export', /^Table/), 'utf8')
      .trim()
      .split('\n'),
  ).toHaveLength(3);
  const bundle = await saved('Export', /^Flagged video/);
  expect(cutline(['runs', 'import', bundle, '--data-dir', scratchDir()]).stdout).toContain('2 added');

  await openRun('Wrong clock');
  await tap('Delete');
  await tap('Keep it');
  expect(listRuns(dataDir)).toHaveLength(3);
  await tap('Delete');
  await tap('Delete for good');
  await expect.poll(() => column(2)).toEqual(['Combine 1']);
  expect(listRuns(dataDir)).toHaveLength(2);
});

test('the worst moment is one tap away, and every overlay lies on its own frame, seeking and at 8×', async () => {
  const { page, tap, shows, openRun } = await laptop([first]);
  await openRun('Combine 1');
  await tap(/Likely missed strip/);
  await Promise.all([shows('Steer left'), shows('Missing 25 cm'), page.locator('.overlay .missed').waitFor()]);
  expect(await page.locator('.lightbar .left.lit').count()).toBe(8);
  expect([await awkwardControls(page), await seriousFindings(page)]).toEqual([[], []]);
  for (const timeMs of [0, 35_900, 9900, 10_000, 10_100, 31_200, 4500, 22_000]) {
    const { shown, overlaid = NaN } = (await seek(page, timeMs)) ?? {};
    expect([shown, Math.abs(overlaid - 0.03 * timeMs + 2.5) <= 2.5]).toEqual([overlaid % 256, true]);
  }
  expect(await seek(page, 30_000)).toBeUndefined();
  await shows('The operator had no picture');

  await seek(page, 0);
  await tap('Zoom in');
  for (const speed of [1, 2, 4]) await tap(`Speed ${speed}×`);
  await page.evaluate(`globalThis.seen = [];
    new MutationObserver(() => seen.push((${String(replayedNumbers)})())).observe(document.querySelector('.replay'), { subtree: true, attributeFilter: ['data-frame'] })`);
  await tap('Play');
  await page.locator('.replay[data-time^="359"]').waitFor();
  const seen = await page.evaluate<{ shown: number; overlaid: number }[]>('seen.filter(Boolean)');
  expect(seen.length).toBeGreaterThan(12);
  expect(seen.filter(({ shown, overlaid }) => shown !== overlaid % 256)).toEqual([]);
  // The zoomed charts have followed it to the end.
  await page.locator('.charts').getByText('0:35').waitFor();
});

test('notes, the track and the exports of a run, in which names stay text', async () => {
  const { page, tap, shows, openRun, saved } = await laptop([first, second]);
  await openRun('Combine 1');
  await seek(page, 22_000);
  await tap('Notes');
  await page.getByLabel('A note on this moment').fill(`</article>${MARKUP}`);
  await tap(/^Add$/);
  await tap(/0:22.*article/);
  await tap('Track');
  await page.locator('.track svg').click({ position: { x: 180, y: 345 } });
  await shows(/^0:0[01] \//);
  expect(readFileSync(await saved('Export', /^Frames/), 'utf8')).toContain(`</article>${MARKUP}`);
  expect(JSON.parse(readFileSync(await saved('Export', /GeoJSON/), 'utf8')).type).toBe('FeatureCollection');
  expect(readFileSync(await saved('Export', /^Clip/), 'latin1').slice(4, 8)).toBe('ftyp');

  await tap('Export');
  await tap(/^Report/);
  await page.locator('.report .recharts-area-area').first().waitFor({ state: 'attached' });
  const html = readFileSync(await saved('Save report'), 'utf8');
  const report = await page.evaluate((source) => {
    const parsed = new DOMParser().parseFromString(
      source.replaceAll(/<style>.*<\/style>| style="[^"]*"/gs, ''),
      'text/html',
    );
    return {
      text: parsed.body.textContent,
      foreign: parsed.querySelectorAll('img, script, link').length,
      plots: parsed.querySelectorAll('svg').length,
    };
  }, html);
  expect(report).toEqual({ text: expect.stringContaining(`</article>${MARKUP}`), foreign: 0, plots: 5 });
  await tap('Close');

  await tap('All runs');
  await openRun('Old combine');
  await shows('No video of this moment');
  await tap('Events');
  await tap('Flagged');
  await expect.poll(() => page.evaluate(replayedNumbers)).toEqual({ shown: 120, overlaid: 120 });
  await tap('Export');
  await tap(/GeoJSON/);
  await shows('This run has no positions.');
});

test('a drive is recorded by itself, and its flagged moment goes to another model and to Teach', async () => {
  const { page, tap, shows, dataDir, settings } = await withCamera();
  await page.locator('.overlay .edge').waitFor({ state: 'attached' });
  await shows('● Rec');
  await tap('Flag');
  await tap('Setup');
  await tap('Recording');
  await tap('100 GB');
  await tap('File');
  await page.getByLabel('Path of a log').fill(join(dataDir, 'absent.nmea'));
  await tap('Listen');
  await shows(/absent.nmea: no such file/);
  expect([settings().recording.quotaGb, await awkwardControls(page)]).toEqual([100, []]);
  await tap('Back to Drive');
  await tap('Review');
  await tap('1 run');
  await shows('still recording');
  await tap('Events');
  await tap(/\d Flagged|\dFlagged/);
  await page.locator('.overlay .edge').waitFor({ state: 'attached' });
  await tap('Try a model');
  await tap('Shipped');
  await shows(/Shipped: line, \d+ %/);
  await tap('Send to Teach');
  await shows('Added to Teach, in the field Field 1');
  expect(readdirSync(join(LabelStore.folderFor(dataDir, 'Field 1', false, 'edge'), 'images'))).toHaveLength(1);
});

test("a row run is tried on the shipped row model and sent to its rows' marks, whatever the console follows", async () => {
  const [tablet, bundle] = [scratchDir(), join(stick, 'rows.zip')];
  await recordRun(tablet, { seconds: 3, facts: { target: 'row' }, isFilmed: () => true });
  cutline(['runs', 'export', bundle, '--data-dir', tablet]);
  const { page, tap, shows, dataDir, openRun } = await laptop([bundle]);
  await openRun('North');
  await page.locator('.replay .picture').waitFor();
  await tap('Try a model');
  const cardAnswer = page.waitForResponse(/\/card\?/);
  await tap('Shipped');
  expect(await (await cardAnswer).json()).toMatchObject({ target: 'row' });
  await tap('Send to Teach');
  await shows('Added to Teach, in the field North');
  expect(readdirSync(join(LabelStore.folderFor(dataDir, 'North', false, 'row'), 'images'))).toHaveLength(1);
});

test('a simulated run stays out of the real table, and an oversized bundle is refused by its length', async () => {
  const { page, tap, shows, running, openRun } = await laptop([]);
  const addressOf = (path: string, name: string) => `${running.url.replace('/?', `${path}?`)}&name=${name}`;
  const upload = request(addressOf('/review/import', 'huge.zip'), {
    method: 'POST',
    headers: { 'Content-Length': MAX_BUNDLE_BYTES + 1 },
  });
  upload.on('error', () => undefined).flushHeaders();
  expect(await text((await once(upload, 'response'))[0])).toBe('huge.zip: larger than the limit of 64 GB');
  upload.destroy();

  expect((await fetch(addressOf('/review/sample', '1'), { method: 'POST' })).status).toBe(200);
  await tap('Simulated (0)');
  await Promise.all([shows('Runs (0)'), shows('Total, simulated')]);
  await openRun('Weaving driver');
  await shows(/Likely missed strip/);
  await tap('Passes');
  expect(await page.locator('.moment').count()).toBe(2);
});
