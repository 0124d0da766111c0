import type { Plane } from './picture.ts';

export const CROP_SIDES = ['left', 'right'] as const;
export type CropSide = (typeof CROP_SIDES)[number];

/** A line's columns at the top and the bottom of the picture. Inside Cutline they are shares of its width. */
export interface Line {
  readonly x0: number;
  readonly x1: number;
}

/** A row, or a lane, has no crop side. */
export interface SeenLine extends Line {
  readonly cropSide?: CropSide;
}

export interface EdgeLine extends Line {
  readonly cropSide: CropSide;
}

/** Shares of the picture's width and height. */
export interface PicturePoint {
  readonly x: number;
  readonly y: number;
}

/** The line that a frame shows: the crop's edge, or in row mode the row or lane. */
export interface Edge {
  readonly line: SeenLine;
  /** The points that the line was fitted to, from the top down. */
  readonly boundary: readonly PicturePoint[];
}

/** Why a frame has no line. `unsteady` arises only in video, while a sudden jump awaits confirmation. */
export const NO_EDGE_REASONS = [
  'no-edge',
  'no-row',
  'too-dark',
  'dust-or-glare',
  'no-field',
  'unfamiliar-field',
  'unsteady',
] as const;
export type NoEdgeReason = (typeof NO_EDGE_REASONS)[number];

/** What was seen in one frame. */
export type Sighting = {
  /** The chance that the best line in the frame has the crop on its true side and lies within a tenth of the width. */
  readonly confidence: number;
  /** The chance of standing crop, or of a plant row, in each cell of a coarse grid over the picture, 0 to 255. */
  readonly mask: Plane;
  /** The same for field of either kind, as against sky, trees and the machine. */
  readonly fieldMask: Plane;
  /** The best line that fell short of the bar. Video may confirm it, if it carries on one that did not. */
  readonly doubtfulEdge?: Edge;
  /** How much of the visible field is standing crop. */
  readonly cropShare: number;
} & ({ readonly edge: Edge; readonly reason?: never } | { readonly edge?: never; readonly reason: NoEdgeReason });
