import { mean, sum } from '../contract/numbers.ts';
import type { Line, PicturePoint } from '../contract/sighting.ts';

export function columnAt({ x0, x1 }: Line, y: number): number {
  return x0 + (x1 - x0) * y;
}

export function scaledLine<AnyLine extends Line>(line: AnyLine, factor: number): AnyLine {
  return { ...line, x0: line.x0 * factor, x1: line.x1 * factor };
}

export interface LineFit extends Line {
  /** Root mean square of the points' sideways distances from the line. */
  readonly scatter: number;
  /** How many times that scatter `x1` can be off: small for points that span the picture, large for a far stub. */
  readonly leverage: number;
}

/** Least squares of x on y. Needs points in two rows or more. */
export function fitLine(points: readonly PicturePoint[]): LineFit {
  const meanX = mean(points.map(({ x }) => x));
  const meanY = mean(points.map(({ y }) => y));
  const spreadY = sum(points.map(({ y }) => (y - meanY) ** 2));
  const slope = sum(points.map(({ x, y }) => (x - meanX) * (y - meanY))) / spreadY;
  const line = { x0: meanX - slope * meanY, x1: meanX + slope * (1 - meanY) };
  return {
    ...line,
    scatter: Math.sqrt(mean(points.map(({ x, y }) => (x - columnAt(line, y)) ** 2))),
    leverage: Math.sqrt(1 + ((1 - meanY) ** 2 * points.length) / spreadY),
  };
}

/** Leaves out the furthest point, again and again, until none is more than `maxMiss` to the side of the line. */
export function steadyFit(
  points: readonly PicturePoint[],
  rule: { minPoints: number; maxMiss: number },
): Line | undefined {
  if (points.length < rule.minPoints) return undefined;
  const { x0, x1 } = fitLine(points);
  const misses = points.map(({ x, y }) => Math.abs(x - columnAt({ x0, x1 }, y)));
  const worst = Math.max(...misses);
  return worst <= rule.maxMiss ? { x0, x1 } : steadyFit(points.toSpliced(misses.indexOf(worst), 1), rule);
}

export function midway(first: Line, second: Line): Line {
  return { x0: (first.x0 + second.x0) / 2, x1: (first.x1 + second.x1) / 2 };
}
