// Brings a checkout's packages and build up to date.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runStep, say } from './system.mjs';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const IN_CHECKOUT = existsSync(join(ROOT, 'tsconfig.json'));
const MODULES = join(ROOT, 'node_modules');
const ELECTRON_TIMEOUT_MS = 300_000;

/** The words that run a package's program on this Node.
 * @param {string} packageName @param {string} [program] */
export function tool(packageName, program = packageName) {
  const { bin } = JSON.parse(readFileSync(join(MODULES, packageName, 'package.json'), 'utf8'));
  return [process.execPath, join(MODULES, packageName, typeof bin === 'string' ? bin : bin[program])];
}

/** @param {string[]} args */
function npm(args) {
  // Windows finds `npm.cmd` only through a shell.
  const words = process.platform === 'win32' ? ['cmd', '/c', 'npm', ...args] : ['npm', ...args];
  runStep(words, { cwd: ROOT });
}

/** @param {string} path @returns {Record<string, { version?: string, optional?: boolean }>} */
function lockedPackages(path) {
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).packages : {};
}

export function ensurePackages() {
  const installed = lockedPackages(join(MODULES, '.package-lock.json'));
  const wanted = Object.entries(lockedPackages(join(ROOT, 'package-lock.json')));
  /** @param {string} path @param {string} [version] */
  const isThere = (path, version) => installed[path]?.version === version && existsSync(join(ROOT, path));
  if (wanted.every(([path, { version, optional }]) => path === '' || optional || isThere(path, version))) return;
  say('installing npm packages');
  // No dependency needs its script. The rest undoes what an outer `npm install --global` or `npm pack` hands down.
  npm([
    'ci',
    '--ignore-scripts',
    '--include=dev',
    '--global=false',
    '--dry-run=false',
    '--prefix',
    ROOT,
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
  ]);
}

/** @param {string} folder */
function lastChangeMs(folder) {
  const names = readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' });
  return Math.max(...names.map((name) => statSync(join(ROOT, folder, name)).mtimeMs));
}

export function ensureBuild() {
  const stamp = join(ROOT, 'dist', '.built');
  const changedMs = Math.max(
    lastChangeMs('src'),
    lastChangeMs('renderer'),
    statSync(join(ROOT, 'package-lock.json')).mtimeMs,
  );
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === String(changedMs)) return;
  say('building');
  runStep([...tool('typescript', 'tsc'), '--noCheck'], { cwd: ROOT });
  runStep([...tool('vite'), 'build', 'renderer', '--logLevel', 'error'], { cwd: ROOT });
  writeFileSync(stamp, String(changedMs));
}

/** Fetches the programs that packages do not carry. It is tried once, so that an offline start never waits for it. */
export function fetchDesktopPrograms() {
  const stamp = join(MODULES, 'electron', '.fetch-tried');
  if (existsSync(stamp)) return;
  say('fetching Electron');
  const [node, ...args] = tool('electron', 'install-electron');
  spawnSync(node, args, { stdio: 'ignore', timeout: ELECTRON_TIMEOUT_MS });
  if (process.platform === 'win32') {
    spawnSync(node, ['bin/postinstall.js'], {
      cwd: join(MODULES, 'node-webcam'),
      stdio: 'ignore',
      timeout: ELECTRON_TIMEOUT_MS,
    });
  }
  writeFileSync(stamp, '');
}
