// What the launcher needs from the machine: programs, and a recent Node. Plain JavaScript, as it runs before any install.
import { spawnSync } from 'node:child_process';
import { accessSync, constants, existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline/promises';

/** Every runtime dependency runs on this; the build and test tools need a late release of it. */
const MIN_NODE = [22, 14];

/** @typedef {'ffmpeg' | 'chromium' | 'stills'} Program */

/** @type {Record<Program, string[]>} */
const PROGRAM_NAMES = {
  ffmpeg: ['ffmpeg'],
  chromium: [
    'chromium',
    'chromium-browser',
    'google-chrome',
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
    'C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge',
  ],
  stills: ['fswebcam', 'imagesnap'],
};

/** @type {{ name: string, refresh?: string[], install: string[], packages: Partial<Record<Program, string>>, asUser?: boolean }[]} */
const PACKAGE_MANAGERS = [
  {
    name: 'apt-get',
    refresh: ['update', '-qq'],
    install: ['install', '-y', '-qq', '--no-install-recommends'],
    packages: { ffmpeg: 'ffmpeg', chromium: 'chromium', stills: 'fswebcam' },
  },
  {
    name: 'dnf',
    install: ['install', '-y'],
    packages: { ffmpeg: 'ffmpeg-free', chromium: 'chromium', stills: 'fswebcam' },
  },
  { name: 'pacman', install: ['-S', '--noconfirm'], packages: { ffmpeg: 'ffmpeg', chromium: 'chromium' } },
  {
    name: 'brew',
    install: ['install'],
    packages: { ffmpeg: 'ffmpeg', chromium: 'google-chrome', stills: 'imagesnap' },
    asUser: true,
  },
  { name: 'winget', install: ['install'], packages: { ffmpeg: 'Gyan.FFmpeg' }, asUser: true },
];

/** Set-up chatter goes to standard error, so that standard output holds only a command's results.
 * @param {string} text */
export function say(text) {
  process.stderr.write(`cutline: ${text}\n`);
}

/** @param {string} name */
function which(name) {
  const folders = /[\\/]/.test(name) ? [''] : (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const file = process.platform === 'win32' ? `${name}.exe` : name;
  return folders
    .map((folder) => join(folder, file))
    .find((path) => {
      try {
        accessSync(path, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}

/** @param {Program} program */
export function findProgram(program) {
  return PROGRAM_NAMES[program].map(which).find(Boolean);
}

/** Runs a step of the set-up, and fails with one line if it does.
 * @param {string[]} words @param {import('node:child_process').SpawnSyncOptions} [options] */
export function runStep([command, ...args], options = {}) {
  const { status, error } = spawnSync(command, args, { stdio: ['ignore', 2, 2], ...options });
  if (status !== 0) throw new Error(`\`${[command, ...args].join(' ')}\` failed${error ? `: ${error.message}` : ''}`);
}

/** @param {string} question */
async function agrees(question) {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`cutline: ${question} [y/N] `).catch(() => '');
  terminal.close();
  return /^y/i.test(answer);
}

/** Installs what is missing, along with the program for camera previews: only from a checkout, and only as root or
 * after asking. Otherwise it fails with the command to run.
 * @param {Program[]} needed @param {boolean} inCheckout */
export async function ensurePrograms(needed, inCheckout) {
  const missing = needed.filter((program) => !findProgram(program));
  if (missing.length === 0) return;
  const lack = `${missing.join(' and ')} must be installed`;
  const manager = PACKAGE_MANAGERS.find(({ name }) => which(name));
  if (!manager) throw new Error(`${lack}, and on the PATH`);

  const isRoot = process.getuid?.() === 0;
  const prefix = isRoot || manager.asUser ? [manager.name] : ['sudo', manager.name];
  /** @type {Program[]} */
  const wanted = findProgram('stills') ? missing : [...missing, 'stills'];
  const install = [...prefix, ...manager.install, ...wanted.flatMap((program) => manager.packages[program] ?? [])];
  const steps = manager.refresh ? [[...prefix, ...manager.refresh], install] : [install];
  const command = steps.map((words) => words.join(' ')).join(' && ');
  if (!inCheckout || !(isRoot || (await agrees(`${lack}. Run \`${command}\`?`))))
    throw new Error(`${lack}. Run: ${command}`);

  say(`installing ${missing.join(' and ')}`);
  for (const words of steps) runStep(words, { env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } });
  if (missing.some((program) => !findProgram(program))) throw new Error(`${lack}; if it now is, open a new terminal`);
}

/** The path of a Node to hand over to, or nothing if this one will do. */
export function newerNode() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major > MIN_NODE[0] || (major === MIN_NODE[0] && minor >= MIN_NODE[1])) return undefined;
  const cacheDir =
    process.env.CUTLINE_CACHE_DIR ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'cutline');
  const prefix = join(cacheDir, 'node24');
  const node = process.platform === 'win32' ? join(prefix, 'node.exe') : join(prefix, 'bin', 'node');
  // micromamba writes its history last, so an interrupted install is done again.
  if (existsSync(node) && existsSync(join(prefix, 'conda-meta', 'history'))) return node;
  const micromamba = which('micromamba') ?? process.env.MAMBA_EXE;
  if (!micromamba)
    throw new Error(
      `Node ${process.versions.node} is too old. Install Node 24, or micromamba so that Cutline can fetch it`,
    );
  say(`Node ${process.versions.node} is too old; fetching Node 24 into ${prefix}`);
  runStep([micromamba, 'create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', 'nodejs=24']);
  return node;
}
