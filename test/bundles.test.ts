// Runs carried between machines.
import { existsSync, readdirSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { decode, encode } from '@msgpack/msgpack';
import * as fc from 'fast-check';
import { strFromU8, strToU8, unzipSync, zipSync, type Unzipped } from 'fflate';
import { beforeAll, describe, expect, test } from 'vitest';
import { MAX_BUNDLE_BYTES } from '../src/contract/review.ts';
import { withArchive } from '../src/runs/database.ts';
import { listRuns } from '../src/runs/run-list.ts';
import { cutline } from './support/cli.ts';
import { scratchDir, writeFile } from './support/files.ts';
import { query, recordRun } from './support/runs.ts';
import { ask, bundleOf, fleet, imported } from './support/review.ts';

function contents(dataDir: string) {
  const folder = join(dataDir, 'recordings');
  const files = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }).toSorted() : [];
  const tables = ['runs', 'frames', 'seconds', 'events', 'moments', 'positions', 'notes', 'segments', 'storage'];
  return [files, ...tables.map((table) => query(dataDir, `SELECT * FROM ${table}`))];
}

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
