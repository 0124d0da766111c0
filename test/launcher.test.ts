// The launcher's decisions, on a PATH that holds only stand-ins for the package managers.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { electronBinary } from '../src/cli/electron-binary.ts';
import { LAUNCHER } from './support/cli.ts';
import { scratchDir, writeFile } from './support/files.ts';

const OLD_NODE = ['--import', 'data:text/javascript,Object.defineProperty(process.versions,"node",{value:"20.1.0"})'];
const userWithId = (id: number) => ['--import', `data:text/javascript,process.getuid=()=>${id}`];

function machine(programs: Record<string, string>) {
  const dir = scratchDir();
  const calls = join(dir, 'calls');
  for (const [name, script] of Object.entries(programs)) {
    chmodSync(writeFile(join(dir, 'bin', name), `#!/bin/sh\necho "${name} $*" >> '${calls}'\n${script}`), 0o755);
  }
  const run = (nodeArgs: string[], launcher = LAUNCHER) =>
    spawnSync(process.execPath, [...nodeArgs, launcher, 'detect', 'gone.jpg'], {
      encoding: 'utf8',
      env: { PATH: join(dir, 'bin'), CUTLINE_CACHE_DIR: dir },
    });
  return { dir, run, calls: () => (existsSync(calls) ? readFileSync(calls, 'utf8').trim().split('\n') : []) };
}

describe.skipIf(process.platform === 'win32')('without ffmpeg', () => {
  const INSTALL = 'apt-get install -y -qq --no-install-recommends ffmpeg fswebcam';

  test('root, in a checkout, installs it and goes on', () => {
    const { run, calls } = machine({ 'apt-get': '/bin/cp "$0" "${0%/*}/ffmpeg"' });
    expect(run(userWithId(0))).toMatchObject({
      stdout: '',
      stderr: 'cutline: installing ffmpeg\ncutline: gone.jpg: no such file or folder\n',
    });
    expect(calls()).toEqual(['apt-get update -qq', INSTALL]);
  });

  test('a user who cannot be asked is given the command', () => {
    const { run, calls } = machine({ 'apt-get': '', sudo: '' });
    expect(run(userWithId(1000))).toMatchObject({
      status: 1,
      stderr: `cutline: ffmpeg must be installed. Run: sudo apt-get update -qq && sudo ${INSTALL}\n`,
    });
    expect(calls()).toEqual([]);
  });

  test('outside a checkout even root is only given the command', () => {
    const { dir, run, calls } = machine({ 'apt-get': '' });
    cpSync(dirname(LAUNCHER), join(dir, 'src', 'launcher'), { recursive: true });
    expect(run(userWithId(0), join(dir, 'src', 'launcher', 'launch.mjs'))).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(INSTALL),
    });
    expect(calls()).toEqual([]);
  });
});

describe.skipIf(process.platform === 'win32')('on an old Node', () => {
  test('it fetches Node 24 once, and hands over', () => {
    const install = `/bin/mkdir -p "$5/bin" "$5/conda-meta"; : > "$5/conda-meta/history"; /bin/ln -s '${process.execPath}' "$5/bin/node"`;
    const { dir, run, calls } = machine({ micromamba: install, ffmpeg: '' });
    run(OLD_NODE);
    expect(run(OLD_NODE)).toMatchObject({ status: 1, stderr: 'cutline: gone.jpg: no such file or folder\n' });
    expect(calls()).toEqual([
      `micromamba create -y -q -p ${join(dir, 'node24')} --override-channels -c conda-forge nodejs=24`,
    ]);
  });

  test('without micromamba it says what to install', () => {
    expect(machine({}).run(OLD_NODE)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^cutline: Node 20.1.0 is too old. Install Node 24.*\n$/),
    });
  });
});

test.skipIf(electronBinary() || process.platform !== 'linux')(
  'with no Electron binary, `cutline` says so in one line and serves the console',
  async () => {
    // Past the launcher, which would first try to download Electron.
    const program = `import('${join(dirname(LAUNCHER), '../../dist/cli/program.js')}').then((cli) => cli.runCommandLine(['--data-dir', '${scratchDir()}']))`;
    const child = spawn(process.execPath, ['-e', program], {
      env: { ...process.env, DISPLAY: undefined, WAYLAND_DISPLAY: undefined },
    });
    const [[note], [url]] = await Promise.all([once(child.stderr, 'data'), once(child.stdout, 'data')]);
    const page = await (await fetch(String(url))).text().finally(() => child.kill());
    expect(String(note)).toMatch(/^cutline: no Electron binary.*browser\.\n$/);
    expect(page).toContain('<title>Cutline</title>');
  },
);
