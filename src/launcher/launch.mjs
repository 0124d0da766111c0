#!/usr/bin/env node
// Behind `cutline` and every npm script: does whatever set-up is missing, then runs what was asked for.
import { spawn } from 'node:child_process';
import module from 'node:module';
import { constants } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { IN_CHECKOUT, ROOT, ensureBuild, ensurePackages, fetchDesktopPrograms, tool } from './checkout.mjs';
import { ensurePrograms, newerNode, say } from './system.mjs';

/** @type {Record<string, { programs: import('./system.mjs').Program[], desktop?: boolean, steps: (args: string[]) => string[][] }>} */
const TASKS = {
  build: { programs: [], steps: () => [] },
  package: { programs: [], desktop: true, steps: (args) => [[...tool('electron-builder'), ...args]] },
  smoke: { programs: ['ffmpeg'], desktop: true, steps: () => [[...tool('electron'), ROOT, '--smoke-test']] },
  test: { programs: ['ffmpeg', 'chromium'], steps: (args) => [[...tool('vitest'), 'run', ...args]] },
  bench: {
    programs: ['ffmpeg', 'chromium'],
    steps: (args) => [[process.execPath, '--experimental-strip-types', 'test/bench/bench.ts', ...args]],
  },
  check: {
    programs: [],
    steps: () => [
      [...tool('typescript', 'tsc'), '--noEmit'],
      [...tool('typescript', 'tsc'), '--project', 'renderer'],
      [...tool('oxlint'), '--deny-warnings'],
      [...tool('prettier'), '--check', '--log-level', 'warn', '.'],
    ],
  },
};

/** Runs a program in this one's place: it gets the signals, and gives the exit code.
 * @param {string[]} words @param {import('node:child_process').SpawnOptions} options @returns {Promise<number>} */
function handOver([command, ...args], options) {
  return new Promise((resolve, reject) => {
    const child = spawn(command, args, { stdio: 'inherit', ...options });
    for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP']))
      process.on(signal, () => child.kill(signal));
    child
      .on('error', reject)
      .on('exit', (code, signal) => resolve(code ?? 128 + constants.signals[signal ?? 'SIGKILL']));
  });
}

/** @param {string[]} args */
async function launch(args) {
  const node = newerNode();
  if (node) {
    // The channel lets the child see this process go, even when it is killed outright.
    const env = { ...process.env, PATH: `${dirname(node)}${delimiter}${process.env.PATH}` };
    return handOver([node, ...process.argv.slice(1)], { env, stdio: ['inherit', 'inherit', 'inherit', 'ipc'] });
  }
  if (process.channel) {
    process.on('disconnect', () => process.kill(process.pid, 'SIGTERM'));
    process.channel.unref();
  }
  const task = IN_CHECKOUT && args[0] === '--task' ? TASKS[args[1]] : undefined;
  const asksOnlyForWords =
    args.some((arg) => ['-h', '--help', '-V', '--version'].includes(arg)) || ['help', 'runs'].includes(args[0]);
  // `doctor` reports a missing ffmpeg itself, along with the rest.
  const needsFfmpeg = !asksOnlyForWords && args[0] !== 'doctor';
  await ensurePrograms(task?.programs ?? (needsFfmpeg ? ['ffmpeg'] : []), IN_CHECKOUT);
  if (IN_CHECKOUT) {
    ensurePackages();
    ensureBuild();
    if (task ? task.desktop : !asksOnlyForWords && (args[0] ?? '-').startsWith('-')) fetchDesktopPrograms();
  }
  if (task) {
    for (const words of task.steps(args.slice(2))) {
      const code = await handOver(words, { cwd: ROOT });
      if (code !== 0) return code;
    }
    return 0;
  }
  // npm runs scripts in the package's folder, but the user typed paths from their own.
  if (
    process.env.npm_package_name === 'cutline' &&
    process.env.INIT_CWD &&
    process.cwd() === join(ROOT, '.').replace(/[\\/]$/, '')
  ) {
    process.chdir(process.env.INIT_CWD);
  }
  module.enableCompileCache();
  const { runCommandLine } = await import(pathToFileURL(join(ROOT, 'dist', 'cli', 'program.js')).href);
  await runCommandLine(args);
  return process.exitCode;
}

launch(process.argv.slice(2)).then(
  (code) => (process.exitCode = code),
  (/** @type {Error} */ error) => {
    say(error.message);
    process.exitCode = 1;
  },
);
