import { MAX_LIGHTS, type Measures } from '../contract/advice.ts';
import { clamp } from '../contract/numbers.ts';
import type { Geometry, Trim } from '../contract/settings.ts';
import type { CropSide } from '../contract/sighting.ts';
import { towardsCrop, type GroundEdge } from './ground-edge.ts';

/** A driver who steers for where the header will be eases off before reaching the line, and so does not weave. */
const LOOK_AHEAD_M = 3;
/** Further off than this, the hint may ease but never points away from the line. */
const CLEARLY_OFF_M = 0.08;
const MIN_SHARE_OF_OFFSET = 0.3;
/** A light changes only once the hint is this far past the middle of its step, so that the bar does not flicker. */
const HYSTERESIS_STEPS = 0.2;

export const NO_TRIM: Trim = { offsetM: 0, headingRad: 0 };

/** Where the line should pass the cutter bar: an edge just inside the header's tip, and a row or lane under the camera. */
export function aimRightM({ headerWidthM, overlapM, cameraOffsetM }: Geometry, cropSide: CropSide | undefined): number {
  return cropSide ? -towardsCrop(cropSide) * (headerWidthM / 2 - overlapM) : cameraOffsetM;
}

/** The trim that makes this edge read as exactly right. */
export function trimFor(edge: GroundEdge, cropSide: CropSide | undefined, geometry: Geometry): Trim {
  return { offsetM: edge.rightM - aimRightM(geometry, cropSide), headingRad: edge.headingRad };
}

export function measure(edge: GroundEdge, cropSide: CropSide | undefined, geometry: Geometry, trim: Trim): Measures {
  const offsetM = edge.rightM - aimRightM(geometry, cropSide) - trim.offsetM;
  const headingRad = edge.headingRad - trim.headingRad;
  const aheadM = offsetM + LOOK_AHEAD_M * Math.tan(headingRad);
  const sign = Math.sign(offsetM);
  const steerM =
    Math.abs(offsetM) > CLEARLY_OFF_M ? sign * Math.max(sign * aheadM, MIN_SHARE_OF_OFFSET * sign * offsetM) : aheadM;
  return { offsetM, headingRad, steerM, bendRadPerM: edge.bendRadPerM };
}

export function lightsFor(steerM: number, stepM: number, litBefore: number): number {
  const steps = clamp(steerM / stepM, -MAX_LIGHTS, MAX_LIGHTS);
  return Math.abs(steps - litBefore) < 0.5 + HYSTERESIS_STEPS ? litBefore : Math.round(steps) || 0;
}

/** Standing crop left beyond the header's tip; negative for header that cuts nothing. */
export function missedM({ offsetM }: Measures, cropSide: CropSide, { overlapM }: Geometry): number {
  return -towardsCrop(cropSide) * offsetM - overlapM;
}
