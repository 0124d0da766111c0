// What the edge network sees of a picture: for each 8×8 cell, how rough, how streaky and what colour it is.
// Standing crop is the darker side in one field and the brighter in the next, but it is always the less streaky one.
// These numbers are the input of every stored model: changing one needs a new name in the model's card.
import type { Picture } from '../contract/picture.ts';

export const CELL_PX = 8;
/** The picture at full size, then halved three times. */
const LEVELS = 4;
const PLANES_PER_LEVEL = 4;
const [ROUGHNESS, UPRIGHT_STREAKS, SLANTED_STREAKS, COHERENCE] = [0, 1, 2, 3];
const FINEST_GRAIN = LEVELS * PLANES_PER_LEVEL;
/** Bright specks on dark, or dark on bright, at the first two levels. */
const SKEW = FINEST_GRAIN + 1;
const SKEW_LEVELS = 2;
/** Brightness, redness and blueness against the picture's mean; then redness and blueness as they are. */
const COLOUR = SKEW + SKEW_LEVELS;
export const TEXTURE_PLANES = COLOUR + 5;

/** The planes that change sign when the picture is mirrored. */
export const MIRROR_ODD_PLANES = Array.from(
  { length: LEVELS },
  (_, level) => level * PLANES_PER_LEVEL + SLANTED_STREAKS,
);

/** The planes that say the same whichever way the streaks run. */
export const DIRECTIONLESS_PLANES = [
  ...[0, 1, 2, 3].map((level) => level * PLANES_PER_LEVEL + ROUGHNESS),
  ...[0, 1, 2].map((level) => level * PLANES_PER_LEVEL + COHERENCE),
  FINEST_GRAIN,
  COLOUR,
  COLOUR + 1,
  COLOUR + 2,
];

/** The planes whose mean over a patch of field says what kind of field it is. */
export const APPEARANCE_PLANES = [COLOUR + 3, COLOUR + 4, ...DIRECTIONLESS_PLANES.slice(0, -3), SKEW, SKEW + 1];
/** How much each of those means usually differs between two views of one field. */
export const APPEARANCE_SPREADS = [0.12, 0.13, 0.27, 0.22, 0.21, 0.22, 0.23, 0.13, 0.11, 0.41, 0.046, 0.033];

/** Squared contrast that compression and sensor noise alone can make. */
const NOISE_FLOOR = 1e-4;
/** Log brightness, so that texture is the same in any light; by the sum of red, green and blue. */
const LOG_OF_SUM = Float32Array.from({ length: 766 }, (_, total) => Math.log(total / 765 + 0.03));

/** Log brightness with a border of one repeated pixel. */
interface Level {
  readonly width: number;
  readonly height: number;
  readonly values: Float32Array;
}

function repeatBorder({ width, height, values }: Level): void {
  const stride = width + 2;
  for (let start = stride; start <= height * stride; start += stride) {
    values[start] = values[start + 1];
    values[start + width + 1] = values[start + width];
  }
  values.copyWithin(0, stride, 2 * stride);
  values.copyWithin((height + 1) * stride, height * stride, (height + 1) * stride);
}

/** Four pixels at a time, from three words: a third as many reads as byte by byte. */
function takeLogBrightness(rgb: Uint8Array, { width, height, values }: Level): void {
  const words = new DataView(rgb.buffer, rgb.byteOffset, rgb.length);
  const logs = LOG_OF_SUM;
  for (let row = 0, from = 0; row < height; row++) {
    const start = (row + 1) * (width + 2) + 1;
    for (let to = start; to < start + width; to += 4, from += 12) {
      const first = words.getInt32(from, true);
      const second = words.getInt32(from + 4, true);
      const third = words.getInt32(from + 8, true);
      values[to] = logs[(first & 255) + ((first >> 8) & 255) + ((first >> 16) & 255)];
      values[to + 1] = logs[(first >>> 24) + (second & 255) + ((second >> 8) & 255)];
      values[to + 2] = logs[((second >> 16) & 255) + (second >>> 24) + (third & 255)];
      values[to + 3] = logs[((third >> 8) & 255) + ((third >> 16) & 255) + (third >>> 24)];
    }
  }
}

function halve({ width: fineWidth, values: fine }: Level, { width, height, values }: Level): void {
  const stride = fineWidth + 2;
  for (let row = 0; row < height; row++) {
    const start = (row + 1) * (width + 2) + 1;
    for (let to = start, from = (2 * row + 1) * stride + 1; to < start + width; to++, from += 2) {
      values[to] = 0.25 * (fine[from] + fine[from + 1] + fine[from + stride] + fine[from + stride + 1]);
    }
  }
}

/** Reads pictures of one size, whose sides are multiples of `CELL_PX`, reusing its working memory. */
export class TextureReader {
  readonly columns: number;
  readonly rows: number;
  readonly #levels: Level[];
  /** Each cell's structure tensor: energy, and its upright and slanted parts. */
  readonly #tensor: Float32Array;
  readonly #columnSums: Float32Array;

