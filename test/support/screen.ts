import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import axe from 'axe-core';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { startConsole } from '../../src/app/server.ts';
import type { FieldLook } from '../../src/sim/field.ts';
import { TABLET, launchBrowser } from './browser.ts';
import { scratchDir } from './files.ts';
import { mockCamera } from './mock-camera.ts';

let browser: Browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser.close());

export async function opened(url: string) {
  const page = await browser.newPage({ viewport: TABLET });
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on(
    'console',
    (message) => message.type() === 'error' && !message.text().includes('status of 422') && faults.push(message.text()),
  );
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  const tap = (name: string | RegExp) => page.getByRole('button', { name }).first().click();
  await tap('I understand');
  const state = () => page.locator('.hint').getAttribute('data-state');
  const shows = (text: string | RegExp) => page.getByText(text).first().waitFor();
  return { page, tap, state, shows };
}

export async function withCamera(look?: Partial<FieldLook>) {
  const [camera, dataDir] = [mockCamera(look), scratchDir()];
  const running = await startConsole({ dataDir, source: camera.source });
  onTestFinished(() => running.close());
  const settings = () => JSON.parse(readFileSync(join(dataDir, 'settings.json'), 'utf8'));
  return { camera, dataDir, settings, running, ...(await opened(running.url)) };
}

/** Controls that are too small for a glove, off the screen, or too narrow for their words. */
export function awkwardControls(page: Page) {
  return page.locator('button:visible, input:visible, select:visible').evaluateAll((controls) =>
    controls
      .filter((control) => {
        const { width, height, right, bottom } = control.getBoundingClientRect();
        return (
          Math.min(width, height) < 63.5 ||
          right > innerWidth ||
          bottom > innerHeight ||
          (control.tagName !== 'INPUT' && control.scrollWidth > control.clientWidth + 1)
        );
      })
      .map((control) => control.textContent || control.ariaLabel),
  );
}

/** What axe-core rates serious or critical. */
export async function seriousFindings(page: Page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => (window as unknown as { axe: typeof axe }).axe.run());
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html.slice(0, 120)).join(' ')}`);
}
