// Review's figures, exports and bundles, without a screen.
import { existsSync, readdirSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough, type Writable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { decode, encode } from '@msgpack/msgpack';
import * as fc from 'fast-check';
import { strFromU8, strToU8, unzipSync, zipSync, type Unzipped } from 'fflate';
import { beforeAll, describe, expect, test } from 'vitest';
import { doJob } from '../src/app/review-jobs.ts';
import { MAX_BUNDLE_BYTES, type Answers, type Question, type VideoChoice } from '../src/contract/review.ts';
import { writeBundle } from '../src/runs/bundle-export.ts';
import { importBundle } from '../src/runs/bundle-import.ts';
import { writeClip } from '../src/runs/clip.ts';
import { withArchive, type Archive } from '../src/runs/database.ts';
import { writeFleetCsv, writeFramesCsv, writeGeoJson } from '../src/runs/exports.ts';
import { allRuns, listRuns, runById } from '../src/runs/run-list.ts';
import { cutline } from './support/cli.ts';
import { ffmpeg, scratchDir, writeFile } from './support/files.ts';
import { numberedJpeg, query, recordRun, writeReleasedLog, type Driven } from './support/runs.ts';

const ask = <Asked extends Question>(dataDir: string, question: Asked) =>
  withArchive(dataDir, (archive) => doJob(archive, { kind: 'question', question })) as Promise<Answers[Asked['name']]>;
const fleet = (dataDir: string, filter = {}) =>
  ask(dataDir, { name: 'fleet', filter: { simulated: false, ...filter }, maxRows: 50 });

async function written(dataDir: string, write: (archive: Archive, output: Writable) => Promise<void>) {
  const output = new PassThrough();
  return (await Promise.all([buffer(output), withArchive(dataDir, (archive) => write(archive, output))]))[0];
}
const exported = async (dataDir: string, runId: string, write: typeof writeFramesCsv) =>
  String(await written(dataDir, ({ database }, output) => write(database, runById(database, runId), output)));
const bundleOf = (dataDir: string, video: VideoChoice = 'all') =>
  written(dataDir, (archive, output) => writeBundle(archive, allRuns(archive.database), video, output));
const imported = (dataDir: string, bundle: Uint8Array) =>
  withArchive(dataDir, (archive) => importBundle(archive, (folder) => writeFile(join(folder, 'bundle.zip'), bundle)));

function contents(dataDir: string) {
  const folder = join(dataDir, 'recordings');
  const files = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }).toSorted() : [];
  const tables = ['runs', 'frames', 'seconds', 'events', 'moments', 'positions', 'notes', 'segments', 'storage'];
  return [files, ...tables.map((table) => query(dataDir, `SELECT * FROM ${table}`))];
}

/** Two passes of 40 and 23 s. Each is entered a metre off; the first has a strip of 5 s, and the second dust and a stop. */
function twoPasses(timeS: number): Driven {
  if (timeS >= 40 && timeS < 50) return { state: 'headland' };
  if (timeS >= 60 && timeS < 64) return { state: 'dust-or-glare' };
  if (timeS >= 70 && timeS < 73) return { state: 'stopped' };
  if (timeS < 3 || (timeS >= 50 && timeS < 53)) return { offsetM: 1 };
  return { offsetM: timeS >= 20 && timeS < 25 ? -0.4 : 0.1 };
}

