import { join } from 'node:path';
import { BrowserWindow, Menu, app, dialog, type DownloadItem, type WebContents } from 'electron';
import { WINDOW_TEXT as TEXT } from '../text/window.ts';
import { loginMenuItems } from './login.ts';

const RELOAD_DELAY_MS = 500;

/** Saving by `<a download>` and picking files are not navigations, and need no permission; nor does anything else. */
function lockDown(contents: WebContents): void {
  contents.session.setPermissionRequestHandler((_contents, _permission, answer) => answer(false));
  contents.session.setPermissionCheckHandler(() => false);
  contents.setWindowOpenHandler(() => ({ action: 'deny' }));
  contents.on('will-frame-navigate', (event) => event.preventDefault());
  contents.on('will-attach-webview', (event) => event.preventDefault());
  // No developer tools, zoom or reload keys in the cab.
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      { label: 'Cutline', submenu: [...loginMenuItems(), { role: 'togglefullscreen' }, { role: 'quit' }] },
    ]),
  );
}

/** Electron has no list of downloads, so it alone can say whether a file has reached the USB stick. */
function followDownload(window: BrowserWindow, item: DownloadItem): void {
  const name = item.getFilename();
  item.setSaveDialogOptions({ defaultPath: join(app.getPath('documents'), name) });
  // An interruption may be reported as one that could be resumed, which nothing here would ever do.
  let interrupted = false;
  item.on('updated', (_event, state) => {
    interrupted ||= state === 'interrupted';
    if (interrupted) item.cancel();
  });
  item.once('done', (_event, state) => {
    if (window.isDestroyed() || (state === 'cancelled' && !interrupted)) return;
    // Not `showErrorBox`, which would stop guidance and the log until it was answered.
    void dialog.showMessageBox(
      window,
      state === 'completed'
        ? { type: 'info', message: TEXT.saved(item.getSavePath()) }
        : { type: 'error', message: TEXT.notSaved(name), detail: TEXT.notSavedWhy },
    );
  });
}

export async function openWindow(url: string): Promise<BrowserWindow> {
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
  const contents = window.webContents;
  lockDown(contents);
  contents.session.on('will-download', (_event, item) => followDownload(window, item));
  contents.on('unresponsive', () => contents.forcefullyCrashRenderer());
  contents.on('render-process-gone', () => {
    setTimeout(() => window.isDestroyed() || window.reload(), RELOAD_DELAY_MS);
  });
  app.on('second-instance', () => {
    if (window.isDestroyed()) return;
    if (window.isMinimized()) window.restore();
    window.focus();
  });
  await window.loadURL(url);
  return window;
}
