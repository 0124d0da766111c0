// Setup and Teach from tap to paint, in a console that is guiding. Review's screens are timed with its runs.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { DEFAULT_SETTINGS } from '../../src/contract/settings.ts';
import { LabelStore, MAX_FRAMES_PER_FIELD } from '../../src/training/label-store.ts';
import { TABLET, launchBrowser } from '../support/browser.ts';
import { SMALL, demoView, ffmpeg, writePng } from '../support/files.ts';
import { report, timedMs } from './report.ts';
import { loopingConsole, painted } from './rig.ts';

/** All but the last are marked. The pictures differ only after their end marker. */
async function fillField(dir: string, dataDir: string, count: number) {
  ffmpeg(['-i', writePng(join(dir, 'frame.png'), demoView()), join(dir, 'frame.jpg')]);
  const jpeg = readFileSync(join(dir, 'frame.jpg'));
  const boxes = [
    { class: 'uncut', x: 350, y: 120, width: 200, height: 120 },
    { class: 'harvested', x: 10, y: 100, width: 120, height: 70 },
  ] as const;
  const store = await LabelStore.open(LabelStore.folderFor(dataDir, DEFAULT_SETTINGS.fields[0].name, false, 'edge'));
  await store.add(
    Array.from({ length: count }, (_, index) => ({
      ...SMALL,
      jpeg: Buffer.concat([jpeg, Buffer.from(String(index))]),
      origin: 'video' as const,
      clip: 'clip',
      timeMs: 5000 * index,
      confidence: 0.5,
      thumbnail: Array.from({ length: 48 }, () => index % 256),
      boxes: index < count - 1 ? [...boxes] : undefined,
    })),
  );
}

async function timeTap(page: Page, what: string, name: string, selector: string) {
  const button = await page.locator(`button:has-text("${name}")`).first().elementHandle();
  report(what, await timedMs(() => button?.dispatchEvent('click').then(() => painted(page, selector))), ' ms');
}

export async function benchScreens(dir: string) {
  const browser = await launchBrowser();
  for (const frames of [MAX_FRAMES_PER_FIELD / 100, MAX_FRAMES_PER_FIELD / 10, MAX_FRAMES_PER_FIELD]) {
    const dataDir = join(dir, `field-of-${frames}`);
    await fillField(dir, dataDir, frames);
    const cab = await loopingConsole(dir, 'real-time', dataDir);
    const page = await browser.newPage({ viewport: TABLET });
    const loadMs = await timedMs(() => page.goto(cab.url).then(() => painted(page, '.hint[data-state=guiding]')));
    report(`a field of ${frames} frames: page load to a hint`, loadMs, ' ms');
    await timeTap(page, '  Setup', 'Setup', '.setup .picture');
    await timeTap(page, '  its check-up', 'Check-up', '.findings .state');
    await timeTap(page, '  Drive', 'Back to Drive', '.hint[data-state=guiding]');
    await timeTap(page, '  the Teach sheet', 'Teach', '.learn');
    await timeTap(page, '  Teach', 'Mark frames', '.surface');
    report('  then its first mask', await timedMs(() => painted(page, 'canvas.mask')), ' ms');
    const markMs = await timedMs(() => page.mouse.click(600, 300).then(() => painted(page, '.box.uncut')));
    report('  a mark, saved and shown', markMs, ' ms');
    await timeTap(page, '  Models', 'Models', '.library li');
    await timeTap(page, '  back to a hint', 'Back to Drive', '.hint[data-state=guiding]');
    await page.close();
    await cab.stop();
  }
  await browser.close();
}
