// Review's figures and exports, without a screen.
import { join } from 'node:path';
import * as fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { writeClip } from '../src/runs/clip.ts';
import { writeFleetCsv, writeFramesCsv, writeGeoJson } from '../src/runs/exports.ts';
import { runById } from '../src/runs/run-list.ts';
import { ffmpeg, scratchDir, writeFile } from './support/files.ts';
import { numberedJpeg, query, recordRun, writeReleasedLog, type Driven } from './support/runs.ts';
import { ask, bundleOf, exported, fleet, imported, written } from './support/review.ts';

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

  test('an unfamiliar view is a fault only if it outlasts a turn', async () => {
    const dataDir = scratchDir();
    const drive = (timeS: number): Driven =>
      (timeS >= 10 && timeS < 30) || timeS >= 40 ? { state: 'unfamiliar-field' } : {};
    const runId = await recordRun(dataDir, { seconds: 80, framesPerS: 2, drive });
    const { figures, troubles } = await ask(dataDir, { name: 'run', runId });
    expect([figures.faults, troubles]).toEqual([1, [{ state: 'unfamiliar-field', fromMs: 40_000, toMs: 80_000 }]]);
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
