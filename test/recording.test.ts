// Recording and its faults.
import { execFileSync } from 'node:child_process';
import { appendFileSync, readFileSync, readdirSync, rmSync, statSync } from 'node:fs';
import * as promises from 'node:fs/promises';
import { join } from 'node:path';
import { decode } from '@msgpack/msgpack';
import * as fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { splitPictures } from '../src/capture/film.ts';
import { nowMs } from '../src/contract/messages.ts';
import { databasePath, openDatabase, withArchive } from '../src/runs/database.ts';
import { listRuns } from '../src/runs/run-list.ts';
import { packFrames, recordingFolder, segmentPaths, unpackFrames } from '../src/runs/segment-files.ts';
import { keepQuota, usedBytes } from '../src/runs/storage.ts';
import { cutline, serve } from './support/cli.ts';
import { ffmpeg, scratchDir, writeFile } from './support/files.ts';
import { childrenOf, commandOf, mismatched, recording, replayed } from './support/recorder.ts';
import { query, recordRun, resultOf } from './support/runs.ts';

vi.mock('node:fs/promises', { spy: true });
const isLinux = process.platform === 'linux';

describe('video', () => {
  test('keeps each overlay with its picture, after dropped frames and across segments', async () => {
    const dataDir = scratchDir();
    const drive = (timeS: number, frame: number) => (frame % 7 === 3 || (timeS > 8 && timeS < 13) ? null : {});
    const runId = await recordRun(dataDir, { seconds: 30, drive, isFilmed: () => true, facts: { target: 'lane' } });
    const numbers = await replayed(dataDir, runId);
    expect(query(dataDir, 'SELECT count(*) FROM segments')).toEqual([[3]]);
    expect(numbers.length).toBeGreaterThan(200);
    expect(mismatched(numbers)).toEqual([]);
    const masks = readdirSync(recordingFolder(dataDir, runId)).filter((name) => name.endsWith('.masks'));
    const stored = masks.flatMap((name) => unpackFrames(readFileSync(join(recordingFolder(dataDir, runId), name))));
    expect(listRuns(dataDir)).toMatchObject([{ frames: stored.length, target: 'lane', status: 'ended' }]);
  });

  test('a JPEG that cannot be decoded does not shift the pictures after it', async () => {
    const dataDir = scratchDir();
    const torn = (jpeg: Uint8Array) => Buffer.concat([jpeg.subarray(0, 20), Buffer.of(0xff, 0xd9)]);
    const runId = await recordRun(dataDir, {
      seconds: 4,
      framesPerS: 10,
      isFilmed: () => true,
      onFrame: (result) => (result.id === 13 ? { ...result, jpeg: torn(result.jpeg) } : result),
    });
    const numbers = await replayed(dataDir, runId);
    expect(numbers.length).toBeGreaterThan(30);
    expect(mismatched(numbers).map(([, id]) => id)).toEqual([13]);
  });

  test('masks are read up to any cut or damage, and never throw', async () => {
    const { sighting, advice } = resultOf(1, 0);
    const frame = { id: 1, timeMs: 5, mask: sighting.mask, confidence: 0.5, advice: { state: advice.state } };
    const batch = Buffer.from(await packFrames([frame, frame]));
    await fc.assert(
      fc.property(fc.nat(batch.length - 1), fc.uint8Array(), (kept, noise) => {
        const frames = unpackFrames(Buffer.concat([batch, batch.subarray(0, kept), noise]));
        expect(frames.slice(0, 2).map(({ mask }) => [...mask.values])).toEqual(
          [0, 1].map(() => [...frame.mask.values]),
        );
        expect([2, 4]).toContain(frames.length);
        expect(Buffer.concat(splitPictures(Buffer.from(noise))).length).toBeLessThanOrEqual(noise.length);
      }),
    );
  });

  test('the quota takes simulated video, then the oldest unflagged, then flagged, and never results', async () => {
    const dataDir = scratchDir();
    const plan = { framesPerS: 2, isFilmed: () => true };
    const runId = await recordRun(dataDir, { ...plan, seconds: 70, flagsAtS: [26] });
    await recordRun(dataDir, { ...plan, seconds: 5, facts: { simulated: true } });
    const left = () => query(dataDir, 'SELECT run, start_ms / 1000 FROM segments').map((row) => row.join(':'));
    const order = await withArchive(dataDir, async (archive) => {
      const dropped: string[] = [];
      for (let before = left(); before.length > 0; before = left()) {
        expect(await keepQuota(archive, usedBytes(archive.database) - 1)).toBe(true);
        dropped.push(before.filter((name) => !left().includes(name)).join());
      }
      return dropped;
    });
    expect(order).toEqual(['2:0', '1:0', '1:50', '1:60', '1:10', '1:20', '1:30', '1:40']);
    expect(readdirSync(recordingFolder(dataDir, runId))).toEqual([]);
    expect(query(dataDir, 'SELECT (SELECT count(*) FROM frames), bytes FROM storage')).toEqual([[150, 0]]);
    expect(listRuns(dataDir)[0]).toMatchObject({ videoDropped: true, flags: 1 });
  });

  test('the recorder keeps the quota, and says so', async () => {
    const dataDir = scratchDir();
    await recordRun(dataDir, { seconds: 2, isFilmed: () => true });
    const { recorder } = recording(dataDir, { quotaGb: 1e-9 });
    await expect.poll(() => recorder.status.dropsVideo).toBe(true);
    await expect.poll(() => query(dataDir, 'SELECT DISTINCT run FROM segments')).toEqual([[2]]);
  });
});

