import { RAD_PER_DEG, mean, rounded } from '../contract/numbers.ts';
import type { Plane, Size } from '../contract/picture.ts';
import type { SeenLine, Sighting } from '../contract/sighting.ts';
import { enlargeMask } from '../vision/mask.ts';

/** A line further off than this share of the width would send a driver to the wrong place. */
const MISLEADING_LATERAL_ERROR = 0.1;

/** What is known of a frame. The line is in shares of the width; `null` says that there is no edge. */
export interface Truth {
  readonly size: Size;
  readonly mask?: Plane;
  readonly line?: SeenLine | null;
  /** One that is just as right. */
  readonly otherLine?: SeenLine;
}

export interface FrameScore {
  readonly iou?: number;
  readonly labelled?: 'line' | 'no edge';
  readonly given: boolean;
  /** For a line given where there is one. */
  readonly error?: { readonly lateral: number; readonly angularDeg: number; readonly misleading: boolean };
}

/** Shares and means; `null` where there is nothing to take one of. */
export type Scores = { frames: number; lines: number } & Record<
  'iou' | 'found' | 'lateralError' | 'angularErrorDeg' | 'misleading' | 'falseLines',
  number | null
>;

export function isMisleading(line: SeenLine, truth: SeenLine): boolean {
  return line.cropSide !== truth.cropSide || Math.abs(line.x1 - truth.x1) > MISLEADING_LATERAL_ERROR;
}

/** 1 when both masks are empty. */
export function intersectionOverUnion(first: Plane, second: Plane): number {
  let both = 0;
  let either = 0;
  for (let pixel = 0; pixel < first.values.length; pixel++) {
    both += first.values[pixel] & second.values[pixel];
    either += first.values[pixel] | second.values[pixel];
  }
  return either === 0 ? 1 : both / either;
}

export function scoreFrame({ edge, mask }: Sighting, truth: Truth): FrameScore {
  const angleDeg = ({ x0, x1 }: SeenLine): number =>
    Math.atan(((x1 - x0) * truth.size.width) / truth.size.height) / RAD_PER_DEG;
  const lateralOf = ({ x1 }: SeenLine): number => Math.abs((edge?.line.x1 ?? 0) - x1);
  const { line: first, otherLine } = truth;
  const line = first && otherLine && lateralOf(otherLine) < lateralOf(first) ? otherLine : first;
  return {
    iou: truth.mask && intersectionOverUnion(enlargeMask(mask, truth.mask), truth.mask),
    labelled: truth.line === undefined ? undefined : truth.line ? 'line' : 'no edge',
    given: edge !== undefined,
    error:
      edge && line
        ? {
            lateral: lateralOf(line),
            angularDeg: Math.abs(angleDeg(edge.line) - angleDeg(line)),
            misleading: isMisleading(edge.line, line),
          }
        : undefined,
  };
}

export function summarise(frames: readonly FrameScore[]): Scores {
  const meanOf = (pick: (frame: FrameScore) => number | boolean | undefined): number | null => {
    const values = frames.map(pick).filter((value) => value !== undefined);
    return values.length > 0 ? rounded(mean(values.map(Number)), 4) : null;
  };
  return {
    frames: frames.length,
    lines: frames.filter(({ error }) => error).length,
    iou: meanOf(({ iou }) => iou),
    found: meanOf(({ labelled, given }) => (labelled === 'line' ? given : undefined)),
    lateralError: meanOf(({ error }) => error?.lateral),
    angularErrorDeg: meanOf(({ error }) => error?.angularDeg),
    misleading: meanOf(({ error }) => error?.misleading),
    falseLines: meanOf(({ labelled, given }) => (labelled === 'no edge' ? given : undefined)),
  };
}
