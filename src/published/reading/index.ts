// From each published network's outputs to a sighting.
import { BACKGROUND, UNCUT, type Plane } from '../../contract/picture.ts';
import type { Tensors } from '../../contract/session.ts';
import type { Edge, Sighting } from '../../contract/sighting.ts';
import type { Interpreter } from '../../vision/interpreter.ts';
import { ALL_FIELD, NO_ROWS, traced } from '../../vision/read-row.ts';
import type { PublishedCard } from './card.ts';
import { houghEdge } from './hough-edge.ts';
import { removeIslands } from './islands.ts';
import { chancePlane, planeInputs } from './planes.ts';
import { laneBetweenRows } from './sliding-windows.ts';

export { publishedCardSchema, type PublishedCard } from './card.ts';

/** No published method says how sure it is, so none of their lines may pass for a sure one. */
const UNKNOWN_CONFIDENCE = 0.5;

/** The line head's outputs span the picture's width and one more on either side. */
export const toLineOutput = (x: number): number => (x + 1) / 3;
const fromLineOutput = (output: number): number => 3 * output - 1;

function meanLevel({ values }: Plane): number {
  let total = 0;
  for (let cell = 0; cell < values.length; cell++) total += values[cell];
  return total / values.length;
}

function sightingOf({ mode }: PublishedCard, edge: Edge | undefined, mask: Plane, fieldMask = ALL_FIELD): Sighting {
  const seen = { mask, fieldMask, cropShare: Math.min(1, meanLevel(mask) / Math.max(1, meanLevel(fieldMask))) };
  return edge
    ? { ...seen, edge, confidence: UNKNOWN_CONFIDENCE }
    : { ...seen, reason: mode === 'edge' ? 'no-edge' : 'no-row', confidence: 0 };
}

function sightingFrom(card: PublishedCard, { chances, line }: Tensors): Sighting {
  if (card.method === 'deeplab-line') {
    const [x0, x1] = Array.from(line.data, fromLineOutput);
    return sightingOf(card, traced({ x0, x1 }, 0), card.decoder ? chancePlane(chances, UNCUT) : NO_ROWS);
  }
  const mask = chancePlane(chances, UNCUT);
  if (card.method === 'multi-roi') {
    const lane = laneBetweenRows(mask, card.windows);
    return sightingOf(card, lane && traced(lane, 0), mask);
  }
  removeIslands(mask);
  const background = chancePlane(chances, BACKGROUND);
  return sightingOf(card, houghEdge(mask), mask, {
    ...background,
    values: background.values.map((level) => 255 - level),
  });
}

export function publishedInterpreter(card: PublishedCard): Interpreter {
  return { inputsFor: planeInputs(card.input), sightingFrom: ({ outputs }) => sightingFrom(card, outputs) };
}
