// From a network's output to a line, or to the reason why there is none.
import type { Picture, Size } from '../contract/picture.ts';
import type { CropSide, NoEdgeReason, Sighting } from '../contract/sighting.ts';
import { findBoundary, type Boundary } from './boundary.ts';
import { classGrid, isField, maskOut, masksOf, type ClassGrid } from './class-grid.ts';
import { confidenceOf, gatherEvidence, type Calibration, type Evidence } from './evidence.ts';
import { exposureFault } from './exposure.ts';

/** A cab camera sees more field than this, even with sky and header in view. */
const MIN_FIELD_SHARE = 0.15;
/** A field is solid crop, or solid stubble, when the other holds less than this share of it. */
const SOLID_SHARE = 0.04;

export interface NetworkOutput {
  readonly size: Size;
  readonly scores: Float32Array;
  /** On a grid of half the size. */
  readonly strangeness: Float32Array;
}

/** What a model needs in order to know when it cannot be trusted. */
export interface Caution {
  readonly calibration: Calibration;
  readonly minConfidence: number;
  readonly maxStrangeness: number;
}

/** What is known before looking. */
export interface ReadingAids {
  /** With two edges in view, keep to the one that has the crop on this side. */
  readonly followedSide?: CropSide;
  readonly maskedBlocks?: readonly number[];
}

/** All that is seen in a frame, before it is judged. */
export interface Reading {
  readonly grid: ClassGrid;
  readonly fieldShare: number;
  readonly cropShare: number;
  readonly strangeness: number;
  readonly candidate?: { readonly boundary: Boundary; readonly evidence: Evidence };
}

export function readOutput(output: NetworkOutput, aids: ReadingAids = {}): Reading {
  const grid = classGrid(output.scores, output.size);
  maskOut(grid, aids.maskedBlocks ?? []);
  const { width, height } = grid;
  let fieldCells = 0;
  let crop = 0;
  let strangenessTotal = 0;
  for (let row = 0, cell = 0; row < height; row++) {
    for (let column = 0; column < width; column++, cell++) {
      if (!isField(grid, cell)) continue;
      fieldCells++;
      crop += grid.uncut[cell] / (grid.uncut[cell] + grid.harvested[cell]);
      strangenessTotal += output.strangeness[(row >> 1) * (width >> 1) + (column >> 1)];
    }
  }
  const strangeness = strangenessTotal / Math.max(1, fieldCells);
  const boundary = findBoundary(grid, aids.followedSide);
  return {
    grid,
    fieldShare: fieldCells / (width * height),
    cropShare: crop / Math.max(1, fieldCells),
    strangeness,
    candidate: boundary && { boundary, evidence: gatherEvidence(grid, boundary, strangeness) },
  };
}

/** Why no line in this frame could be trusted, however clear. */
export function vetoOf(picture: Picture, reading: Reading, maxStrangeness: number): NoEdgeReason | undefined {
  const fault = exposureFault(picture);
  if (fault) return fault;
  if (reading.fieldShare < MIN_FIELD_SHARE) return 'no-field';
  return reading.strangeness > maxStrangeness ? 'unfamiliar-field' : undefined;
}

/** True when the network is sure of nearly every cell of the field, one way or the other. */
function isClear({ grid, fieldShare }: Reading): boolean {
  const doubtful = grid.margin.filter((margin, cell) => Math.abs(margin) < 1.5 && isField(grid, cell)).length;
  return doubtful < 0.15 * fieldShare * grid.margin.length;
}

export function judge(picture: Picture, reading: Reading, caution: Caution): Sighting {
  const { candidate, cropShare } = reading;
  const seen = { ...masksOf(reading.grid), cropShare };
  const veto = vetoOf(picture, reading, caution.maxStrangeness);
  if (veto) return { ...seen, confidence: 0, reason: veto };
  const confidence = candidate ? confidenceOf(candidate.evidence, caution.calibration) : 0;
  if (candidate && confidence >= caution.minConfidence) {
    const { fit, cropSide, points } = candidate.boundary;
    return { ...seen, confidence, edge: { line: { x0: fit.x0, x1: fit.x1, cropSide }, boundary: points } };
  }
  const solid = Math.min(cropShare, 1 - cropShare) < SOLID_SHARE;
  return { ...seen, confidence, reason: solid || isClear(reading) ? 'no-edge' : 'unfamiliar-field' };
}
