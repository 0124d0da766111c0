import { join } from 'node:path';
import { _electron } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { electronBinary } from '../src/cli/electron-binary.ts';
import { scratchDir } from './support/files.ts';

test('the Electron window guides, and its page has no Node, permissions or way out', async ({ skip }) => {
  const executablePath = electronBinary();
  skip(!executablePath, 'no Electron binary; `npx install-electron` fetches it');
  skip(process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY, 'no display');
  const args = [
    join(import.meta.dirname, '..'),
    '--source',
    'demo',
    '--data-dir',
    scratchDir(),
    `--user-data-dir=${scratchDir()}`,
  ];
  const app = await _electron.launch({ executablePath, args });
  onTestFinished(() => app.close());
  const page = await app.firstWindow();
  await page.locator('.hint[data-state=guiding]').waitFor();

  const address = page.url();
  expect(await page.evaluate(() => ['require', 'process'].filter((name) => name in globalThis))).toEqual([]);
  expect(await page.evaluate(() => Notification.requestPermission())).toBe('denied');
  expect(await page.evaluate(() => window.open('/elsewhere'))).toBeNull();
  await page.evaluate(() => location.assign('/elsewhere'));
  expect(
    await app.evaluate(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows().map((window) => window.webContents.getURL()),
    ),
  ).toEqual([address]);
});
