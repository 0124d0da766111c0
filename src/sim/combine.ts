import { RAD_PER_DEG, clamp } from '../contract/numbers.ts';
import type { Geometry } from '../contract/settings.ts';
import type { Pose, Rig } from './cab-camera.ts';

const WHEELBASE_M = 3.7;
/** From the front axle to the cutter bar. */
const HEADER_REACH_M = 3.5;
const MAX_STEER_RAD = 35 * RAD_PER_DEG;
const MAX_STEER_RATE_RAD_PER_S = 25 * RAD_PER_DEG;

/** A combine steers with its rear wheels: the front axle rolls straight on, and the header swings about it. */
export class Combine {
  headingRad: number;
  #axleXM: number;
  #axleYM: number;
  #steerRad = 0;

  /** At the middle of the cutter bar. */
  constructor({ xM, yM, headingRad }: Pick<Pose, 'xM' | 'yM' | 'headingRad'>) {
    this.headingRad = headingRad;
    this.#axleXM = xM - HEADER_REACH_M * Math.sin(headingRad);
    this.#axleYM = yM - HEADER_REACH_M * Math.cos(headingRad);
  }

  get place(): Pick<Pose, 'xM' | 'yM' | 'headingRad'> {
    return {
      xM: this.#axleXM + HEADER_REACH_M * Math.sin(this.headingRad),
      yM: this.#axleYM + HEADER_REACH_M * Math.cos(this.headingRad),
      headingRad: this.headingRad,
    };
  }

  /** Positive steering turns right. */
  advance(wantedSteerRad: number, speedMPerS: number, elapsedS: number): void {
    const reachRad = MAX_STEER_RATE_RAD_PER_S * elapsedS;
    this.#steerRad += clamp(clamp(wantedSteerRad, -MAX_STEER_RAD, MAX_STEER_RAD) - this.#steerRad, -reachRad, reachRad);
    const distanceM = speedMPerS * elapsedS;
    const turnRad = (distanceM * Math.tan(this.#steerRad)) / WHEELBASE_M;
    this.#axleXM += distanceM * Math.sin(this.headingRad + turnRad / 2);
    this.#axleYM += distanceM * Math.cos(this.headingRad + turnRad / 2);
    this.headingRad += turnRad;
  }
}

/** What a careful person would enter in Setup for this rig. A set-up cannot express the camera's yaw. */
export function geometryOf(rig: Rig, aspect: number, overlapM: number): Geometry {
  const focalHeights = 0.5 / Math.tan(rig.fieldOfViewRad / 2) / aspect;
  return {
    headerWidthM: rig.headerWidthM,
    cameraHeightM: rig.cameraHeightM,
    cameraOffsetM: rig.cameraOffsetM,
    cameraSetbackM: rig.cameraSetbackM,
    overlapM,
    fieldOfViewDeg: rig.fieldOfViewRad / RAD_PER_DEG,
    horizonY: 0.5 - (focalHeights * Math.tan(rig.pitchRad)) / Math.cos(rig.rollRad),
    horizonTiltDeg: -rig.rollRad / RAD_PER_DEG,
    maskedBlocks: [],
  };
}