describe('faults', () => {
  test.runIf(isLinux)(
    'a disk that refuses writes, then a kill: the run is mended, and no process is left',
    async () => {
      const dataDir = scratchDir();
      // A limit on the size of files stands in for the disk. It comes with a signal, which a full disk does not.
      vi.stubEnv('NODE_OPTIONS', "--import=data:text/javascript,process.on('SIGXFSZ',()=>{})");
      const server = await serve(['--source', 'demo', '--data-dir', dataDir]);
      vi.unstubAllEnvs();
      onTestFinished(() => void server.stop('SIGKILL'));
      const ask = (body: object) =>
        fetch(server.url.replace('/?', '/review?'), { method: 'POST', body: JSON.stringify(body) });
      expect((await ask({ name: 'fleet', filter: { simulated: true }, maxRows: 1 })).status).toBe(200);
      await expect.poll(() => query(dataDir, 'SELECT bytes FROM storage')[0][0]).toBeGreaterThan(50_000);

      const limitFiles = (bytes: string) => execFileSync('prlimit', [`--pid=${server.child.pid}`, `--fsize=${bytes}:`]);
      limitFiles('1');
      const encoders = async () =>
        (await Promise.all(childrenOf(server.child.pid).map(commandOf))).filter((words) => words.includes('libx264'));
      await expect.poll(encoders).toEqual([]);
      const screen = new WebSocket(server.url.replace('http', 'ws')).on('error', () => undefined);
      const heard: string[] = [];
      screen.on('message', (data: Buffer) => heard.push(JSON.stringify(decode(data), ['type', 'status', 'warnings'])));
      await expect.poll(() => heard.join()).toMatch(/Not recording: .*"type":"frame"/);
      const [{ id, durationMs }] = listRuns(dataDir);
      limitFiles('unlimited');
      await expect
        .poll(() => query(dataDir, `SELECT 1 FROM segments WHERE start_ms > ${durationMs} AND bytes > 50000`))
        .not.toEqual([]);
      // The results of the time between waited in memory.
      const between = `SELECT 1 FROM frames WHERE time_ms > ${durationMs} AND NOT EXISTS (SELECT 1 FROM segments WHERE time_ms BETWEEN start_ms AND end_ms)`;
      expect(query(dataDir, between).length).toBeGreaterThan(0);

      const children = childrenOf(server.child.pid);
      await server.stop('SIGKILL');
      await expect.poll(async () => (await Promise.all(children.map(commandOf))).join('')).toBe('');
      const folder = recordingFolder(dataDir, id);
      const last = segmentPaths(folder, Number(query(dataDir, 'SELECT max(first_frame) FROM segments')[0][0]));
      // A power cut, unlike a kill, can leave the end of a file unwritten.
      for (const path of Object.values(last)) appendFileSync(path, Buffer.alloc(3000));
      writeFile(segmentPaths(folder, 99_999).video, 'begun too late for the log');
      recording(dataDir);
      await expect.poll(() => listRuns(dataDir)[0].status).toBe('cut');
      expect(query(dataDir, 'PRAGMA integrity_check')).toEqual([['ok']]);
      const onDisk = readdirSync(folder).reduce((total, name) => total + statSync(join(folder, name)).size, 0);
      expect(query(dataDir, 'SELECT sum(bytes) FROM segments WHERE run = 1')).toEqual([[onDisk]]);
      expect(ffmpeg(['-xerror', '-i', last.video, '-s', '2x2', '-f', 'rawvideo', '-']).length).toBeGreaterThan(0);
    },
  );

  test('a nearly full disk stops the video, visibly, and not the results', async () => {
    const statfs = vi.mocked(promises.statfs).mockResolvedValue({ bavail: 1000, bsize: 4096 } as never);
    onTestFinished(() => void statfs.mockReset());
    const { recorder, warnings, goesOn, dataDir } = recording();
    await goesOn();
    expect([warnings(), recorder.status.state]).toEqual(['Not recording video: the disk is full', 'results']);
    expect(query(dataDir, 'SELECT * FROM segments')).toEqual([]);
    statfs.mockReset();
    await expect.poll(() => query(dataDir, 'SELECT 1 FROM segments WHERE bytes > 0')).toHaveLength(1);
    expect(warnings()).toBe('');
  });

  test('video that cannot be written is a warning, until it can', async () => {
    const dataDir = scratchDir();
    const obstacle = writeFile(join(dataDir, 'recordings'), '');
    const { warnings, goesOn } = recording(dataDir);
    await expect.poll(warnings).toMatch(/^Not recording video: part of the path/);
    await goesOn();
    rmSync(obstacle);
    await expect.poll(warnings).toBe('');
  });

  test.each([
    // SQLite opens a file with a higher "write version" read-only, even for root.
    ['read-only', (bytes: Buffer) => bytes.writeUInt8(3, 18), /^Not recording: .*readonly/],
    ['from a newer release', (bytes: Buffer) => bytes.writeUInt32BE(99, 60), /^Not recording: .*newer Cutline/],
  ])('a log that is %s is left as it is', async (_name, change, warning) => {
    const dataDir = scratchDir();
    await recordRun(dataDir, { seconds: 1 });
    const bytes = readFileSync(databasePath(dataDir));
    change(bytes);
    writeFile(databasePath(dataDir), bytes);
    const { recorder, warnings, close } = recording(dataDir);
    await expect.poll(warnings).toMatch(warning);
    expect(() => recorder.flag()).toThrow('Nothing is being recorded');
    await close();
    expect(readFileSync(databasePath(dataDir)).equals(bytes)).toBe(true);
  });

  test.each([
    ['header', 0],
    ['tables', 4096],
  ])('a log with damaged %s is set aside with its video, and a new one begun', async (_name, from) => {
    const dataDir = scratchDir();
    const oldId = await recordRun(dataDir, { seconds: 1, isFilmed: () => true });
    const bytes = readFileSync(databasePath(dataDir)).fill(0x55, from);
    writeFile(databasePath(dataDir), bytes);
    const { warnings, goesOn } = recording(dataDir);
    await expect.poll(warnings).toMatch(/^The log of runs was damaged/);
    await goesOn();
    const aside = join(dataDir, /damaged-runs-\w+/.exec(warnings())?.[0] ?? '');
    expect(readFileSync(databasePath(aside)).equals(bytes)).toBe(true);
    expect(readdirSync(recordingFolder(aside, oldId))).toHaveLength(2);
  });

  test('a second instance leaves the live run alone, commands work beside both, and it records once the first is gone', async () => {
    const first = recording();
    const { dataDir } = first;
    await first.goesOn();
    const second = recording(dataDir, { quotaGb: 1e-9 });
    expect(second.warnings()).toBe('Not recording: another Cutline is using this data folder');
    const [bundle, elsewhere] = [join(scratchDir(), 'runs.zip'), scratchDir()];
    await recordRun(elsewhere, { seconds: 2 });
    expect(cutline(['runs', 'export', bundle, '--data-dir', elsewhere]).status).toBe(0);
    await first.goesOn();
    expect(cutline(['runs', 'export', `${bundle}2`, '--data-dir', dataDir]).status).toBe(0);
    expect(cutline(['runs', 'import', bundle, `${bundle}2`, '--data-dir', dataDir]).stdout).toMatch(
      /1 added.*\n.*1 already here/,
    );
    expect(cutline(['runs', 'list', '--json', '--data-dir', dataDir]).json()[0]).toMatchObject([
      { status: 'live', videoDropped: false },
      { status: 'ended' },
    ]);
    await first.close();
    await expect.poll(second.warnings).toBe('');
    expect(listRuns(dataDir)).toMatchObject([{ status: 'ended', frames: first.given() }, {}, { status: 'live' }]);
  });

  test('a wall clock that jumps is noted and shifts nothing; a leap starts a new run', async () => {
    const { dataDir, goesOn, close, given } = recording();
    await goesOn();
    const now = vi.spyOn(Date, 'now');
    onTestFinished(() => now.mockRestore());
    now.mockImplementation(() => nowMs() - 120_000);
    await expect
      .poll(() => query(dataDir, "SELECT detail FROM events WHERE kind = 'clock'"))
      .toEqual([['{"jumpS":-120}']]);
    await goesOn();
    now.mockImplementation(() => nowMs() + 86_400_000);
    await expect.poll(() => listRuns(dataDir)).toHaveLength(2);
    await close();
    const steps = 'SELECT time_ms - lag(time_ms) OVER (PARTITION BY run ORDER BY frame) AS step FROM frames';
    expect(query(dataDir, `SELECT count(*), min(step) >= 0, max(step) < 60000 FROM (${steps})`)).toEqual([
      [given(), 1, 1],
    ]);
  });

  test.runIf(isLinux)('a killed encoder is replaced, and later overlays are still on their pictures', async () => {
    const { dataDir, goesOn, close, given, warnings } = recording();
    const filmed = () => query(dataDir, 'SELECT 1 FROM segments WHERE bytes > 3000').length;
    await goesOn();
    await expect.poll(filmed).toBe(1);
    for (const pid of childrenOf(process.pid))
      if ((await commandOf(pid)).includes('libx264')) process.kill(pid, 'SIGKILL');
    await expect.poll(filmed).toBe(2);
    await expect.poll(warnings).toBe('');
    await close();
    const [run] = listRuns(dataDir);
    const numbers = await replayed(dataDir, run.id);
    expect([run.frames, numbers.length > 10, mismatched(numbers), childrenOf(process.pid)]).toEqual([
      given(),
      true,
      [],
      [],
    ]);
  });

  test('no query of the recorder reads a table that grows with history', async () => {
    const dataDir = scratchDir();
    await recordRun(dataDir, { seconds: 1, isFilmed: () => true });
    const database = openDatabase(dataDir);
    onTestFinished(() => void database.close());
    const prepare = vi.spyOn(Object.getPrototypeOf(database), 'prepare');
    const { recorder, close, given } = recording(dataDir, { quotaGb: 1e-9 });
    await expect.poll(() => recorder.status.dropsVideo && given() > 1).toBe(true);
    recorder.flag();
    await close();
    const statements = prepare.mock.calls.map(([text]) => String(text));
    prepare.mockRestore();
    const steps = statements.flatMap((text) =>
      database.prepare<[], { detail: string }>(`EXPLAIN QUERY PLAN ${text.replaceAll(/\?|@\w+/g, '1')}`).all(),
    );
    expect(statements.length).toBeGreaterThan(10);
    // One row; the live runs alone; and the first few in the quota's order.
    expect(new Set(steps.map(({ detail }) => detail).filter((step) => /^SCAN [a-z]/.test(step)))).toEqual(
      new Set(['SCAN storage', 'SCAN runs USING INDEX live_runs', 'SCAN segments USING INDEX segments_to_drop']),
    );
  });
});
