// From each published network's outputs to a sighting.
import { BACKGROUND, UNCUT, type Plane } from '../../contract/picture.ts';
import type { Tensors } from '../../contract/session.ts';
import type { Edge, Line, Sighting } from '../../contract/sighting.ts';
import type { Interpreter } from '../../vision/interpreter.ts';
import { columnAt } from '../../vision/line.ts';
import type { PublishedCard } from './card.ts';
import { houghEdge } from './hough-edge.ts';
import { removeIslands } from './islands.ts';
import { chancePlane, planeInputs } from './planes.ts';
import { laneBetweenRows } from './sliding-windows.ts';

export { publishedCardSchema, type PublishedCard } from './card.ts';

/** No published method says how sure it is, so none of their lines may pass for a sure one. */
const UNKNOWN_CONFIDENCE = 0.5;
const BOUNDARY_POINTS = 16;

/** The line head's outputs span the picture's width and one more on either side. */
export const toLineOutput = (x: number): number => (x + 1) / 3;
const fromLineOutput = (output: number): number => 3 * output - 1;

const evenPlane = (level: number): Plane => ({ width: 2, height: 2, values: new Uint8Array(4).fill(level) });

function meanLevel({ values }: Plane): number {
  let total = 0;
  for (let cell = 0; cell < values.length; cell++) total += values[cell];
  return total / values.length;
}

function sightingOf(edge: Edge | undefined, mask: Plane, fieldMask = evenPlane(255)): Sighting {
  const seen = { mask, fieldMask, cropShare: Math.min(1, meanLevel(mask) / Math.max(1, meanLevel(fieldMask))) };
  return edge ? { ...seen, edge, confidence: UNKNOWN_CONFIDENCE } : { ...seen, reason: 'no-edge', confidence: 0 };
}

export function wholeLine(line: Line): Edge {
  const rows = Array.from({ length: BOUNDARY_POINTS }, (_, at) => at / (BOUNDARY_POINTS - 1));
  return { line, boundary: rows.map((y) => ({ x: columnAt(line, y), y })) };
}

function sightingFrom(card: PublishedCard, { chances, line }: Tensors): Sighting {
  if (card.method === 'deeplab-line') {
    const [x0, x1] = Array.from(line.data, fromLineOutput);
    return sightingOf(wholeLine({ x0, x1 }), card.decoder ? chancePlane(chances, UNCUT) : evenPlane(0));
  }
  const mask = chancePlane(chances, UNCUT);
  if (card.method === 'multi-roi') {
    const lane = laneBetweenRows(mask, card.windows);
    return sightingOf(lane && wholeLine(lane), mask);
  }
  removeIslands(mask);
  const background = chancePlane(chances, BACKGROUND);
  return sightingOf(houghEdge(mask), mask, { ...background, values: background.values.map((level) => 255 - level) });
}

export function publishedInterpreter(card: PublishedCard): Interpreter {
  return { inputsFor: planeInputs(card.input), sightingFrom: ({ outputs }) => sightingFrom(card, outputs) };
}
