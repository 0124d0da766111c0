// Changes of light and of camera, made in place on a training view.
import { HARVESTED, UNCUT, type LabelledPicture, type Picture } from '../contract/picture.ts';
import { Random } from '../contract/random.ts';

interface Tone {
  readonly contrast: number;
  readonly saturation: number;
  readonly gains: readonly number[];
}

function randomTone(random: Random, strength: number): Tone {
  const exposure = random.between(-0.6, 0.3);
  return {
    contrast: Math.exp(strength * random.between(-0.55, 0.45)),
    saturation: 1 + strength * random.between(-0.6, 0.3),
    gains: [0, 1, 2].map(() => Math.exp(strength * (exposure + random.between(-0.1, 0.1)))),
  };
}

function meanColours({ rgb, classes }: LabelledPicture): number[][] {
  const totals = [0, 1, 2, 3].map(() => [0, 0, 0, 0]);
  for (let pixel = 0; pixel < classes.length; pixel += 13) {
    const total = totals[classes[pixel]];
    for (let channel = 0; channel < 3; channel++) total[channel] += rgb[pixel * 3 + channel];
    total[3]++;
  }
  return totals.map(([red, green, blue, count]) => [red / (count || 1), green / (count || 1), blue / (count || 1)]);
}

/**
 * Changes exposure, white balance, haze and saturation. `sideStrength` also changes crop and stubble apart, and may
 * exchange their colours, since neither is the brighter or the yellower in every field.
 */
export function relight(view: LabelledPicture, random: Random, strength: number, sideStrength = 0): void {
  const { rgb, classes } = view;
  const means = meanColours(view);
  const bothSeen = means[UNCUT][1] > 0 && means[HARVESTED][1] > 0;
  const exchange = sideStrength > 0 && bothSeen ? random.next() : 0;
  const whole = randomTone(random, strength);
  const pivot = [0, 1, 2].map((channel) => Math.max(...means.map((mean) => mean[channel])));
  const tables = new Uint8ClampedArray(means.length * 768);
  for (const [kind, mean] of means.entries()) {
    const isSide = kind === UNCUT || kind === HARVESTED;
    const side = randomTone(random, isSide ? sideStrength : 0);
    for (let channel = 0; channel < 3; channel++) {
      const other = means[kind === UNCUT ? HARVESTED : UNCUT][channel];
      const gain = side.gains[channel] * (isSide && exchange > 0 ? ((other + 5) / (mean[channel] + 5)) ** exchange : 1);
      for (let level = 0; level < 256; level++) {
        const apart = gain * (mean[channel] + side.contrast * (level - mean[channel]));
        const hazed = pivot[channel] + whole.contrast * (apart - pivot[channel]);
        tables[kind * 768 + channel * 256 + level] = hazed * whole.gains[channel];
      }
    }
  }
  const saturation = Math.round(whole.saturation * 256);
  for (let pixel = 0, at = 0; pixel < classes.length; pixel++, at += 3) {
    const table = classes[pixel] * 768;
    const green = tables[table + 256 + rgb[at + 1]];
    rgb[at] = toByte(green + (((tables[table + rgb[at]] - green) * saturation) >> 8));
    rgb[at + 1] = green;
    rgb[at + 2] = toByte(green + (((tables[table + 512 + rgb[at + 2]] - green) * saturation) >> 8));
  }
}

function toByte(value: number): number {
  return value < 0 ? 0 : value > 255 ? 255 : value;
}

/** Blurs for a positive amount, up to 1, and sharpens for a negative one. */
function soften({ width, rgb }: Picture, amount: number): void {
  const source = rgb.slice();
  const rowBytes = width * 3;
  const weight = Math.round(amount * 51);
  for (let at = rowBytes; at < rgb.length - rowBytes; at++) {
    const around = source[at - 3] + source[at + 3] + source[at - rowBytes] + source[at + rowBytes];
    rgb[at] = toByte(source[at] + (((around - 4 * source[at]) * weight + 128) >> 8));
  }
}

const GRAIN_LENGTH = 1 << 17;
const grainRandom = new Random(7);
const GRAIN = Int8Array.from({ length: GRAIN_LENGTH }, () => 64 * (grainRandom.next() - grainRandom.next()));

/** Another lens and sensor: softer or sharper, and sometimes noisy. */
export function recapture(view: Picture, random: Random): void {
  if (random.chance(0.6)) soften(view, random.between(-1, 1));
  if (!random.chance(0.25)) return;
  const { rgb } = view;
  const strength = Math.round(random.scale(6, 40));
  const offset = random.below(GRAIN_LENGTH);
  for (let at = 0; at < rgb.length; at++) {
    rgb[at] = toByte(rgb[at] + ((GRAIN[(offset + ((at / 3) | 0)) & (GRAIN_LENGTH - 1)] * strength + 128) >> 8));
  }
}
