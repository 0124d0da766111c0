// Faults of the live path. In none may a stale hint stay, stored data be lost or a process be left behind.
import { once } from 'node:events';
import { chmodSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { decode } from 'fast-png';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { CabConsole, type ConsoleOptions } from '../src/app/cab-console.ts';
import type { FrameMessage } from '../src/contract/messages.ts';
import { DEFAULT_SETTINGS, TYPICAL_GEOMETRY } from '../src/contract/settings.ts';
import { readModel, withCard } from '../src/engine/model-file.ts';
import { SHIPPED_EDGE_MODEL } from '../src/engine/paths.ts';
import { findProgram } from '../src/launcher/system.mjs';
import { LAUNCHER, serve } from './support/cli.ts';
import { ffmpeg, scratchDir, writeFile } from './support/files.ts';
import { mockCamera } from './support/mock-camera.ts';
import { descendantsOf, isRunning } from './support/processes.ts';
import { opened, withCamera } from './support/screen.ts';

const onLinux = process.platform === 'linux';
const MACHINE = { name: 'saveMachine', machineName: 'Lexion', geometry: TYPICAL_GEOMETRY } as const;

async function started(options: Partial<ConsoleOptions> = {}) {
  const camera = mockCamera();
  const cab = await CabConsole.start({ dataDir: scratchDir(), source: camera.source, ...options });
  onTestFinished(() => cab.close());
  const frames: FrameMessage[] = [];
  const outages = new Set<string | undefined>();
  cab.on('frame', (frame) => frames.push(frame)).on('status', () => outages.add(cab.status.outage?.detail));
  const guides = async () => {
    frames.length = 0;
    await expect.poll(() => frames.some(({ advice }) => advice.hint)).toBe(true);
  };
  return { cab, camera, frames, outages, guides };
}

describe('a camera', () => {
  test('that is frozen on one picture is lost until the picture moves, however often it is reopened', async () => {
    const { cab, camera, frames, outages, guides } = await started();
    await guides();
    camera.state = 'frozen';
    await expect.poll(() => outages).toContain('It is frozen on one picture.');
    frames.length = 0;
    const { opened: before } = camera;
    await expect.poll(() => camera.opened).toBeGreaterThan(before + 1);
    expect([frames, cab.status.outage?.kind]).toEqual([[], 'camera-lost']);
    camera.state = 'working';
    await guides();
  });

  test('that changes to another shape gives no centimetres from its old set-up, and does again once it is back', async () => {
    const { cab, camera, outages, guides } = await started();
    await guides();
    await cab.obey(MACHINE);
    const measuredWidths = new Set<number>();
    cab.on('result', ({ frame, advice }) => advice.hint?.measures && measuredWidths.add(frame.sourceSize.width));
    await expect.poll(() => measuredWidths.size).toBe(1);
    const { size } = camera;
    camera.size = { width: 400, height: 300 };
    await expect.poll(() => cab.status.machineIsSetUp).toBe(false);
    const [{ jpeg }] = await once(cab, 'frame');
    expect(decode(ffmpeg(['-i', '-', '-c:v', 'png', '-f', 'image2pipe', '-'], jpeg))).toMatchObject(camera.size);
    expect([outages.has('Its picture changed size.'), [...measuredWidths]]).toEqual([true, [size.width]]);
    camera.size = size;
    await expect.poll(() => cab.status.machineIsSetUp).toBe(true);
  });
});

test.skipIf(!onLinux).each([
  ['ffmpeg', 'SIGKILL', /^ffmpeg.*showinfo/],
  ['the helper', 'SIGKILL', /engine.helper/],
  ['the helper', 'SIGSTOP', /engine.helper/],
] as const)('%s is replaced after %s, and nothing outlives the console', async (_name, signal, command) => {
  const { cab, outages, guides } = await started({ backend: 'wasm' });
  await guides();
  outages.clear();
  const [victim] = descendantsOf(process.pid, command);
  process.kill(victim, signal);
  await expect.poll(() => isRunning(victim)).toBe(false);
  if (signal === 'SIGSTOP') expect([...outages].filter(Boolean)).not.toEqual([]);
  await guides();
  await cab.close();
  await expect.poll(() => descendantsOf(process.pid, /^ffmpeg|helper\.js/)).toEqual([]);
});

test('a back end that starts to give wrong numbers stops the hints until it is right again', async () => {
  const broken = join(scratchDir(), 'broken');
  // Loaded into each helper: while the file is there, every output of the runtime is negated.
  const sabotage = writeFile(
    `${broken}.mjs`,
    `import { existsSync } from 'node:fs';
    import { InferenceSession } from '${import.meta.resolve('onnxruntime-web')}';
    const { run } = InferenceSession.prototype;
    InferenceSession.prototype.run = async function (...args) {
      const outputs = await run.apply(this, args);
      if (existsSync(${JSON.stringify(broken)})) for (const { data } of Object.values(outputs)) data.set(data.map((value) => -value));
      return outputs;
    };`,
  );
  vi.stubEnv('NODE_OPTIONS', `--import ${JSON.stringify(sabotage)}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { cab, guides } = await started({ backend: 'wasm' });
  await guides();
  writeFile(broken, '');
  await expect
    .poll(() => cab.status.outage)
    .toEqual({ kind: 'cannot-see', detail: expect.stringContaining('known answer') });
  rmSync(broken);
  await guides();
});

test.each([
  ['cut short', async () => readFileSync(SHIPPED_EDGE_MODEL).subarray(0, 9000)],
  [
    'whole, but with wrong numbers',
    async () => {
      const model = await readModel(SHIPPED_EDGE_MODEL);
      return withCard(model, { ...model.card, knownAnswer: model.card.knownAnswer.map((score) => score + 1) }).bytes;
    },
  ],
])("a field's model that is %s is left as it is, and the shipped one guides", async (_name, damaged) => {
  const [dataDir, bytes] = [scratchDir(), await damaged()];
  const path = writeFile(join(dataDir, 'models', 'north.onnx'), bytes);
  const fields = [{ ...DEFAULT_SETTINGS.fields[0], model: 'north.onnx' }];
  writeFile(join(dataDir, 'settings.json'), JSON.stringify({ ...DEFAULT_SETTINGS, fields }));
  const { cab, guides } = await started({ dataDir });
  await guides();
  expect(cab.status.warnings).toEqual([expect.stringMatching(/^Using the shipped model\. .*north\.onnx/)]);
  expect(readFileSync(path).equals(bytes)).toBe(true);
});

test.skipIf(!onLinux)(
  'a read-only data folder stops no guidance, and its damaged settings are never lost',
  async () => {
    const dataDir = scratchDir();
    const path = writeFile(join(dataDir, 'settings.json'), '{"format":1,"cam');
    chmodSync(dataDir, 0o555);
    onTestFinished(() => chmodSync(dataDir, 0o755));
    // Root may write anywhere, unless it gives that power up.
    const asUser = process.getuid?.() === 0 ? ['setpriv', '--bounding-set=-dac_override'] : [];
    const server = await serve(['--source', 'demo', '--data-dir', dataDir], {}, [
      ...asUser,
      process.execPath,
      LAUNCHER,
    ]);
    onTestFinished(async () => {
      await server.stop();
    });
    const { page, state, shows, tap } = await opened(server.url);
    await page.getByText('does not detect people').waitFor({ state: 'detached' });
    await Promise.all([shows('Settings cannot be saved (permission denied)'), shows(/Not recording/)]);
    await expect.poll(state).toBe('guiding');
    expect(readdirSync(dataDir)).toEqual(['settings.json']);

    chmodSync(dataDir, 0o755);
    await tap('Night');
    await page.getByText('Settings cannot be saved').waitFor({ state: 'detached' });
    expect(JSON.parse(readFileSync(path, 'utf8')).preferences).toMatchObject({ noticeRead: true, theme: 'night' });
    const kept = readdirSync(dataDir).filter((name) => name.startsWith('settings.json.damaged'));
    expect(kept.map((name) => readFileSync(join(dataDir, name), 'utf8'))).toEqual(['{"format":1,"cam']);
  },
);

describe('the wall clock', () => {
  const moveClock = (byMs: number) => {
    const now = Date.now;
    Date.now = () => now() + byMs;
    onTestFinished(() => void (Date.now = now));
  };

  test('leaping on, as after a sleep, withdraws the hint, and the next is made from new frames alone', async () => {
    const { cab, frames, guides } = await started();
    await guides();
    const before = frames[frames.length - 1];
    moveClock(3_600_000);
    const [[after]] = await Promise.all([once(cab, 'frame'), once(cab, 'status')]);
    expect(after.capturedAtMs - before.capturedAtMs).toBeGreaterThan(500);
    expect(after.advice.hint).toBeUndefined();
    await guides();
  });

  test('set back interrupts nothing', async () => {
    const { outages, guides } = await started();
    await guides();
    moveClock(-3_600_000);
    await guides();
    expect([...outages].join()).not.toContain('clock');
  });

  test('of the page need not agree with that of the main process', async () => {
    const { page, state, camera } = await withCamera();
    for (const byMs of [86_400_000, -172_800_000]) {
      await page.evaluate((shiftMs) => {
        const now = Date.now;
        Date.now = () => now() + shiftMs;
      }, byMs);
      const shown = await page.locator('.picture').getAttribute('data-frame');
      await page.locator(`.picture:not([data-frame="${shown}"])`).waitFor();
      await expect.poll(state).toBe('guiding');
    }
    camera.state = 'stalled';
    await page.locator('.picture').waitFor({ state: 'detached' });
  });
});

describe('the page', () => {
  test('reloaded, guides again, and leaves nothing of the old one', async () => {
    const { page, state, running } = await withCamera();
    await expect.poll(state).toBe('guiding');
    const listeners = running.cab.listenerCount('frame');
    await page.reload();
    await expect.poll(state).toBe('guiding');
    await expect.poll(() => running.cab.listenerCount('frame')).toBe(listeners);
  });

  test('too slow to keep up never draws the frame that waited for it', async () => {
    const { page, state } = await withCamera();
    await expect.poll(state).toBe('guiding');
    const ageMs = await page.evaluate(async () => {
      const capturedAtMs = () => Number(document.querySelector<HTMLElement>('.picture')?.dataset.capturedAt ?? 0);
      const nextFrame = (last = capturedAtMs()) =>
        new Promise<number>((drawn) =>
          new MutationObserver(() => capturedAtMs() > last && drawn(capturedAtMs())).observe(document.body, {
            subtree: true,
            childList: true,
            attributes: true,
          }),
        );
      const lastMs = await nextFrame();
      // The page has asked for another, which arrives while it is busy.
      await new Promise((asked) => setTimeout(asked));
      for (const endMs = performance.now() + 1500; performance.now() < endMs;);
      return (await nextFrame()) - lastMs;
    });
    expect(ageMs).toBeGreaterThan(1000);
  });

  test('hung with a hint showing is covered by the browser itself', async () => {
    const { page, state } = await withCamera();
    await expect.poll(state).toBe('guiding');
    const browser = await page.context().newCDPSession(page);
    let corner = '';
    browser.on('Page.screencastFrame', ({ data, sessionId }) => {
      const [red, green] = decode(Buffer.from(data, 'base64')).data;
      // The cast drops frames, and may show only the start of the fade.
      corner = red - green > 20 ? 'red' : 'plain';
      browser.send('Page.screencastFrameAck', { sessionId }).catch(() => undefined);
    });
    await browser.send('Page.startScreencast', { format: 'png', maxWidth: 64 });
    await expect.poll(() => corner).toBe('plain');
    const hang =
      'const timer = setInterval(() => { if (document.querySelector(".picture")) { clearInterval(timer); for (;;); } })';
    await page.evaluate(hang);
    await expect.poll(() => corner).toBe('red');
    await browser.send('Runtime.terminateExecution');
    await expect.poll(() => corner).toBe('plain');
  });
});

test.skipIf(!findProgram('stills')?.endsWith('fswebcam'))(
  "Teach's still borrows the camera, and guidance resumes",
  async () => {
    const { page, tap, state, running, camera } = await withCamera();
    await expect.poll(state).toBe('guiding');
    // fswebcam's test card stands in for the device.
    Object.assign(camera.source, { key: 'camera:TEST' });
    const { opened: before } = camera;
    for (const button of ['Teach', 'Mark frames', 'Take a still']) await tap(button);
    await page.getByRole('button', { name: 'Frame 1' }).waitFor();
    expect(running.teacher.state.frames).toMatchObject([{ origin: 'camera', width: 1280, height: 720 }]);
    await page.reload();
    await expect.poll(state).toBe('guiding');
    expect(camera.opened).toBeGreaterThan(before);
  },
);
