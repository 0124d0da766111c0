// From the row network's outputs to a line, or to the reason why there is none.
import { z } from 'zod';
import { ROW_TARGETS, cardBasics, inputSidePx } from '../contract/card.ts';
import type { Plane } from '../contract/picture.ts';
import type { FloatTensor } from '../contract/session.ts';
import type { Edge, Line, Sighting } from '../contract/sighting.ts';
import { exposureFault } from './exposure.ts';
import type { Interpreter } from './interpreter.ts';
import { isMidway } from './lane-check.ts';
import { columnAt } from './line.ts';
import type { Pass } from './network.ts';
import { PATCH_PX, rowPlanesShape, writeRowPlanes } from './row-planes.ts';

const TRACE_POINTS = 12;
/** A line is traced over the picture's lower third at least, whatever the mask says. */
const LOWEST_TOP = 2 / 3;
export const NO_ROWS: Plane = { width: 2, height: 2, values: new Uint8Array(4) };
export const ALL_FIELD: Plane = { width: 2, height: 2, values: new Uint8Array(4).fill(255) };

const sidePx = inputSidePx.multipleOf(PATCH_PX);
export const rowCardSchema = cardBasics.extend({
  mode: z.literal('row'),
  target: z.enum(ROW_TARGETS),
  input: z.object({ width: sidePx, height: sidePx, features: z.literal('colour-1') }),
  /** Whether it was trained with the auxiliary task, and so gives a mask. */
  auxiliaryMask: z.boolean(),
  minConfidence: z.number().min(0).max(1),
});
export type RowCard = z.infer<typeof rowCardSchema>;

function maskOf({ data, dims: [, , height, width] }: FloatTensor): { mask: Plane; cropShare: number; top: number } {
  const values = new Uint8Array(data.length);
  let first = -1;
  let count = 0;
  for (let cell = 0; cell < values.length; cell++) {
    values[cell] = 255 * data[cell] + 0.5;
    if (data[cell] > 0.5 && count++ === 0) first = cell;
  }
  const top = first < 0 ? LOWEST_TOP : Math.min(LOWEST_TOP, Math.floor(first / width) / height);
  return { mask: { width, height, values }, cropShare: count / values.length, top };
}

/** From the height at which the rows begin, since a low camera's line runs on into the sky. */
export function traced(line: Line, top: number): Edge {
  const boundary = Array.from({ length: TRACE_POINTS }, (_, index) => {
    const y = top + ((1 - top) * index) / (TRACE_POINTS - 1);
    return { x: columnAt(line, y), y };
  });
  return { line, boundary };
}

/** A model that was taught a field's lanes has been shown where they lie, and its mask has not been shown the rows. */
function needsNoRows({ method, auxiliaryMask }: RowCard): boolean {
  return method === 'teach' || !auxiliaryMask;
}

function readRow({ picture, outputs }: Pass, card: RowCard): Sighting {
  const { top, ...rows } = 'rows' in outputs ? maskOf(outputs.rows) : { mask: NO_ROWS, cropShare: 0, top: 0 };
  const seen = { ...rows, fieldMask: ALL_FIELD };
  const fault = exposureFault(picture);
  if (fault) return { ...seen, confidence: 0, reason: fault };
  const [x0, x1] = outputs.line.data;
  const [confidence, presence] = outputs.chances.data;
  const edge = traced({ x0, x1 }, top);
  if (card.target === 'lane' && presence > 0.5 && !(isMidway(edge.line, seen.mask) ?? needsNoRows(card)))
    return { ...seen, confidence: 0, reason: 'unfamiliar-field' };
  if (confidence >= card.minConfidence) return { ...seen, confidence, edge };
  return { ...seen, confidence, doubtfulEdge: edge, reason: presence > 0.5 ? 'unfamiliar-field' : 'no-row' };
}

export function rowInterpreter(card: RowCard): Interpreter {
  const dims = rowPlanesShape(card.input, 1);
  const planes = new Float32Array(dims[1] * dims[2] * dims[3]);
  return {
    inputsFor: (picture) => ({ planes: { data: writeRowPlanes(picture, planes), dims } }),
    sightingFrom: (pass) => readRow(pass, card),
  };
}