  constructor(width: number, height: number) {
    this.columns = width / CELL_PX;
    this.rows = height / CELL_PX;
    this.#levels = Array.from({ length: LEVELS }, (_, level) => ({
      width: width >> level,
      height: height >> level,
      values: new Float32Array(((width >> level) + 2) * ((height >> level) + 2)),
    }));
    this.#tensor = new Float32Array(3 * this.columns * this.rows);
    this.#columnSums = new Float32Array(3 * (this.columns + 2));
  }

  /** `TEXTURE_PLANES` planes of `rows` by `columns`. */
  read({ rgb }: Picture, planes = new Float32Array(TEXTURE_PLANES * this.columns * this.rows)): Float32Array {
    for (const [index, level] of this.#levels.entries()) {
      if (index === 0) takeLogBrightness(rgb, level);
      else halve(this.#levels[index - 1], level);
      repeatBorder(level);
      this.#measureCells(index, planes);
      this.#measureCoherence(index, planes);
    }
    this.#measureColour(rgb, planes);
    return planes;
  }

  #measureCells(level: number, planes: Float32Array): void {
    const { width, values } = this.#levels[level];
    const { columns, rows } = this;
    const tensor = this.#tensor;
    const cells = columns * rows;
    const stride = width + 2;
    const side = CELL_PX >> level;
    // Every other row of the finest level says nearly as much in half the time.
    const rowStep = level === 0 ? 2 : 1;
    const perSample = rowStep / (side * side);
    for (let row = 0, cell = 0; row < rows; row++) {
      for (let column = 0; column < columns; column++, cell++) {
        let xx = 0;
        let yy = 0;
        let xy = 0;
        let spotSquares = 0;
        let spotCubes = 0;
        for (let y = 0; y < side; y += rowStep) {
          const start = (row * side + y + 1) * stride + column * side + 1;
          let left = values[start - 1];
          let centre = values[start];
          for (let at = start; at < start + side; at++) {
            const right = values[at + 1];
            const above = values[at - stride];
            const below = values[at + stride];
            const dx = right - left;
            const dy = below - above;
            const spot = 4 * centre - (left + right) - (above + below);
            xx += dx * dx;
            yy += dy * dy;
            xy += dx * dy;
            spotSquares += spot * spot;
            spotCubes += spot * spot * spot;
            left = centre;
            centre = right;
          }
        }
        const energy = (xx + yy) * perSample + NOISE_FLOOR;
        const upright = (xx - yy) * perSample;
        const slanted = 2 * xy * perSample;
        tensor[3 * cell] = energy;
        tensor[3 * cell + 1] = upright;
        tensor[3 * cell + 2] = slanted;
        const first = level * PLANES_PER_LEVEL * cells + cell;
        planes[first + ROUGHNESS * cells] = 0.5 * Math.log(energy) + 2.5;
        planes[first + UPRIGHT_STREAKS * cells] = upright / energy;
        planes[first + SLANTED_STREAKS * cells] = slanted / energy;
        if (level >= SKEW_LEVELS) continue;
        const spotEnergy = spotSquares * perSample + 4 * NOISE_FLOOR;
        planes[(SKEW + level) * cells + cell] = (0.5 * spotCubes * perSample) / (spotEnergy * Math.sqrt(spotEnergy));
        if (level === 0) planes[FINEST_GRAIN * cells + cell] = (4 * spotEnergy) / (spotEnergy + 2 * energy) - 2;
      }
    }
  }

  /** How far the texture of each cell and its neighbours runs one way: 0 for grain, 1 for stripes. */
  #measureCoherence(level: number, planes: Float32Array): void {
    const { columns, rows } = this;
    const tensor = this.#tensor;
    const sums = this.#columnSums;
    const rowLength = 3 * columns;
    let to = (level * PLANES_PER_LEVEL + COHERENCE) * columns * rows;
    for (let row = 0; row < rows; row++) {
      const above = Math.max(0, row - 1) * rowLength;
      const middle = row * rowLength;
      const below = Math.min(rows - 1, row + 1) * rowLength;
      for (let at = 0; at < rowLength; at++)
        sums[at + 3] = tensor[above + at] + tensor[middle + at] + tensor[below + at];
      for (let at = 0; at < rowLength; at += 3) {
        const upright = sums[at + 1] + sums[at + 4] + sums[at + 7];
        const slanted = sums[at + 2] + sums[at + 5] + sums[at + 8];
        planes[to++] =
          (2 * Math.sqrt(upright * upright + slanted * slanted)) / (sums[at] + sums[at + 3] + sums[at + 6]) - 1;
      }
    }
  }

  #measureColour(rgb: Uint8Array, planes: Float32Array): void {
    const { columns, rows } = this;
    const cells = columns * rows;
    const rowBytes = columns * CELL_PX * 3;
    const brightness = this.#levels[LEVELS - 1].values;
    for (let row = 0, cell = 0; row < rows; row++) {
      for (let column = 0; column < columns; column++, cell++) {
        // Colour changes slowly, so a quarter of the pixels will do. The starting sums keep black from having a hue.
        let red = 100;
        let green = 100;
        let blue = 100;
        for (let y = 0; y < CELL_PX; y += 2) {
          const start = (row * CELL_PX + y) * rowBytes + (column * CELL_PX + ((y >> 1) & 1)) * 3;
          for (let at = start; at < start + CELL_PX * 3; at += 6) {
            red += rgb[at];
            green += rgb[at + 1];
            blue += rgb[at + 2];
          }
        }
        planes[COLOUR * cells + cell] = brightness[(row + 1) * (columns + 2) + column + 1];
        planes[(COLOUR + 1) * cells + cell] = planes[(COLOUR + 3) * cells + cell] = (4 * (red - green)) / (red + green);
        planes[(COLOUR + 2) * cells + cell] = planes[(COLOUR + 4) * cells + cell] =
          (2 * (blue - green)) / (blue + green);
      }
    }
    for (let start = COLOUR * cells; start < (COLOUR + 3) * cells; start += cells) {
      let total = 0;
      for (let at = start; at < start + cells; at++) total += planes[at];
      for (let at = start; at < start + cells; at++) planes[at] = 3 * (planes[at] - total / cells);
    }
  }
}
