// The installers' contents, as electron-builder makes them, run from their own files under a stand-in for Electron.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { extractAll } from '@electron/asar';
import { Arch, Platform, build } from 'electron-builder';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { scratchDir, writeFile } from './support/files.ts';
import { descendantsOf, isRunning } from './support/processes.ts';

const ROOT = join(import.meta.dirname, '..');
const MODELS = readdirSync(join(ROOT, 'models'));
/** How the fuses are found in Electron's program: a marker, a version, a count, and then one digit each. */
const FUSE_MARKER = 'dL7pKGdnNz796PbbjQWNKmHXBZaB9tsX\u0001\u0008';
const dir = scratchDir();
writeFile(join(dir, 'electron', 'electron'), `${FUSE_MARKER}10110001`);
writeFile(join(dir, 'electron', 'resources', 'stand-in'), '');

const packageFor = (platform: Platform, arch: Arch) =>
  build({
    projectDir: ROOT,
    targets: platform.createTarget('dir', arch),
    config: { electronDist: join(dir, 'electron'), directories: { output: join(dir, 'out') } },
  });

test.skipIf(existsSync(join(ROOT, 'vendor')))('no installer for Windows is made without its ffmpeg and licence', () =>
  expect(packageFor(Platform.WINDOWS, Arch.x64)).rejects.toThrow('ffmpeg-win-x64 must hold ffmpeg.exe and its licence'),
);

test.skipIf(process.platform === 'win32')("npm's tarball holds the launcher, the build and every model", () => {
  const listing = execFileSync('npm', ['pack', '--dry-run', '--json'], { cwd: ROOT, encoding: 'utf8' });
  const paths = JSON.parse(listing)[0].files.map(({ path }: { path: string }) => path);
  const needed = ['src/launcher/launch.mjs', 'dist/cli/program.js', 'dist/renderer/console.js'];
  expect(paths).toEqual(expect.arrayContaining([...needed, ...MODELS.map((name) => `models/${name}`)]));
  // The launcher would take the package for a checkout.
  expect(paths).not.toContain('tsconfig.json');
});

describe.skipIf(process.platform !== 'linux')('the application for Linux', () => {
  const installed = join(dir, 'out', process.arch === 'x64' ? 'linux-unpacked' : 'linux-arm64-unpacked');
  const app = join(dir, 'app');
  const main = join(app, 'dist', 'electron', 'main.js');
  const env = { ...process.env, MOCK_HOME: dir, NODE_OPTIONS: '--experimental-strip-types --no-warnings' };
  const binariesIn = (folder: string) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) =>
      /\.(node|so\.\d+|dll|dylib)$/.test(path),
    );

  beforeAll(async () => {
    await packageFor(Platform.LINUX, process.arch === 'x64' ? Arch.x64 : Arch.arm64);
    extractAll(join(installed, 'resources', 'app.asar'), app);
    writeFile(join(app, 'node_modules', 'electron', 'package.json'), '{"type":"module","main":"index.js"}');
    writeFile(
      join(app, 'node_modules', 'electron', 'index.js'),
      `export * from '${new URL('support/mock-electron.mjs', import.meta.url).href}';`,
    );
  });

  test("holds the build, the models, and only its own system's libraries, unpacked", () => {
    expect(readdirSync(app)).toEqual(['dist', 'models', 'node_modules', 'package.json']);
    expect(readdirSync(join(app, 'models'))).toEqual(MODELS);
    const binaries = binariesIn(app);
    expect(binaries.map((path) => basename(path))).toEqual(
      expect.arrayContaining([
        `linux-${process.arch}.node`,
        'libonnxruntime.so.1',
        expect.stringContaining('serialport'),
      ]),
    );
    expect(binaries.filter((path) => !new RegExp(`linux[-/]${process.arch}`).test(path))).toEqual([]);
    expect(binariesIn(join(installed, 'resources', 'app.asar.unpacked'))).toEqual(binaries);
    // These two are served to the page, so nothing below imports them.
    expect(readdirSync(join(app, 'node_modules', 'onnxruntime-web', 'dist'))).toEqual(
      expect.arrayContaining(['ort.webgpu.bundle.min.mjs', 'ort-wasm-simd-threaded.asyncify.wasm']),
    );
  });

  test('may fork its helpers, but takes no debugger, options or code from outside', () =>
    expect(readFileSync(join(installed, 'cutline-console'), 'latin1')).toBe(`${FUSE_MARKER}10001100`));

  test('passes its smoke test', () => {
    const { status, stdout } = spawnSync(process.execPath, [main, '--smoke-test'], { env, encoding: 'utf8' });
    expect([status, ...stdout.trim().split('\n')]).toEqual(
      expect.arrayContaining([
        0,
        'ok: the window shows a hint',
        'ok: cpu gives the known answer',
        'The smoke test passed.',
      ]),
    );
  });

  test('offers to start at login, and quits leaving no helper', async () => {
    const child = spawn(process.execPath, [main, '--data-dir', scratchDir()], { env });
    onTestFinished(() => void child.kill());
    const entry = join(dir, 'autostart', 'cutline.desktop');
    await expect.poll(() => existsSync(entry) && readFileSync(entry, 'utf8')).toContain('Exec="/opt/Cutline/');
    const helpers = descendantsOf(child.pid ?? NaN, /^ffmpeg|helper\.js|demo-camera/);
    child.kill();
    expect([(await once(child, 'exit'))[0], helpers.length > 1]).toEqual([0, true]);
    await expect.poll(() => helpers.filter(isRunning)).toEqual([]);
  });

  test('says in a box why it cannot start', () =>
    expect(spawnSync(process.execPath, [main, '--port', 'any'], { env, encoding: 'utf8' })).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/^Cutline cannot start: .*whole number/),
    }));
});
