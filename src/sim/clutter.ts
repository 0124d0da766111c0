// Pictures that are no field, for training: rooms, screens, roads and test cards are mostly flat or smooth shapes.
import { BACKGROUND, type LabelledPicture, type Size } from '../contract/picture.ts';
import { Random } from '../contract/random.ts';
import { Canvas, type Point } from './canvas.ts';
import { RIPE_CROP_COLOURS, mixed, varied, type Colour } from './colour.ts';
import { fromNearestWhole, noise } from './noise.ts';

function anyColour(random: Random): Colour {
  if (random.chance(0.3)) return varied(RIPE_CROP_COLOURS.wheat, 0.3, random);
  const grey = random.between(0, 255);
  return mixed(
    [grey, grey, grey],
    [random.between(0, 255), random.between(0, 255), random.between(0, 255)],
    random.next(),
  );
}

/** The share of a second colour at each pixel. */
function pattern(random: Random, { width }: Size): (x: number, y: number) => number {
  const angleRad = random.chance(0.5) ? (random.below(2) * Math.PI) / 2 : random.between(0, Math.PI);
  const across = (x: number, y: number): number => x * Math.cos(angleRad) + y * Math.sin(angleRad);
  const sizePx = random.scale(4, 70);
  const splitPx = random.between(0.2, 0.8) * width;
  const lean = random.normal() * 0.4;
  return random.pick([
    (x: number, y: number) => Math.abs(across(x, y)) / (1.5 * width),
    (x: number, y: number) => Number(x + lean * (y - width / 2) > splitPx),
    (x: number, y: number) => Number(fromNearestWhole(across(x, y) / sizePx) > 0.25),
    (x: number, y: number) => (Math.floor(x / sizePx) + Math.floor(y / sizePx)) & 1,
    (x: number, y: number) => Math.min(1, Math.abs(noise(x / (sizePx + 20), y / (sizePx + 20))) / 2),
    (x: number, y: number) => 2 * fromNearestWhole(Math.hypot(x - splitPx, y - splitPx) / sizePx),
  ]);
}

export function renderClutter(seed: number, size: Size): LabelledPicture {
  const random = new Random(seed);
  const { width, height } = size;
  const canvas = new Canvas(size);
  const [base, second] = [anyColour(random), anyColour(random)];
  const share = pattern(random, size);
  for (let pixel = 0; pixel < width * height; pixel++) {
    canvas.blend(pixel, base, 1, 1);
    canvas.blend(pixel, second, 1, share(pixel % width, Math.floor(pixel / width)));
  }
  const largestPx = random.scale(10, 200);
  for (let count = random.chance(0.35) ? 0 : Math.round(random.scale(2, 300)); count > 0; count--) {
    const from: Point = [random.between(0, width), random.between(0, height)];
    const lengthPx = random.scale(3, largestPx);
    const angleRad = random.chance(0.6) ? (random.below(2) * Math.PI) / 2 : random.between(0, Math.PI);
    const to: Point = [from[0] + lengthPx * Math.cos(angleRad), from[1] + lengthPx * Math.sin(angleRad)];
    canvas.strokeLine(from, to, random.scale(1, lengthPx), anyColour(random));
  }
  if (random.chance(0.3)) {
    // A sensor's static differs between channels, which the grain of a crop does not.
    const strength = random.scale(2, 70);
    for (let at = 0; at < canvas.rgb.length; at++) canvas.rgb[at] += strength * (random.next() - random.next());
  }
  canvas.classes.fill(BACKGROUND);
  return canvas.finish();
}
