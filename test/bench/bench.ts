import { rmSync } from 'node:fs';
import { cpus } from 'node:os';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { scratchDir } from '../support/files.ts';
import { benchAccuracy } from './accuracy.ts';
import { benchLive } from './live.ts';
import { printReport } from './report.ts';
import { benchDetect, benchFrameSpeed } from './speed.ts';

const { values, positionals } = parseArgs({ options: { photos: { type: 'string' } }, allowPositionals: true });
const photoDir = values.photos ?? process.env.CUTLINE_PHOTOS;
const dir = scratchDir();
const parts = {
  accuracy: () => benchAccuracy(photoDir && resolve(process.env.INIT_CWD ?? '.', photoDir)),
  frame: benchFrameSpeed,
  detect: () => benchDetect(dir),
  live: () => benchLive(dir),
};

try {
  for (const [name, run] of Object.entries(parts))
    if (positionals.length === 0 || positionals.includes(name)) await run();
} finally {
  rmSync(dir, { recursive: true, force: true });
}
console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.versions.node}`);
printReport();
