// From a network's output to a line, or to the reason why there is none.
import type { Picture, Size } from '../contract/picture.ts';
import type { CropSide, NoEdgeReason, Sighting } from '../contract/sighting.ts';
import { findBoundary, type Boundary } from './boundary.ts';
import { classGrid, isField, maskOut, masksOf, type ClassGrid } from './class-grid.ts';
import { contrastSides } from './contrast.ts';
import {
  MAX_KNOWN_STRANGENESS,
  confidenceOf,
  fieldKindOf,
  gatherEvidence,
  type Calibration,
  type Evidence,
} from './evidence.ts';
import { exposureFault } from './exposure.ts';
import { strangenessOf, type Familiar } from './familiarity.ts';
import { sharpen } from './sharpen.ts';

/** A cab camera sees more field than this, even with sky and header in view. */
const MIN_FIELD_SHARE = 0.15;
/** Views of a known field score about 0.3, other cereal fields 1 to 3, and green crops or bare soil 2 and more. */
const MAX_STRANGENESS = 3.5;
/** The network is sure of a cell beyond these log odds, and of a field with no more than this share in doubt. */
const SURE_MARGIN = 1;
const MAX_UNSURE_SHARE = 0.2;
const MIN_CONFIDENCE_TO_DISPUTE = 0.5;

export interface NetworkOutput {
  readonly picture: Picture;
  readonly size: Size;
  /** The planes that the network was given. */
  readonly texture: Float32Array;
  readonly scores: Float32Array;
}

/** The network's own reading comes first; where that is in doubt, the sides are compared with each other. */
export const LOOKS = ['direct', 'compared'] as const;
export type Look = (typeof LOOKS)[number];

/** What a model needs in order to know when it cannot be trusted. */
export interface Caution {
  readonly calibrations: Record<Look, Calibration>;
  /** The bars that keep wrong lines rare, in a field that was trained on and in any other. */
  readonly minConfidence: Record<'known' | 'new', number>;
  readonly familiar: Familiar;
}

/** What is known before looking. */
export interface ReadingAids {
  /** With two edges in view, keep to the one that has the crop on this side. */
  readonly followedSide?: CropSide;
  readonly maskedBlocks?: readonly number[];
}

export interface Candidate {
  readonly boundary: Boundary;
  readonly evidence: Evidence;
}

/** All that is seen in a frame, before it is judged. */
export class Reading {
  readonly grid: ClassGrid;
  readonly fieldShare: number;
  readonly #familiar: Familiar;
  readonly #picture: Picture;
  readonly #texture: Float32Array;
  readonly #followedSide: CropSide | undefined;

  constructor(output: NetworkOutput, familiar: Familiar, aids: ReadingAids = {}) {
    this.grid = classGrid(output.scores, output.size);
    maskOut(this.grid, aids.maskedBlocks ?? []);
    this.#picture = output.picture;
    this.#familiar = familiar;
    this.#texture = output.texture;
    this.#followedSide = aids.followedSide;
    let fieldCells = 0;
    for (let cell = 0; cell < this.grid.margin.length; cell++) if (isField(this.grid, cell)) fieldCells++;
    this.fieldShare = fieldCells / this.grid.margin.length;
  }

  /** Why nothing can be read in this frame. */
  get veto(): NoEdgeReason | undefined {
    return exposureFault(this.#picture) ?? (this.fieldShare < MIN_FIELD_SHARE ? 'no-field' : undefined);
  }

  /** A field too strange gives no candidate, however clear its line. Nothing comes of comparing a field all of one kind. */
  look(look: Look): { grid: ClassGrid; strangeness: number; candidate?: Candidate } | undefined {
    const contrast = look === 'compared' ? contrastSides(this.grid, this.#texture) : undefined;
    if (look === 'compared' && !contrast) return undefined;
    const grid = contrast?.grid ?? this.grid;
    const strangeness = strangenessOf(this.#texture, grid, this.#familiar);
    const rough = strangeness > MAX_STRANGENESS ? undefined : findBoundary(grid, this.#followedSide);
    const boundary = rough && sharpen(rough, this.#picture);
    const facts = { strangeness, separation: contrast?.separation };
    return {
      grid,
      strangeness,
      candidate: boundary && { boundary, evidence: gatherEvidence(this.grid, boundary, facts) },
    };
  }
}

/** The share of the field's cells that pass a test of their log odds of crop. */
function fieldShareWhere(grid: ClassGrid, test: (margin: number) => boolean): number {
  let field = 0;
  let passed = 0;
  for (let cell = 0; cell < grid.margin.length; cell++) {
    if (!isField(grid, cell)) continue;
    field++;
    if (test(grid.margin[cell])) passed++;
  }
  return passed / Math.max(1, field);
}

function masksAndShare(grid: ClassGrid): Pick<Sighting, 'mask' | 'fieldMask' | 'cropShare'> {
  return { ...masksOf(grid), cropShare: fieldShareWhere(grid, (margin) => margin > 0) };
}

export function readEdge(output: NetworkOutput, caution: Caution, aids?: ReadingAids): Sighting {
  const reading = new Reading(output, caution.familiar, aids);
  const { veto } = reading;
  if (veto) return { ...masksAndShare(reading.grid), confidence: 0, reason: veto };
  let best: Pick<Sighting, 'confidence' | 'doubtfulEdge'> = { confidence: 0 };
  let shown = { grid: reading.grid, strangeness: 0 };
  let isUnsure = fieldShareWhere(reading.grid, (margin) => Math.abs(margin) < SURE_MARGIN) > MAX_UNSURE_SHARE;
  for (const look of LOOKS) {
    const seen = reading.look(look);
    if (!seen) continue;
    const { grid, candidate } = seen;
    const confidence = candidate ? confidenceOf(candidate.evidence, caution.calibrations[look]) : 0;
    if (candidate) {
      const { fit, cropSide, points } = candidate.boundary;
      const edge = { line: { x0: fit.x0, x1: fit.x1, cropSide }, boundary: points };
      if (confidence >= caution.minConfidence[fieldKindOf(candidate.evidence)])
        return { ...masksAndShare(grid), confidence, edge };
      if (confidence > best.confidence) best = { confidence, doubtfulEdge: edge };
    }
    // Near and far differ in any cab view. That is no reason to overrule a network that is sure of a field it knows.
    if (
      look === 'direct' ||
      isUnsure ||
      shown.strangeness > MAX_KNOWN_STRANGENESS ||
      confidence >= MIN_CONFIDENCE_TO_DISPUTE
    )
      shown = seen;
  }
  // With no line to give, it matters whether there is truly none or the model cannot tell.
  const { cropShare, ...masks } = masksAndShare(shown.grid);
  isUnsure ||= Math.abs(cropShare - fieldShareWhere(reading.grid, (margin) => margin > 0)) > MAX_UNSURE_SHARE;
  return {
    ...masks,
    cropShare,
    ...best,
    reason: isUnsure || shown.strangeness > MAX_STRANGENESS ? 'unfamiliar-field' : 'no-edge',
  };
}