describe('figures', () => {
  test('leave out turns, stops and unguided time, and find the strip', async () => {
    const dataDir = scratchDir();
    const runId = await recordRun(dataDir, { seconds: 80, drive: twoPasses, flagsAtS: [22], hasPositions: true });
    const view = await ask(dataDir, { name: 'run', runId });
    expect(view.figures).toEqual({
      guidedS: 63,
      meanOffsetM: expect.closeTo((52 * 0.1 + 5 * 0.4) / 57),
      p95OffsetM: 0.4,
      overlapM: expect.closeTo((52 * 0.25) / 57),
      missedStrips: 1,
      // The first second has no speed yet.
      areaM2: expect.closeTo(2 * (52 * 5.75 + 5 * 6 + 5 * 4.85), 0),
      faults: 1,
      flags: 1,
      unzeroed: false,
    });
    expect(view.passes).toMatchObject([
      { fromMs: 0, toMs: 40_000 },
      { fromMs: 50_000, toMs: 80_000 },
    ]);
    expect(view.worst).toEqual([
      { timeMs: 20_500, durationS: 5, offsetM: expect.closeTo(-0.4), missedM: expect.closeTo(0.25) },
    ]);
    expect(view.histogram.filter(({ seconds }) => seconds > 0).map(({ seconds }) => seconds)).toEqual([5, 52]);
    expect(view.track.at(-1)).toMatchObject({ eastM: 0, northM: expect.closeTo(158, 1) });
    expect((await fleet(dataDir)).total).toEqual(view.figures);
  });

  test('do not blame a driver for a camera that moved, and give rows no overlap', async () => {
    const dataDir = scratchDir();
    const drive = (timeS: number): Driven =>
      timeS >= 100 ? { state: 'camera-moved' } : { offsetM: timeS < 60 ? 0.05 : -0.9 };
    await recordRun(dataDir, { seconds: 110, framesPerS: 2, drive });
    await recordRun(dataDir, {
      seconds: 20,
      drive: () => ({ offsetM: -0.5 }),
      facts: { target: 'row', field: 'Rows' },
    });
    expect((await fleet(dataDir)).rows.map(({ figures }) => figures)).toMatchObject([
      { p95OffsetM: 0.05, missedStrips: 0, faults: 1 },
      { p95OffsetM: 0.5, missedStrips: null, overlapM: null },
    ]);
  });

  test('the fleet is grouped whatever the letter case, and simulated runs stay out of it', async () => {
    const dataDir = scratchDir();
    const plan = (offsetM: number) => ({ seconds: 13, framesPerS: 2, drive: () => ({ offsetM }) });
    await recordRun(dataDir, plan(0.1));
    await recordRun(dataDir, { ...plan(0.3), facts: { field: 'NORTH' } });
    await recordRun(dataDir, { ...plan(0.2), facts: { operator: undefined }, startedAt: new Date(2027, 7, 1, 23, 59) });
    await recordRun(dataDir, { ...plan(2), facts: { simulated: true } });
    const { rows, total, runCounts } = await fleet(dataDir);
    expect(rows.map(({ day, runs, figures }) => [day, runs.length, figures.p95OffsetM])).toEqual([
      ['2027-08-01', 1, 0.2],
      ['2027-07-31', 2, 0.3],
    ]);
    expect([total.guidedS, total.meanOffsetM, runCounts]).toEqual([39, expect.closeTo(0.2), { real: 3, simulated: 1 }]);
    expect((await fleet(dataDir, { operator: '' })).rowCount).toBe(1);
  });

  test('charts keep a peak of one frame at every zoom', async () => {
    const dataDir = scratchDir();
    const runId = await recordRun(dataDir, {
      seconds: 900,
      framesPerS: 10,
      drive: (_, frame) => ({ offsetM: frame === 4567 ? -0.77 : 0 }),
    });
    const spans = fc.record({
      fromMs: fc.integer({ min: 0, max: 456_700 }),
      toMs: fc.integer({ min: 456_700, max: 900_000 }),
    });
    await fc.assert(
      fc.asyncProperty(spans, async (span) => {
        const points = await ask(dataDir, { name: 'charts', runId, ...span });
        expect(Math.min(...points.map(({ offsetM }) => offsetM?.[0] ?? 0))).toBe(-0.77);
        expect(points.length).toBeLessThan(450);
      }),
      { numRuns: 30 },
    );
  });
});

describe('exports', () => {
  const dataDir = scratchDir();
  let runId: string;
  beforeAll(async () => {
    const facts = { operator: '=HYPERLINK("x")', field: 'Süd;=1+1' };
    runId = await recordRun(dataDir, {
      seconds: 30,
      drive: twoPasses,
      facts,
      flagsAtS: [22],
      hasPositions: true,
      isFilmed: (timeS) => timeS > 14,
    });
    await ask(dataDir, { name: 'addNote', runId, timeMs: 22_010, text: '@lodged, "badly"' });
  });

  test('CSV keeps names and notes as text, and numbers as numbers', async () => {
    const lines = (await exported(dataDir, runId, writeFramesCsv)).split('\r\n');
    expect([lines.length, lines[0].slice(0, 14)]).toEqual([902, '\uFEFFframe,time_s,']);
    expect(lines[661]).toMatch(/^660,22,guiding,0.875,,0.5,0.15,right,-8,-0.4,-0.57,-0.4,52.000\d+,-1,,1,/);
    expect(lines[661]).toMatch(/,"'@lodged, ""badly""",2027-.*,Combine 1,"'=HYPERLINK\(""x""\)","Süd;=1\+1",0$/);
    const table = await written(dataDir, ({ database }, output) =>
      writeFleetCsv(database, { simulated: false }, output),
    );
    expect(String(table)).toContain(`2027-07-31,Combine 1,"'=HYPERLINK(""x"")","Süd;=1+1",1,30,`);
  });

  test('GeoJSON gives longitude first, with flags and notes', async () => {
    const { features } = JSON.parse(await exported(dataDir, runId, writeGeoJson));
    expect(features[0].geometry.coordinates).toEqual([-1, 52]);
    expect(features[21].properties).toMatchObject({
      estimatedOffsetM: -0.4,
      estimatedMissedM: 0.25,
      field: 'Süd;=1+1',
    });
    expect(features.slice(30)).toMatchObject([
      { properties: { kind: 'flag' } },
      { properties: { text: '@lodged, "badly"' } },
    ]);
  });

  test('a clip runs in real time with the mask drawn in, and needs video', async () => {
    const clipAt = (timeMs: number) =>
      written(dataDir, (archive, output) => writeClip(archive, runById(archive.database, runId), timeMs, output));
    const path = writeFile(join(scratchDir(), 'clip.mp4'), await clipAt(22_000));
    const pixels = ffmpeg([
      '-i',
      path,
      '-vf',
      'crop=8:8:300:160,scale=1:1',
      '-pix_fmt',
      'rgb24',
      '-f',
      'rawvideo',
      '-',
    ]);
    expect(Math.abs(pixels.length / 3 - 160)).toBeLessThan(3);
    expect(pixels[2] - pixels[0]).toBeGreaterThan(50);
    await expect(clipAt(1000)).rejects.toThrow('no video');
  });
});

