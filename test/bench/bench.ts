import { rmSync } from 'node:fs';
import { cpus } from 'node:os';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { scratchDir } from '../support/files.ts';
import { benchAccuracy } from './accuracy.ts';
import { benchCommands } from './commands.ts';
import { benchLive } from './live.ts';
import { printReport } from './report.ts';
import { benchKills, benchReview } from './review.ts';
import { benchScreens } from './screens.ts';
import { benchSoak } from './soak.ts';
import { benchDetect, benchFrameSpeed } from './speed.ts';
import { benchTeaching } from './teaching.ts';

const { values, positionals } = parseArgs({
  options: { photos: { type: 'string' }, bases: { type: 'string' } },
  allowPositionals: true,
});
const [photoDir, baseDir] = [values.photos, values.bases].map(
  (path) => path && resolve(process.env.INIT_CWD ?? '.', path),
);
const wanted = positionals.length > 0 ? positionals : ['accuracy', 'frame', 'detect', 'live'];
const dir = scratchDir();
const parts = {
  accuracy: () => benchAccuracy(photoDir),
  frame: benchFrameSpeed,
  detect: () => benchDetect(dir),
  live: () => benchLive(dir),
  review: () => benchReview(dir),
  kills: () => benchKills(dir),
  commands: () => benchCommands(dir),
  screens: () => benchScreens(dir),
  soak: () => benchSoak(dir),
  teaching: () => benchTeaching(dir, photoDir, baseDir),
};

try {
  for (const [name, run] of Object.entries(parts)) if (wanted.includes(name)) await run();
} finally {
  rmSync(dir, { recursive: true, force: true });
}
console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.versions.node}`);
printReport();
