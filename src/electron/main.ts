// The Electron host: starts the console and shows it in one locked-down window.
import { Command } from 'commander';
import { BrowserWindow, Menu, app, dialog, powerSaveBlocker, session, systemPreferences } from 'electron';
import { startConsole } from '../app/server.ts';
import { consoleOptions } from '../cli/options.ts';
import { causeOf } from '../contract/errors.ts';

const RELOAD_DELAY_MS = 500;

function lockDown(): void {
  // The page needs no permission at all: the camera belongs to the main process.
  session.defaultSession.setPermissionRequestHandler((_contents, _permission, answer) => answer(false));
  session.defaultSession.setPermissionCheckHandler(() => false);
  app.on('web-contents-created', (_event, contents) => {
    contents.setWindowOpenHandler(() => ({ action: 'deny' }));
    contents.on('will-frame-navigate', (event) => event.preventDefault());
    contents.on('will-attach-webview', (event) => event.preventDefault());
  });
  // No developer tools, zoom or reload keys in the cab; only ways to leave.
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([{ label: 'Cutline', submenu: [{ role: 'togglefullscreen' }, { role: 'quit' }] }]),
  );
}

async function open(): Promise<void> {
  // Chromium's own switches arrive on the same command line.
  const program = new Command().allowUnknownOption().allowExcessArguments();
  for (const option of consoleOptions()) program.addOption(option);
  const options = program.parse(process.argv, { from: 'electron' }).opts<Parameters<typeof startConsole>[0]>();

  await app.whenReady();
  lockDown();
  // Without this, ffmpeg waits silently for a camera that macOS has not granted.
  if (process.platform === 'darwin') await systemPreferences.askForMediaAccess('camera');
  const running = await startConsole(options);
  powerSaveBlocker.start('prevent-display-sleep');

  const window = new BrowserWindow({
    title: 'Cutline',
    width: 1280,
    height: 800,
    fullscreen: true,
    autoHideMenuBar: true,
    backgroundColor: '#000000',
    webPreferences: {
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      backgroundThrottling: false,
      spellcheck: false,
    },
  });
  window.webContents.on('render-process-gone', () => {
    setTimeout(() => window.isDestroyed() || window.reload(), RELOAD_DELAY_MS);
  });
  app.on('second-instance', () => {
    if (window.isMinimized()) window.restore();
    window.focus();
  });
  app.on('window-all-closed', () => app.quit());
  app.once('will-quit', (event) => {
    event.preventDefault();
    void running.close().finally(() => app.exit());
  });
  await window.loadURL(running.url);
}

// Not awaited: Electron becomes ready only after this module has finished loading.
if (app.requestSingleInstanceLock()) {
  app.enableSandbox();
  open().catch((error: unknown) => {
    dialog.showErrorBox('Cutline cannot start', causeOf(error));
    app.exit(1);
  });
} else {
  app.quit();
}
