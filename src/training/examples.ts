import { CLASS_NAMES, UNLABELLED, type LabelledPicture, type Size } from '../contract/picture.ts';
import { CELL_PX, MIRROR_ODD_PLANES, TEXTURE_PLANES, TextureReader } from '../vision/texture.ts';

/** The size to which every frame is squeezed, whatever its shape. */
export const VIEW_SIZE: Size = { width: 256, height: 256 };
const COLUMNS = VIEW_SIZE.width / CELL_PX;
const ROWS = VIEW_SIZE.height / CELL_PX;
export const CELLS = COLUMNS * ROWS;

export function inputShape(batch: number): readonly [number, number, number, number] {
  return [batch, TEXTURE_PLANES, ROWS, COLUMNS];
}

/** A view as the network takes it, with the count of each class's pixels in each cell. */
export interface Example {
  readonly texture: Float32Array;
  readonly classCounts: Uint8Array;
  /** How much more a cell counts when a boundary runs through it. */
  readonly boundaryWeight: number;
}

const reader = new TextureReader(VIEW_SIZE.width, VIEW_SIZE.height);

export function exampleOf(view: LabelledPicture, boundaryWeight = 1): Example {
  const classCounts = new Uint8Array(CLASS_NAMES.length * CELLS);
  for (let row = 0, pixel = 0; row < view.height; row++) {
    const firstCell = Math.floor(row / CELL_PX) * COLUMNS;
    for (let column = 0; column < view.width; column++, pixel++) {
      const kind = view.classes[pixel];
      if (kind !== UNLABELLED) classCounts[kind * CELLS + firstCell + ((column / CELL_PX) | 0)]++;
    }
  }
  return { texture: reader.read(view), classCounts, boundaryWeight };
}

/** Puts an example, or its mirror image, into a batch. */
export function writeExample(
  { texture, classCounts, boundaryWeight }: Example,
  mirrored: boolean,
  input: Float32Array,
  targets: Float32Array,
): void {
  const flip = mirrored ? COLUMNS - 1 : 0;
  for (let plane = 0; plane < TEXTURE_PLANES; plane++) {
    const sign = mirrored && MIRROR_ODD_PLANES.includes(plane) ? -1 : 1;
    // `COLUMNS` is a power of two, so this exclusive-or reverses each row.
    for (let at = plane * CELLS; at < (plane + 1) * CELLS; at++) input[at] = sign * texture[at ^ flip];
  }
  for (let at = 0; at < targets.length; at++) {
    // A class that fills part of a cell shares it with another.
    const share = classCounts[at ^ flip] / CELL_PX ** 2;
    targets[at] = share < 1 ? share * boundaryWeight : share;
  }
}
