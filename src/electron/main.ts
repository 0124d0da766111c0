// The Electron host: starts the console and shows it in one locked-down window.
import { mkdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { Command } from 'commander';
import { app, dialog, powerSaveBlocker, systemPreferences } from 'electron';
import { startConsole } from '../app/server.ts';
import { consoleOptions, withOptions } from '../cli/options.ts';
import { causeOf } from '../contract/errors.ts';
import { CACHE_DIR } from '../engine/paths.ts';
import { WINDOW_TEXT as TEXT } from '../text/window.ts';
import { offerStartAtLogin } from './login.ts';
import { smokeTest } from './smoke-test.ts';
import { openWindow } from './window.ts';

/** The helpers inherit this. Finder starts applications without Homebrew's folders on the path. */
function findPrograms(): void {
  const bundled = app.isPackaged ? [join(process.resourcesPath, 'ffmpeg')] : [];
  const homebrew = process.platform === 'darwin' ? ['/opt/homebrew/bin', '/usr/local/bin'] : [];
  process.env.PATH = [...bundled, process.env.PATH, ...homebrew].filter(Boolean).join(delimiter);
}

async function open(): Promise<void> {
  // Chromium's own switches arrive on the same command line.
  const options = withOptions(new Command(), consoleOptions())
    .helpOption(false)
    .exitOverride()
    .allowUnknownOption()
    .allowExcessArguments()
    .parse(process.argv, { from: 'electron' })
    .opts<Parameters<typeof startConsole>[0]>();

  await app.whenReady();
  // Without this, ffmpeg waits silently for a camera that macOS has not granted.
  if (process.platform === 'darwin') await systemPreferences.askForMediaAccess('camera');
  const running = await startConsole(options);
  app.once('will-quit', (event) => {
    event.preventDefault();
    void running.close().finally(() => app.exit());
  });
  powerSaveBlocker.start('prevent-display-sleep');
  await offerStartAtLogin(await openWindow(running.url));
}

async function start(): Promise<void> {
  const isSmokeTest = process.argv.includes('--smoke-test');
  if (!app.commandLine.hasSwitch('user-data-dir')) {
    // On macOS, Electron's usual folder for Chromium's files is Cutline's data folder but for one capital letter.
    const folder = join(CACHE_DIR, isSmokeTest ? 'smoke-test-window' : 'window');
    mkdirSync(folder, { recursive: true });
    app.setPath('userData', folder);
  }
  app.enableSandbox();
  findPrograms();
  if (isSmokeTest) app.exit(await smokeTest());
  else if (app.requestSingleInstanceLock()) await open();
  else app.quit();
}

// Not awaited: Electron becomes ready only after this module has finished loading.
start().catch(async (error: unknown) => {
  // Until it is ready, Electron shows no box on Linux.
  await app.whenReady();
  dialog.showErrorBox(TEXT.cannotStart, causeOf(error));
  app.exit(1);
});
