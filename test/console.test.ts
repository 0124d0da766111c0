// The application without a screen: its server, settings and log.
import { once } from 'node:events';
import { mkdirSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { decode, encode } from '@msgpack/msgpack';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { CabConsole, type ConsoleOptions } from '../src/app/cab-console.ts';
import { startConsole, type RunningConsole } from '../src/app/server.ts';
import type { FrameMessage } from '../src/contract/messages.ts';
import { TYPICAL_GEOMETRY } from '../src/contract/settings.ts';
import { SHIPPED_EDGE_MODEL } from '../src/engine/paths.ts';
import { databasePath, openDatabase } from '../src/runs/database.ts';
import { listRuns } from '../src/runs/run-list.ts';
import { cutline, serve } from './support/cli.ts';
import { demoView, scratchDir, writeDemoVideo, writeFile, writePng } from './support/files.ts';
import { mockCamera } from './support/mock-camera.ts';
import { query } from './support/runs.ts';

async function started(options: Partial<ConsoleOptions> = {}) {
  const dataDir = options.dataDir ?? scratchDir();
  const cab = await CabConsole.start({ dataDir, ...options });
  const frames: FrameMessage[] = [];
  cab.on('frame', (frame) => frames.push(frame));
  onTestFinished(() => cab.close());
  return { cab, dataDir, frames };
}

describe('the server', () => {
  let running: RunningConsole;
  beforeAll(async () => {
    running = await startConsole({ dataDir: scratchDir(), source: mockCamera().source });
  });
  afterAll(() => running.close());

  const statusOf = async (url: string, headers = {}) =>
    (await once(get(url, { headers }), 'response'))[0].resume().statusCode;
  async function connected() {
    const socket = new WebSocket(running.url.replace('http', 'ws'));
    const messages: { type: string; id?: number }[] = [];
    socket.on('message', (data: Buffer) => messages.push(decode(data) as { type: string }));
    await once(socket, 'open');
    return { socket, ofType: (type: string) => messages.filter((message) => message.type === type) };
  }

  test('serves its own files on 127.0.0.1, with the token', async () => {
    const { origin, search } = new URL(running.url);
    expect(origin).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
    expect(
      await Promise.all(['/', '/console.js', '/package.json'].map((path) => statusOf(origin + path + search))),
    ).toEqual([200, 200, 404]);
  });

  test.each([
    ['no token', (url: string) => url.replace(/\?.*/, ''), {}],
    ['a wrong token', (url: string) => `${url.slice(0, -2)}é`, {}],
    ['a foreign Host', (url: string) => url, { Host: 'field.example' }],
    ['a foreign Origin', (url: string) => url, { Origin: 'http://field.example' }],
    ['the Origin of another port', (url: string) => url, { Origin: 'http://127.0.0.1:1' }],
  ])('refuses a request or socket with %s', async (_name, change, headers) => {
    expect(await statusOf(change(running.url), headers)).toBe(403);
    await expect(once(new WebSocket(change(running.url).replace('http', 'ws'), { headers }), 'open')).rejects.toThrow(
      '403',
    );
  });

  test('answers a bad message with its fault, and closes on an oversized one', async () => {
    const { socket, ofType } = await connected();
    socket.send('not MessagePack');
    socket.send(
      encode({
        type: 'command',
        id: 4,
        command: { name: 'saveMachine', machineName: 'A', geometry: { ...TYPICAL_GEOMETRY, cameraHeightM: 35 } },
      }),
    );
    await expect
      .poll(() => ofType('reply'))
      .toEqual([
        { type: 'reply', fault: expect.any(String) },
        { type: 'reply', id: 4, fault: 'geometry.cameraHeightM: must be between 0.1 and 6' },
      ]);
    socket.send(new Uint8Array(100_000));
    expect((await once(socket, 'close'))[0]).toBe(1009);
  });

  test('sends a slow screen the newest frame, never a queue', async () => {
    const { socket, ofType } = await connected();
    await expect.poll(() => ofType('frame')).toHaveLength(1);
    let latest: FrameMessage | undefined;
    for (let count = 0; count < 5; count++) [latest] = await once(running.cab, 'frame');
    expect(ofType('frame')).toHaveLength(1);
    socket.send(encode({ type: 'drawn' }));
    await expect.poll(() => ofType('frame')).toHaveLength(2);
    expect(ofType('frame')[1]).toMatchObject({
      frame: { id: expect.toSatisfy((id: number) => id >= (latest?.id ?? Infinity)) },
    });
  });
});

describe('the source', () => {
  test('is the demonstration until a camera has been chosen, and never after', async () => {
    const first = await started();
    expect(first.cab.status.source.kind).toBe('demo');
    await first.cab.obey({ name: 'useCamera', camera: { id: join(first.dataDir, 'absent'), name: 'Cab camera' } });
    await first.cab.obey({ name: 'useDemo' });
    await first.cab.close();
    const { cab, frames } = await started({ dataDir: first.dataDir });
    await expect.poll(() => cab.status.outage?.kind).toBe('camera-lost');
    expect([cab.status.source.name, frames]).toEqual(['Cab camera', []]);
  });

  test.each(['stalled', 'unplugged'] as const)(
    'a camera that is %s is lost, and comes back by itself',
    async (state) => {
      const camera = mockCamera();
      const { cab, frames, dataDir } = await started({ source: camera.source });
      await expect.poll(() => frames.length).toBeGreaterThan(0);
      camera.state = state;
      await expect.poll(() => cab.status.outage?.kind).toBe('camera-lost');
      if (state === 'stalled') await expect.poll(() => camera.opened).toBe(2);
      camera.state = 'working';
      await expect.poll(() => cab.status.outage).toBeUndefined();
      expect(camera.opened).toBe(2);
      await expect.poll(() => query(dataDir, "SELECT 1 FROM events WHERE kind = 'outage'").length).toBeGreaterThan(0);
    },
  );

  test('a folder of pictures is played, line or no line', async () => {
    const folder = scratchDir();
    const view = demoView();
    writePng(join(folder, '1.png'), view);
    writePng(join(folder, '2.png'), { ...view, rgb: view.rgb.map(() => 0) });
    const { cab, dataDir } = await started({ source: folder });
    await expect.poll(() => cab.status.outage?.kind).toBe('video-ended');
    await cab.close();
    expect(query(dataDir, 'SELECT DISTINCT crop_side, reason FROM frames ORDER BY frame')).toEqual([
      ['right', null],
      [null, 'too-dark'],
    ]);
  });
});

describe('settings', () => {
  const machine = { name: 'saveMachine', machineName: 'Lexion', geometry: TYPICAL_GEOMETRY } as const;

  test("yesterday's set-up is there at launch, for its own camera only", async () => {
    const first = await started({ source: mockCamera().source });
    await first.cab.obey(machine);
    await first.cab.close();
    expect((await started({ dataDir: first.dataDir, source: mockCamera().source })).cab.status.machineIsSetUp).toBe(
      true,
    );
    expect(
      (await started({ dataDir: first.dataDir, source: { ...mockCamera().source, key: 'camera:other' } })).cab.status
        .machineIsSetUp,
    ).toBe(false);
  });

  test("a set-up made on another source does not displace the camera's", async () => {
    const dataDir = scratchDir();
    for (const [key, machineName] of [
      ['camera:mock', 'Lexion'],
      ['file:pass.avi', 'pass.avi'],
    ]) {
      const { cab } = await started({ dataDir, source: { ...mockCamera().source, key } });
      await cab.obey({ ...machine, machineName });
      await cab.close();
    }
    const { status } = (await started({ dataDir, source: mockCamera().source })).cab;
    expect([status.machineIsSetUp, status.settings.machines[0].name]).toEqual([true, 'Lexion']);
  });

  test('a set-up does not hold for pictures of another shape', async () => {
    const dataDir = scratchDir();
    const source = writePng(join(dataDir, 'view.png'), demoView());
    const first = await started({ dataDir, source });
    await once(first.cab, 'frame');
    await first.cab.obey(machine);
    await first.cab.close();
    writePng(source, demoView({ width: 480, height: 360 }));
    const { cab, frames } = await started({ dataDir, source });
    await expect.poll(() => cab.status.outage?.kind).toBe('video-ended');
    expect([cab.status.machineIsSetUp, frames.filter(({ advice }) => advice.hint?.measures)]).toEqual([false, []]);
  });

  test("the demonstration's machine and field are never stored", async () => {
    const { cab, dataDir } = await started();
    await cab.obey(machine);
    await cab.obey({ name: 'useOperator', operator: 'Day shift' });
    expect(JSON.parse(readFileSync(join(dataDir, 'settings.json'), 'utf8'))).toMatchObject({
      machines: [],
      fields: [{ name: 'Field 1' }],
      operators: ['Day shift'],
    });
  });

  test('a change that cannot work is refused, and changes nothing', async () => {
    const { cab } = await started({ source: mockCamera().source });
    await cab.obey(machine);
    const before = cab.status.settings;
    await expect(
      cab.obey({ name: 'useField', field: { name: 'Maize', crop: 'Other', cropHeightM: 3 } }),
    ).rejects.toThrow('above the top of the crop');
    await expect(cab.obey({ name: 'useField', field: { ...before.fields[0], model: 'gone.onnx' } })).rejects.toThrow(
      'gone.onnx: no such file',
    );
    expect(cab.status.settings).toEqual(before);
  });

  test('a field remembers its model, and a back end can be changed while guiding', async () => {
    const { cab, dataDir, frames } = await started({ source: mockCamera().source });
    writeFile(join(dataDir, 'models', 'north.onnx'), readFileSync(SHIPPED_EDGE_MODEL));
    await cab.obey({ name: 'useField', field: { name: 'North', crop: 'Oats', cropHeightM: 1.1, model: 'north.onnx' } });
    await cab.obey({ name: 'useBackend', backend: 'wasm' });
    await expect.poll(() => frames.at(-1)?.backend).toBe('wasm');
    await cab.close();
    rmSync(join(dataDir, 'models'), { recursive: true });
    const { status } = (await started({ dataDir, source: mockCamera().source })).cab;
    expect(status).toMatchObject({
      backendChoice: 'wasm',
      warnings: [expect.stringMatching(/^Using the shipped model.*north.onnx/)],
    });
  });

  test('a damaged file is kept, and does not bring the demonstration back', async () => {
    const dataDir = scratchDir();
    writeFile(join(dataDir, 'settings.json'), '{"format":1,"cam');
    const { cab } = await started({ dataDir });
    expect(cab.status).toMatchObject({ source: { kind: 'camera' }, warnings: [expect.stringContaining('damaged')] });
    expect(
      readdirSync(dataDir)
        .filter((name) => name.includes('damaged'))
        .map((name) => readFileSync(join(dataDir, name), 'utf8')),
    ).toEqual(['{"format":1,"cam']);
  });
});

describe('the log', () => {
  test('`serve` logs every frame of a video, and `runs list` shows the run', async () => {
    const dataDir = scratchDir();
    const server = await serve(['--source', writeDemoVideo(join(dataDir, 'pass.avi'), 20, 10), '--data-dir', dataDir]);
    await expect.poll(() => listRuns(dataDir).map((run) => run.frames + run.droppedFrames)).toEqual([20]);
    expect(await server.stop()).toBe(0);
    const [[run]] = cutline(['runs', 'list', '--json', '--data-dir', dataDir]).json();
    expect(run).toMatchObject({ id: expect.stringMatching(/^[\da-f-]{36}$/), source: 'pass.avi', simulated: false });
    expect(query(dataDir, "SELECT count(*) FROM frames WHERE crop_side = 'right'")).toEqual([[run.frames]]);
  });

  test('survives a kill, which leaves no process behind', async () => {
    const dataDir = scratchDir();
    const server = await serve(['--source', 'demo', '--data-dir', dataDir]);
    await expect.poll(() => listRuns(dataDir).at(0)?.frames).toBeGreaterThan(5);
    const children =
      process.platform === 'linux'
        ? readFileSync(`/proc/${server.child.pid}/task/${server.child.pid}/children`, 'utf8').trim().split(' ')
        : [];
    await server.stop('SIGKILL');
    expect(query(dataDir, 'PRAGMA integrity_check')).toEqual([['ok']]);
    expect(query(dataDir, 'SELECT count(*), 1 FROM frames')).toEqual(
      query(dataDir, 'SELECT frames, simulated FROM runs'),
    );
    const isRunning = (pid: string) =>
      readdirSync('/proc').includes(pid) && !/\) Z/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
    await expect.poll(() => children.filter(isRunning)).toEqual([]);
  });

  test('names stay text, flags are kept, and a new operator starts a new run', async () => {
    const { cab, dataDir } = await started({ source: mockCamera().source });
    const operator = `'); DROP TABLE runs; --`;
    await once(cab, 'frame');
    await cab.obey({ name: 'useOperator', operator });
    await once(cab, 'frame');
    await cab.obey({ name: 'flag' });
    expect(listRuns(dataDir)).toMatchObject([
      { operator: null, flags: 0 },
      { operator, flags: 1 },
    ]);
  });

  test('a log that cannot be written says so, never stops guidance, and catches up', async () => {
    const dataDir = scratchDir();
    mkdirSync(databasePath(dataDir));
    const { cab, frames } = await started({ dataDir, source: mockCamera().source });
    await expect.poll(() => frames.length).toBeGreaterThan(3);
    expect(cab.status.warnings).toEqual([expect.stringMatching(/^Not recording/)]);
    rmSync(databasePath(dataDir), { recursive: true });
    await expect.poll(() => cab.status.warnings).toEqual([]);
    await cab.close();
    expect(listRuns(dataDir)[0].frames).toBeGreaterThanOrEqual(frames.length);
  });

  test('commits are durable, and a database from a newer release is refused', () => {
    const dataDir = scratchDir();
    const database = openDatabase(dataDir);
    expect(
      ['journal_mode', 'synchronous', 'user_version'].map((name) => database.pragma(name, { simple: true })),
    ).toEqual(['wal', 2, 3]);
    database.pragma('user_version = 99');
    database.close();
    expect(() => listRuns(dataDir)).toThrow('written by a newer Cutline');
  });
});
