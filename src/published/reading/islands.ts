import type { Plane } from '../../contract/picture.ts';

/** A region is an island if it is smaller than this share of the largest of its kind. */
const ISLAND_SHARE = 0.25;

/** The cells of each four-connected region that is, or is not, in the mask. */
function regionsOf({ width, values }: Plane, inMask: boolean): number[][] {
  const isOpen = values.map((value) => Number(value > 127 === inMask));
  const regions: number[][] = [];
  for (let seed = 0; seed < values.length; seed++) {
    if (!isOpen[seed]) continue;
    const cells: number[] = [];
    const take = (cell: number): void => {
      if (!isOpen[cell]) return;
      isOpen[cell] = 0;
      cells.push(cell);
    };
    take(seed);
    for (const cell of cells) {
      if (cell % width > 0) take(cell - 1);
      if (cell % width < width - 1) take(cell + 1);
      if (cell >= width) take(cell - width);
      if (cell + width < values.length) take(cell + width);
    }
    regions.push(cells);
  }
  return regions;
}

/** Clears the mask's small islands and fills its small holes. Every other cell keeps its chance. */
export function removeIslands(mask: Plane): void {
  for (const inMask of [true, false]) {
    const regions = regionsOf(mask, inMask);
    const largest = regions.reduce((most, { length }) => Math.max(most, length), 0);
    for (const cells of regions)
      if (cells.length < ISLAND_SHARE * largest) for (const cell of cells) mask.values[cell] = inMask ? 0 : 255;
  }
}
