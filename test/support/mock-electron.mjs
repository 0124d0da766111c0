// Stands in for the `electron` package, with a Chromium page for its window. It keeps the rules that Electron's
// documentation states for the calls that Cutline makes, and proves nothing about Electron itself.
import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { TABLET, launchBrowser } from './browser.ts';

const { MOCK_HOME = '' } = process.env;
const paths = { appData: MOCK_HOME, documents: MOCK_HOME, exe: '/opt/Cutline/cutline-console' };
let isReady = false;
let browser;

function insist(condition, rule) {
  if (!condition) throw new Error(`Electron would refuse this: ${rule}`);
}

process.defaultApp = true;
process.resourcesPath = join(MOCK_HOME, 'resources');
process.on('SIGTERM', () => app.quit());

export const app = Object.assign(new EventEmitter(), {
  isPackaged: true,
  commandLine: { hasSwitch: (name) => process.argv.some((arg) => arg.startsWith(`--${name}`)) },
  whenReady: () => nextTurn().then(() => (isReady = true)),
  enableSandbox: () => insist(!isReady, 'enableSandbox comes before ready'),
  requestSingleInstanceLock: () => true,
  getPath: (name) => paths[name],
  setPath(name, path) {
    insist(existsSync(path), 'setPath needs a folder that exists');
    paths[name] = path;
  },
  quit() {
    let prevented = false;
    app.emit('will-quit', { preventDefault: () => (prevented = true) });
    if (!prevented) app.exit();
  },
  exit: (code = 0) => void Promise.resolve(browser?.close()).then(() => process.exit(code)),
});

export class BrowserWindow {
  #page;
  webContents = Object.assign(new EventEmitter(), {
    session: Object.assign(new EventEmitter(), { setPermissionRequestHandler() {}, setPermissionCheckHandler() {} }),
    setWindowOpenHandler() {},
    executeJavaScript: (code) => this.#page.evaluate(code),
  });

  constructor() {
    insist(isReady, 'a window comes after ready');
  }

  async loadURL(url) {
    browser = await launchBrowser();
    this.#page = await browser.newPage({ viewport: TABLET });
    await this.#page.goto(url);
  }
}

/** Prints each message, and takes its first button. */
export const dialog = {
  showErrorBox: (title, content) => console.log(`${title}: ${content}`),
  async showMessageBox(...args) {
    console.log(args.at(-1).message);
    return { response: 0 };
  },
};
export const Menu = {
  buildFromTemplate: (template) => template,
  setApplicationMenu() {},
  getApplicationMenu: () => null,
};
export const powerSaveBlocker = { start: () => 0 };
export const systemPreferences = {};
