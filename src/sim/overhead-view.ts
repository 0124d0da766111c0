// Close and overhead views of a cut edge, for training. Colour, brightness and grain overlap freely between the two
// sides, so all that a network can learn from them is what holds in any field: the machine leaves streaks, swaths and
// tracks along its path, while standing crop is an even, grainy mat with a wall and a shadow.
import { ramp } from '../contract/numbers.ts';
import { HARVESTED, UNCUT, type LabelledPicture, type Size } from '../contract/picture.ts';
import { Random } from '../contract/random.ts';
import { CROP_NAMES, RIPE_CROP_COLOURS, mixed, shaded, varied, type Colour } from './colour.ts';
import { fromNearestWhole, noise } from './noise.ts';

/** Relative change of brightness at a point: `across` and `along` the pass, `x` and `y` in the picture, all in pixels. */
type Texture = (across: number, along: number, x: number, y: number) => number;

/** Ears and stalks stand up in the picture whichever way the pass runs. */
function grain(random: Random, sizePx: number, strength: number): Texture {
  const heightPx = sizePx * random.scale(0.8, 2.8);
  const lean = random.normal() * 0.35;
  const clumping = random.between(0, 0.7);
  const skew = random.between(-0.2, 0.15);
  const shift = random.between(0, 100);
  return (_across, _along, x, y) => {
    const u = (x + lean * y) / sizePx + shift;
    const v = y / heightPx + shift;
    const value = noise(u, v) + clumping * noise(v * 0.41, u * 0.37);
    return strength * (value + skew * (value * value - 1));
  };
}

function streaks(random: Random, widthPx: number, elongation: number, strength: number): Texture {
  const shift = random.between(0, 100);
  const patchiness = random.between(0, 0.6);
  return (across, along) =>
    strength *
    noise(across / widthPx + shift, along / (widthPx * elongation) + shift) *
    (1 + patchiness * noise(along / 70 + shift, across / 30));
}

function drillRows(random: Random, strength: number): Texture {
  const spacingPx = random.scale(3, 20);
  const wander = random.between(0, 0.25);
  return (across, along) => {
    const unevenness = noise(across / spacingPx + 31, along / 60);
    return strength * (4 * fromNearestWhole(across / spacingPx + wander * unevenness) - 1) * (1 + 0.5 * unevenness);
  };
}

/** Paired wheel tracks, or swaths of straw, broken up along their length. */
function stripes(random: Random, spacingPx: number, widthPx: number, strength: number, breaks: number): Texture {
  const phase = random.next();
  const gaugePx = random.chance(0.6) ? widthPx * random.between(1.3, 3) : 0;
  return (across, along) => {
    const distancePx = Math.abs(fromNearestWhole(across / spacingPx + phase) * spacingPx - gaugePx);
    if (distancePx > 2 * widthPx) return 0;
    const ragged = breaks * (noise(across / widthPx + 7, along / (5 * widthPx)) + 0.7 * noise(across / 2, along / 3));
    return strength * ramp(distancePx / widthPx + ragged, 1, 0.2);
  };
}

/** Gaps and flattened patches, combed in a direction of their own. */
function lodging(random: Random): Texture {
  const patchPx = random.scale(10, 60);
  const threshold = random.between(0.3, 1.6);
  const depth = random.between(-0.3, 0.1);
  const combing = random.between(0.03, 0.2);
  const angleRad = random.between(0, Math.PI);
  return (_across, _along, x, y) => {
    const share = ramp(noise(x / patchPx + 11, y / patchPx + 53), threshold, threshold + 0.8);
    if (share === 0) return 0;
    const bent = 9 * noise(x / 45, y / 45);
    const u = x * Math.cos(angleRad) + y * Math.sin(angleRad) + bent;
    return share * (depth + combing * noise(u / 2.2, (y * Math.cos(angleRad) - x * Math.sin(angleRad)) / 12));
  };
}

/** What the two sides of one view have in common. Each side is told from the other only by comparison with it. */
interface Style {
  readonly grainPx: number;
  readonly contrast: number;
  /** The strength of the drill's streaks in the standing crop, against that of its grain. */
  readonly streakiness: number;
}

function standingCrop(random: Random, { grainPx, contrast, streakiness }: Style): Texture[] {
  const layers = [
    grain(random, grainPx, contrast),
    streaks(random, random.scale(15, 90), random.scale(1, 2), random.between(0, 0.05)),
    streaks(random, random.scale(2, 14), random.scale(2.5, 14), Math.min(0.16, contrast * streakiness)),
  ];
  if (random.chance(0.35)) layers.push(drillRows(random, contrast * streakiness * random.between(0.5, 1.5)));
  if (random.chance(0.35)) {
    layers.push(stripes(random, random.between(160, 400), random.scale(1, 5), random.between(-0.5, -0.1), 0.3));
  }
  if (random.chance(0.35)) layers.push(lodging(random));
  return layers;
}

