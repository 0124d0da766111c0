import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { decodeStill, inspectMedia } from '../src/capture/media-files.ts';
import { demoView, ffmpeg, scratchDir, writeFile, writePng } from './support/files.ts';

test('pictures that are decoded together come out as each does alone, a bad one among them or not', async () => {
  const folder = scratchDir();
  const view = writePng(join(folder, 'view.png'), demoView());
  const paths = ['jpg', 'png', 'webp', 'bmp', 'tif', 'jpg', 'png', 'jpg'].map((type, at) => {
    const path = join(folder, `${at}.${type}`);
    ffmpeg(['-i', view, '-vf', `crop=${200 + 30 * at}:${300 - 20 * at}:0:0`, path]);
    return path;
  });
  const cut = writeFile(join(folder, 'cut.jpg'), readFileSync(paths[0]).subarray(0, 1500));
  const output = { size: { width: 50, height: 30 } };
  const outcomeOf = (file: Awaited<ReturnType<typeof inspectMedia>>) =>
    decodeStill(file, output).then(({ sourceSize, picture }) => [sourceSize, [...picture.rgb]], String);
  for (const batch of [paths, [...paths, cut, paths[0]]]) {
    const files = await Promise.all(batch.map(inspectMedia));
    const alone = [];
    for (const file of files) alone.push(await outcomeOf(file));
    expect(await Promise.all(files.map(outcomeOf))).toEqual(alone);
    expect(alone.filter((outcome) => typeof outcome === 'string')).toHaveLength(batch.includes(cut) ? 1 : 0);
  }
});
