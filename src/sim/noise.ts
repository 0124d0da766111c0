import { Random } from '../contract/random.ts';

const TILE_BITS = 9;
const TILE_SIZE = 1 << TILE_BITS;
const WRAP = TILE_SIZE - 1;
const TEXELS_PER_BLOB = 4;
/** Added to coordinates so that truncation rounds down for negative ones too. */
const ORIGIN = TILE_SIZE * 2 ** 20;

/** White noise, blurred until no grid shows, with unit variance. */
function makeTile(): Float32Array {
  const random = new Random(1);
  let tile = Float32Array.from({ length: TILE_SIZE ** 2 }, () => random.next() - 0.5);
  for (let pass = 0; pass < 6; pass++) {
    const source = tile;
    // Each pass blurs along rows and transposes, so passes alternate between the axes.
    tile = source.map((_, index) => {
      const row = (index & WRAP) << TILE_BITS;
      const column = index >> TILE_BITS;
      return source[row + ((column - 1) & WRAP)] + 2 * source[row + column] + source[row + ((column + 1) & WRAP)];
    });
  }
  const spread = Math.sqrt(tile.reduce((total, value) => total + value * value, 0) / tile.length);
  return tile.map((value) => value / spread);
}

const TILE = makeTile();

/** Smooth noise with zero mean and unit spread, whose blobs are about one unit across. */
export function noise(x: number, y: number): number {
  const u = x * TEXELS_PER_BLOB + ORIGIN;
  const v = y * TEXELS_PER_BLOB + ORIGIN;
  const column = u | 0;
  const row = v | 0;
  const left = column & WRAP;
  const right = (column + 1) & WRAP;
  const upperRow = (row & WRAP) << TILE_BITS;
  const lowerRow = ((row + 1) & WRAP) << TILE_BITS;
  const upper = TILE[upperRow + left] + (TILE[upperRow + right] - TILE[upperRow + left]) * (u - column);
  const lower = TILE[lowerRow + left] + (TILE[lowerRow + right] - TILE[lowerRow + left]) * (u - column);
  return upper + (lower - upper) * (v - row);
}

/** Distance from the nearest whole number, 0 to 0.5: the profile of drill rows, swaths and wheel tracks. */
export function fromNearestWhole(value: number): number {
  return Math.abs(value - Math.floor(value + 0.5));
}