function stubble(random: Random, style: Style): Texture[] {
  const contrast = Math.min(0.18, style.contrast * random.scale(0.2, 1.6));
  // Stubble that is much smoother than the crop needs few streaks to be known; stubble as rough needs them.
  const streakiness = style.streakiness * random.scale(1, 2.2) + random.scale(0.05, 0.6);
  const strength = Math.min(0.2, contrast * streakiness);
  const layers = [
    grain(random, Math.max(1, style.grainPx * random.scale(0.5, 1.25)), contrast),
    streaks(random, random.scale(1.8, 7), random.scale(3, 40), strength),
    streaks(random, random.scale(7, 40), random.scale(5, 60), random.scale(0.01, 0.09)),
  ];
  if (random.chance(0.45)) layers.push(drillRows(random, strength * random.scale(0.8, 2.5)));
  for (let count = random.below(3); count > 0; count--) {
    const widthPx = random.scale(3, 18);
    const depth = random.sign() * random.between(0.06, 0.3);
    layers.push(stripes(random, widthPx * random.between(5, 16), widthPx, depth, random.between(0, 0.7)));
  }
  return layers;
}

/** A random view at a random scale and angle. About one in twelve holds only crop or only stubble. */
export function renderOverheadView(seed: number, { width, height }: Size): LabelledPicture {
  const random = new Random(seed);
  const contrast = random.scale(0.025, 0.22);
  const style: Style = { grainPx: random.scale(1, 5), contrast, streakiness: random.scale(0.12, 1.7) };
  const cropLayers = standingCrop(random, style);
  const stubbleLayers = stubble(random, style);
  const cropColour = shaded(varied(RIPE_CROP_COLOURS[random.pick(CROP_NAMES)], 0.08, random), random.scale(0.6, 1.1));
  const stubbleColour = shaded(varied(cropColour, random.between(0, 0.1), random), random.scale(0.68, 1.35));
  const dustColour: Colour = mixed(cropColour, [190, 180, 165], random.between(0.3, 0.9));
  const dustiness = random.chance(0.2) ? random.between(0.3, 0.9) : 0;
  const shadowDepth = random.chance(0.12) ? random.between(0.2, 0.55) : 0;
  const darksRedden = random.between(-0.3, 0.7);

  const angleRad = random.chance(0.6) ? random.normal() * 0.5 : random.between(-1.57, 1.57);
  const mirror = random.sign();
  const acrossX = mirror * Math.cos(angleRad);
  const acrossY = Math.sin(angleRad);
  const perspective = random.chance(0.5) ? random.between(0, 1.1) / height : 0;
  const bend = random.chance(0.2) ? random.normal() * 5e-4 : 0;
  const edgePx = random.chance(0.08) ? random.sign() * 4 * width : random.between(-0.42, 0.42) * width;
  const raggednessPx = random.scale(0.3, 3);
  const wallPx = random.chance(0.45) ? random.scale(2, 36) : 0;
  const wallGain = random.between(-0.5, 0.35);
  const edgeShadowPx = random.chance(0.45) ? random.scale(2, 26) : 0;
  const edgeShadowDepth = random.between(0.1, 0.65);
  const shift = random.between(0, 100);

  const rgb = new Uint8ClampedArray(width * height * 3);
  const classes = new Uint8Array(width * height);
  for (let row = 0, pixel = 0; row < height; row++) {
    const distance = 1 / (1 + perspective * (row - height / 2));
    const y = (row - height / 2) * distance;
    for (let column = 0; column < width; column++, pixel++) {
      const x = (column - width / 2) * distance;
      const along = y * acrossX - x * acrossY;
      const across = x * acrossX + y * acrossY + bend * along * along - edgePx;
      const nearEdge = Math.abs(across) < 60;
      const depthPx = nearEdge
        ? across + raggednessPx * (noise(along / 22, shift) + 0.7 * noise(x / 3 + shift, y / 5))
        : across;
      const inCrop = depthPx > 0;
      let change = 0;
      for (const layer of inCrop ? cropLayers : stubbleLayers) change += layer(across, along, x, y);
      if (inCrop && depthPx < wallPx) {
        change += ramp(depthPx, wallPx, 0.4 * wallPx) * (wallGain - 0.4 * change + contrast * noise(x / 1.6, y / 9));
      }
      let light = 1;
      if (!inCrop && edgeShadowPx > 0) light -= edgeShadowDepth * ramp(-depthPx, edgeShadowPx, 0.4 * edgeShadowPx);
      if (shadowDepth > 0) light *= 1 - shadowDepth * ramp(noise(x / 150 + shift, y / 90), 0.7, 0.9);
      const dust =
        dustiness > 0 ? dustiness * ramp(noise(x / 110, y / 150 + shift) - (inCrop ? 0.7 : 0), -0.5, 1.8) : 0;
      const colour = inCrop ? cropColour : stubbleColour;
      for (let channel = 0; channel < 3; channel++) {
        const gain = Math.max(0.12, 1 + change * (1 + darksRedden * (channel - 1)));
        rgb[pixel * 3 + channel] = colour[channel] * gain * light * (1 - dust) + dustColour[channel] * dust;
      }
      classes[pixel] = inCrop ? UNCUT : HARVESTED;
    }
  }
  return { width, height, rgb: new Uint8Array(rgb.buffer), classes };
}
