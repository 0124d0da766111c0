// `cutline doctor`, the check-up in Setup, the support log and the support bundle.
import { chmodSync, existsSync, readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { strFromU8, unzipSync } from 'fflate';
import { appendChecksumFooter } from 'nmea-simple/dist/helpers.js';
import { expect, test } from 'vitest';
import { SupportLog, logPaths } from '../src/app/support-log.ts';
import { DEFAULT_SETTINGS } from '../src/contract/settings.ts';
import { findProgram } from '../src/launcher/system.mjs';
import { cutline } from './support/cli.ts';
import { scratchDir, writeFile } from './support/files.ts';
import { withCamera } from './support/screen.ts';

function doctor(args: string[], env = {}) {
  const { status, json } = cutline(['doctor', '--json', ...args], env);
  return { status, ...Object.fromEntries(json()[0].map((finding: { subject: string }) => [finding.subject, finding])) };
}

const textsIn = (zip: Uint8Array) =>
  Object.fromEntries(Object.entries(unzipSync(zip)).map(([name, bytes]) => [name, strFromU8(bytes)]));

test('on a new machine `doctor` finds no fault, times the back ends, and makes no data folder', () => {
  const dataDir = join(scratchDir(), 'data');
  const { status, stdout } = cutline(['doctor', '--data-dir', dataDir]);
  expect(stdout).toMatch(/^note +camera +none is chosen.*\n +Plug in.*\ngood +ffmpeg +version .*\n.*wasm [\d.]+ ms/);
  expect([status, existsSync(dataDir)]).toEqual([0, false]);
});

test('`doctor` names each fault with its remedy, mends nothing, and still writes its bundle', () => {
  const dataDir = scratchDir();
  const [settings, bundle] = [writeFile(join(dataDir, 'settings.json'), '{"for'), join(scratchDir(), 'help.zip')];
  expect(doctor(['--data-dir', dataDir, '--bundle', bundle], { PATH: dataDir })).toMatchObject({
    status: 1,
    ffmpeg: { state: 'fault', found: 'ffmpeg is not installed', remedy: expect.stringContaining('install ffmpeg') },
    settings: { state: 'fault', found: expect.stringContaining('damaged') },
    disk: { found: expect.stringContaining('GB free') },
  });
  expect([readdirSync(dataDir), readFileSync(settings, 'utf8')]).toEqual([['settings.json'], '{"for']);
  expect(textsIn(readFileSync(bundle))['report.json']).toContain('ffmpeg is not installed');
});

test.skipIf(process.platform !== 'linux')('`doctor` opens the chosen camera', () => {
  const dataDir = scratchDir();
  const camera = { id: join(dataDir, 'video0'), name: 'Cab camera' };
  writeFile(join(dataDir, 'settings.json'), JSON.stringify({ ...DEFAULT_SETTINGS, camera }));
  expect(doctor(['--data-dir', dataDir])).toMatchObject({
    status: 1,
    camera: {
      state: 'fault',
      found: expect.stringContaining('not plugged in'),
      remedy: expect.stringContaining('plug'),
    },
  });

  // The real ffmpeg, with a test card in the device's place.
  const script = `#!/bin/bash
    if [[ " $* " = *" v4l2 "* ]]; then
      while [ "$1" != -i ]; do shift; done
      set -- -nostats -loglevel level+info -re -f lavfi -i testsrc=640x360:25 "\${@:3}"
    fi
    exec '${findProgram('ffmpeg')}' "$@"`;
  chmodSync(writeFile(join(dataDir, 'bin', 'ffmpeg'), script), 0o755);
  writeFile(camera.id, '');
  expect(doctor(['--data-dir', dataDir], { PATH: `${join(dataDir, 'bin')}:${process.env.PATH}` })).toMatchObject({
    status: 0,
    camera: { found: expect.stringMatching(/^Cab camera: 640×360, \d+ frames a second$/) },
  });
});

test('`doctor` listens to the receiver, and keeps its position out of the bundle', () => {
  const [dataDir, bundle] = [scratchDir(), join(scratchDir(), 'help.zip')];
  const recording = { quotaGb: 20, receiver: { kind: 'file', path: join(dataDir, 'receiver.nmea') } };
  writeFile(join(dataDir, 'settings.json'), JSON.stringify({ ...DEFAULT_SETTINGS, recording }));
  expect(doctor(['--data-dir', dataDir])).toMatchObject({
    status: 1,
    receiver: { state: 'fault', remedy: expect.any(String) },
  });
  const sentences = ['00', '01'].map(
    (second) => `GPGGA,1200${second}.00,5130.0000,N,00715.0000,E,1,09,0.9,80.0,M,47.0,M,,`,
  );
  writeFile(recording.receiver.path, sentences.map((text) => `${appendChecksumFooter(`$${text}`)}\r\n`).join(''));
  expect(doctor(['--data-dir', dataDir, '--bundle', bundle])).toMatchObject({
    status: 0,
    receiver: { found: 'it has a position' },
  });
  expect(textsIn(readFileSync(bundle))['report.json']).not.toMatch(/5130\.0|latitude|"lat/i);
});

test("Setup's check-up follows the camera, and its bundle has the fault but no token, picture or person", async () => {
  const { page, tap, shows, camera, running } = await withCamera();
  await running.cab.obey({ name: 'useOperator', operator: 'Day shift' });
  await tap('Setup');
  await tap('Check-up');
  await Promise.all([shows(/Mock camera: 512×288/), shows(/GB free/), shows(/wasm [\d.]+ ms/)]);
  camera.state = 'unplugged';
  await Promise.all([shows('Mock camera: It is not plugged in.'), shows('Check its plug and cable')]);
  const [download] = await Promise.all([page.waitForEvent('download'), tap('Save a support bundle')]);
  const texts = textsIn(readFileSync(await download.path()));
  expect(Object.keys(texts)).toEqual(['report.json', 'cutline.log']);
  expect(texts['cutline.log']).toMatch(/started: Cutline.*pictures are coming.*camera-lost: It is not plugged in/s);
  for (const secret of [new URL(running.url).searchParams.get('token'), 'Day shift', 'Field 1'])
    expect(Object.values(texts).join()).not.toContain(secret);
});

test('the log keeps five files of about a megabyte, the newest lines, and one line an entry', async () => {
  const dataDir = scratchDir();
  const log = new SupportLog(dataDir);
  for (let count = 1; count <= 3500; count++) await log.note(`${count}\n${'x'.repeat(5000)}`);
  await log.close();
  expect(readdirSync(join(dataDir, 'logs'))).toHaveLength(5);
  expect(Math.max(...logPaths(dataDir).map((path) => statSync(path).size))).toBeLessThan(1.1e6);
  expect(readFileSync(logPaths(dataDir)[0], 'utf8')).toMatch(/Z 3500 x+\n$/);
});