test("a release's log opens whole, exports, and travels in a bundle", async () => {
  const [dataDir, laptop] = [scratchDir(), scratchDir()];
  const runId = writeReleasedLog(dataDir);
  const before = query(dataDir, 'SELECT * FROM frames');
  await imported(laptop, await bundleOf(dataDir));
  for (const folder of [dataDir, laptop]) {
    expect((await fleet(folder)).total).toMatchObject({ guidedS: 20, p95OffsetM: 0.1, flags: 1 });
    const { frames } = await ask(folder, { name: 'stretch', runId, timeMs: 12_040.5 });
    const flagged = frames.find(({ id }) => id === 120);
    expect([flagged?.advice.hint?.lights, flagged?.edge?.line.x1, flagged?.jpeg]).toEqual([2, 0.2, numberedJpeg(120)]);
    expect((await exported(folder, runId, writeFramesCsv)).trim().split('\n')).toHaveLength(201);
    expect(query(folder, 'SELECT * FROM frames')).toEqual(before);
  }
});

describe('bundles', () => {
  const tablet = scratchDir();
  let runId: string;
  let bundle: Buffer;
  beforeAll(async () => {
    runId = await recordRun(tablet, {
      seconds: 40,
      framesPerS: 3,
      isFilmed: () => true,
      flagsAtS: [2],
      hasPositions: true,
    });
    await recordRun(tablet, { seconds: 2, facts: { machine: 'Combine 2' } });
    await ask(tablet, { name: 'addNote', runId, timeMs: 0, text: 'Wet' });
    await fleet(tablet);
    bundle = await bundleOf(tablet);
  });

  test('carry everything, by the command line, and twice adds nothing', () => {
    const [stick, laptop] = [scratchDir(), scratchDir()];
    expect(cutline(['runs', 'export', stick, '--data-dir', tablet]).stdout).toMatch(/cutline-runs-\d+\.zip: 2 runs/);
    const path = join(stick, readdirSync(stick)[0]);
    const { stdout, stderr, status } = cutline([
      'runs',
      'import',
      path,
      join(stick, 'gone.zip'),
      path,
      '--data-dir',
      laptop,
    ]);
    expect(stdout).toMatch(/2 added, 0 extended, 0 already here\n.*0 added, 0 extended, 2 already here/);
    expect([status, stderr]).toEqual([1, `cutline: ${join(stick, 'gone.zip')}: no such file or folder\n`]);
    expect(contents(laptop)).toEqual(contents(tablet));
    expect(cutline(['runs', 'export', path, runId.slice(0, 8), '--data-dir', tablet]).stderr).toContain('in the way');
  });

  test('a copy taken while recording, or with less video, is completed by a later one', async () => {
    const [dataDir, laptop] = [scratchDir(), scratchDir()];
    const id = await recordRun(dataDir, {
      seconds: 40,
      framesPerS: 3,
      isFilmed: () => true,
      flagsAtS: [1],
      async onFrame(result, _log, commit) {
        if (result.id !== 20) return result;
        commit();
        await imported(laptop, await bundleOf(dataDir));
        return result;
      },
    });
    expect(listRuns(laptop)).toMatchObject([{ status: 'partial', frames: 20 }]);
    await ask(laptop, { name: 'addNote', runId: id, timeMs: 0, text: 'Kept' });
    for (const [video, segments] of [
      ['flagged', 2],
      ['all', 4],
    ] as const) {
      expect(await imported(laptop, await bundleOf(dataDir, video))).toEqual({ added: 0, extended: 1, known: 0 });
      expect(query(laptop, 'SELECT count(*) FROM segments')).toEqual([[segments]]);
    }
    expect(listRuns(laptop)).toEqual(listRuns(dataDir));
    expect((await fleet(laptop)).total).toEqual((await fleet(dataDir)).total);
    expect(query(laptop, 'SELECT text FROM notes')).toEqual([['Kept']]);
  });

  const edited = (edit: (files: Unzipped) => unknown) => () => {
    const files = unzipSync(bundle);
    edit(files);
    return zipSync(files);
  };
  const withManifest = (edit: (text: string) => string) =>
    edited((files) => (files['bundle.json'] = strToU8(edit(strFromU8(files['bundle.json'])))));
  const lastPage = (files: Unzipped) => Object.keys(files).findLast((name) => name.includes('frames-')) ?? '';
  const understated = () => {
    const zip = Buffer.from(zipSync({ 'bundle.json': new Uint8Array(5_000_000) }));
    for (const at of [22, zip.lastIndexOf('PK\u0001\u0002') + 24]) zip.writeUInt32LE(100, at);
    return zip;
  };

  test.each([
    ['cut short', () => bundle.subarray(0, bundle.length - 200), 'cut short'],
    ['that is no zip', () => Buffer.from('runs'), 'is no bundle'],
    [
      'with a path that leads out',
      edited((files) => (files['../escaped.txt'] = new Uint8Array(1))),
      /no part of a bundle|[Uu]nsafe/,
    ],
    ['with an id that leads out', withManifest((text) => text.replace(/"id":"[^"]+"/, '"id":"../.."')), 'runs[0].id'],
    ['from a newer release', withManifest((text) => text.replace('"format":1', '"format":2')), 'newer Cutline'],
    ['without its last frames', edited((files) => delete files[lastPage(files)]), 'is missing'],
    [
      'with frames out of order',
      edited((files) => (files[lastPage(files)] = encode((decode(files[lastPage(files)]) as []).toReversed()))),
      'out of order',
    ],
    [
      'with a file that unpacks too large',
      edited((files) => (files[lastPage(files)] = new Uint8Array(32_000_001))),
      'larger than 32 MB',
    ],
    ['that understates a size', understated, 'damaged'],
  ])('one %s is refused, and nothing is imported', async (_name, make, cause) => {
    const laptop = scratchDir();
    await expect(imported(laptop, make())).rejects.toThrow(cause);
    expect(listRuns(laptop)).toEqual([]);
    expect(readdirSync(laptop).toSorted()).toEqual(['mover.lock', 'runs.sqlite']);
  });

  test.runIf(process.platform === 'linux')('one past the limit is refused by its size alone', () => {
    const path = writeFile(join(scratchDir(), 'huge.zip'), '');
    truncateSync(path, MAX_BUNDLE_BYTES + 1);
    const { stderr } = cutline(['runs', 'import', path, '--data-dir', scratchDir()], {
      NODE_OPTIONS: '--max-old-space-size=100',
    });
    expect(stderr).toBe(`cutline: ${path}: larger than the limit of 64 GB\n`);
  });

  test('with any byte changed, in the zip or in a file of it, it is refused whole or can be reviewed', async () => {
    const small = await bundleOf(tablet, 'none');
    const names = Object.keys(unzipSync(small));
    await fc.assert(
      fc.asyncProperty(
        fc.option(fc.constantFrom(...names), { freq: 3 }),
        fc.noBias(fc.nat()),
        fc.nat(255),
        async (name, at, byte) => {
          const [laptop, files, zip] = [scratchDir(), unzipSync(small), Buffer.from(small)];
          const bytes = name ? files[name] : zip;
          bytes[at % bytes.length] = byte;
          const counts = await imported(laptop, name ? zipSync(files) : zip).catch(() => undefined);
          expect(query(laptop, 'SELECT count(*) FROM runs')).toEqual([[counts ? 2 : 0]]);
          for (const { id } of listRuns(laptop)) {
            await ask(laptop, { name: 'run', runId: id });
            await ask(laptop, { name: 'stretch', runId: id, timeMs: 1000 });
          }
        },
      ),
      { numRuns: 40 },
    );
  });

  test('an import that a cut ended is never seen, and a deleted run leaves nothing', async () => {
    const laptop = scratchDir();
    await imported(laptop, bundle);
    await withArchive(laptop, ({ database }) => database.exec("UPDATE runs SET status = 'hidden'"));
    expect((await fleet(laptop)).rowCount).toBe(0);
    expect(await imported(laptop, bundle)).toMatchObject({ added: 2 });
    for (const { id } of listRuns(laptop)) await ask(laptop, { name: 'remove', runId: id });
    expect(contents(laptop).flat(2)).toEqual([0]);
  });
});
