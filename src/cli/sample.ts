// Writes simulated frames with their exact labels, for any method to be trained or scored on.
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pngOf } from '../capture/png.ts';
import type { Target } from '../contract/card.ts';
import { aboutFile } from '../contract/errors.ts';
import { rounded } from '../contract/numbers.ts';
import type { Picture, Plane } from '../contract/picture.ts';
import { scramble } from '../contract/random.ts';
import type { SeenLine } from '../contract/sighting.ts';
import { wantedTarget, type ModeChoice } from '../engine/model-choice.ts';
import { randomCabScene, renderCabView } from '../sim/cab-view.ts';
import { FIRST_TRAINING_SEED } from '../sim/field.ts';
import { publishedRowFrame } from '../sim/row-scenes.ts';
import { trueLine, trueMask } from '../training/truth.ts';
import type { CameraSet } from './options.ts';
import { printLine, showProgress } from './output.ts';

type SampleOptions = ModeChoice & { readonly seed: number; readonly frames: number; readonly camera?: CameraSet };

function frameOf(
  target: Target,
  camera: CameraSet,
  index: number,
  seed: number,
): { picture: Picture; mask: Plane; line?: SeenLine | null } {
  if (target === 'edge') {
    const picture = renderCabView(randomCabScene(seed), { width: 640, height: 360 });
    return { picture, mask: trueMask(picture), line: trueLine(picture) };
  }
  const mounted = camera === 'both' ? (index % 2 === 0 ? 'overhead' : 'tunnel') : camera;
  return publishedRowFrame(seed, mounted, target, { width: 640, height: 480 });
}

export async function sample(folder: string, options: SampleOptions): Promise<void> {
  const target = wantedTarget(options);
  const { camera = 'overhead' } = options;
  if (target === 'row' && camera !== 'overhead') throw new Error('the tunnel camera sees a lane: add --target lane');
  await aboutFile(folder, async () => {
    await mkdir(folder, { recursive: true });
    if ((await readdir(folder)).length > 0) throw new Error('the folder is not empty');
    for (const part of ['images', 'masks']) await mkdir(join(folder, part));
    const frames = [];
    for (let index = 0; index < options.frames; index++) {
      showProgress('Simulating', index, options.frames);
      const seed = scramble(scramble(options.seed) + index) % FIRST_TRAINING_SEED;
      const { picture, mask, line } = frameOf(target, camera, index, seed);
      const [image, maskName] = ['images', 'masks'].map((part) => `${part}/${String(index).padStart(5, '0')}.png`);
      const { width } = picture;
      await writeFile(join(folder, image), pngOf(picture));
      await writeFile(join(folder, maskName), pngOf(mask));
      const inPixels = line && { ...line, x0: rounded(line.x0 * width, 2), x1: rounded(line.x1 * width, 2) };
      frames.push({ image, mask: maskName, line: inPixels });
    }
    await writeFile(join(folder, 'labels.json'), JSON.stringify({ frames }, undefined, 1));
  });
  await printLine(`Wrote ${options.frames} simulated frames and ${join(folder, 'labels.json')}.`);
}
