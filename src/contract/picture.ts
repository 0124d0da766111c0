export interface Size {
  readonly width: number;
  readonly height: number;
}

/** Rows from the top, three bytes a pixel: red, green, blue. */
export interface Picture extends Size {
  readonly rgb: Uint8Array;
}

/** Rows from the top, one byte a pixel. */
export interface Plane extends Size {
  readonly values: Uint8Array;
}

/** In the order of a network's output channels. */
export const CLASS_NAMES = ['uncut', 'harvested', 'background'] as const;
export const UNCUT = 0;
export const HARVESTED = 1;
export const BACKGROUND = 2;
/** In a class map: a pixel that no label speaks of. */
export const UNLABELLED = 3;

/** A picture with the class of each of its pixels. */
export interface LabelledPicture extends Picture {
  readonly classes: Uint8Array;
}
