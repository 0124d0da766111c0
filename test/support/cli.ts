import { spawn, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

export const LAUNCHER = join(import.meta.dirname, '../../src/launcher/launch.mjs');

export function cutline(args: string[], env: NodeJS.ProcessEnv = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [LAUNCHER, ...args], {
    encoding: 'utf8',
    env: { ...process.env, ...env },
    maxBuffer: 2 ** 28,
  });
  return {
    status,
    stdout,
    stderr,
    json: () =>
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
  };
}

/** `cutline serve`, once it has printed its address. `launch` is the words that stand for `cutline`. */
export async function serve(args: string[], env: NodeJS.ProcessEnv = {}, launch = [process.execPath, LAUNCHER]) {
  const child = spawn(launch[0], [...launch.slice(1), 'serve', ...args], {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = new Promise((resolve) => child.on('exit', resolve));
  const stop = (signal: NodeJS.Signals = 'SIGTERM') => {
    child.kill(signal);
    return exited;
  };
  for await (const url of createInterface({ input: child.stdout })) return { url, child, stop };
  throw new Error('cutline serve ended without an address');
}
