import { RAD_PER_DEG } from '../contract/numbers.ts';
import type { Geometry } from '../contract/settings.ts';
import type { PicturePoint } from '../contract/sighting.ts';

/** From the middle of the cutter bar. */
export interface MachinePoint {
  readonly rightM: number;
  readonly aheadM: number;
}

/** Rays closer to level than this never meet the field within a useful distance. */
const MIN_DROP = 0.01;

/** A pinhole camera that looks straight ahead, pitched and rolled so that the horizon lies where the set-up puts it. */
export class CameraModel {
  readonly geometry: Geometry;
  /** Height over width. */
  readonly aspect: number;
  /** In picture widths. */
  readonly #focal: number;
  /** Down from level. */
  readonly pitchRad: number;
  readonly #tiltRad: number;

  constructor(geometry: Geometry, aspect: number) {
    this.geometry = geometry;
    this.aspect = aspect;
    this.#focal = 0.5 / Math.tan((geometry.fieldOfViewDeg * RAD_PER_DEG) / 2);
    this.#tiltRad = geometry.horizonTiltDeg * RAD_PER_DEG;
    this.pitchRad = Math.atan(((0.5 - geometry.horizonY) * aspect * Math.cos(this.#tiltRad)) / this.#focal);
  }

  /** The `horizonY` that would give this camera another pitch. */
  horizonYAt(pitchRad: number): number {
    return 0.5 - (this.#focal * Math.tan(pitchRad)) / (this.aspect * Math.cos(this.#tiltRad));
  }

  /** Where a point of the picture lies on the level plane at this height; nothing at or above the horizon. */
  toMachine({ x, y }: PicturePoint, heightM: number): MachinePoint | undefined {
    const { cameraHeightM, cameraOffsetM, cameraSetbackM } = this.geometry;
    const [right, below] = turned((x - 0.5) / this.#focal, ((y - 0.5) * this.aspect) / this.#focal, -this.#tiltRad);
    const [ahead, drop] = turned(1, below, this.pitchRad);
    if (drop < MIN_DROP) return undefined;
    const reachM = (cameraHeightM - heightM) / drop;
    return { rightM: cameraOffsetM + right * reachM, aheadM: ahead * reachM - cameraSetbackM };
  }

  /** Nothing for a point behind the camera. */
  toPicture({ rightM, aheadM }: MachinePoint, heightM: number): PicturePoint | undefined {
    const { cameraHeightM, cameraOffsetM, cameraSetbackM } = this.geometry;
    const [depthM, belowM] = turned(aheadM + cameraSetbackM, cameraHeightM - heightM, -this.pitchRad);
    if (depthM <= 0.01) return undefined;
    const [right, below] = turned((rightM - cameraOffsetM) / depthM, belowM / depthM, this.#tiltRad);
    return { x: 0.5 + right * this.#focal, y: 0.5 + (below * this.#focal) / this.aspect };
  }
}

/** Turned from the first axis towards the second. */
function turned(first: number, second: number, angleRad: number): [number, number] {
  const [sin, cos] = [Math.sin(angleRad), Math.cos(angleRad)];
  return [first * cos - second * sin, first * sin + second * cos];
}
