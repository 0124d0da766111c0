// Starting with the tablet. Only an installed Cutline offers it, as a checkout may move or go.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Menu, app, dialog, type BrowserWindow, type MenuItemConstructorOptions } from 'electron';
import { causeOf } from '../contract/errors.ts';
import { WINDOW_TEXT as TEXT } from '../text/window.ts';

const MENU_ID = 'start-at-login';

/** Electron's login items are for Windows and macOS only. On Linux, `appData` is the XDG configuration folder. */
const autostartPath = (): string => join(app.getPath('appData'), 'autostart', 'cutline.desktop');

function startsAtLogin(): boolean {
  return process.platform === 'linux' ? existsSync(autostartPath()) : app.getLoginItemSettings().openAtLogin;
}

function setStartAtLogin(wanted: boolean): void {
  try {
    if (process.platform !== 'linux') {
      app.setLoginItemSettings({ openAtLogin: wanted });
    } else if (wanted) {
      mkdirSync(dirname(autostartPath()), { recursive: true });
      writeFileSync(autostartPath(), `[Desktop Entry]\nType=Application\nName=Cutline\nExec="${app.getPath('exe')}"\n`);
    } else {
      rmSync(autostartPath(), { force: true });
    }
  } catch (error) {
    void dialog.showMessageBox({ type: 'error', message: TEXT.unchanged(causeOf(error)) });
  }
  const item = Menu.getApplicationMenu()?.getMenuItemById(MENU_ID);
  if (item) item.checked = startsAtLogin();
}

export function loginMenuItems(): MenuItemConstructorOptions[] {
  if (!app.isPackaged) return [];
  const click = ({ checked }: { checked: boolean }): void => setStartAtLogin(checked);
  return [{ id: MENU_ID, label: TEXT.startAtLogin, type: 'checkbox', checked: startsAtLogin(), click }];
}

/** Asked once, since a tablet has no key to bring up the menu. */
export async function offerStartAtLogin(window: BrowserWindow): Promise<void> {
  if (!app.isPackaged || startsAtLogin()) return;
  try {
    writeFileSync(join(app.getPath('userData'), 'asked-about-login'), '', { flag: 'wx' });
  } catch {
    // It has been asked, or would have to be at every start.
    return;
  }
  const { response } = await dialog.showMessageBox(window, {
    type: 'question',
    message: TEXT.offerStart,
    buttons: [TEXT.yes, TEXT.no],
    cancelId: 1,
  });
  if (response === 0) setStartAtLogin(true);
}
