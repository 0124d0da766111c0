// The simulator's own pinhole camera. Guidance has a separate projection, so a mistake in one cannot hide in the other.
import type { Size } from '../contract/picture.ts';

export type Vector = readonly [number, number, number];

/** How the camera and header are mounted on the combine. */
export interface Rig {
  readonly headerWidthM: number;
  readonly cameraHeightM: number;
  /** To the right of the header's centre. */
  readonly cameraOffsetM: number;
  readonly cameraSetbackM: number;
  /** Down from level. */
  readonly pitchRad: number;
  /** To the right of straight ahead. */
  readonly yawRad: number;
  /** Positive drops the camera's right side. */
  readonly rollRad: number;
  readonly fieldOfViewRad: number;
}

/** The middle of the cutter bar in the field, and the machine's moving parts. */
export interface Pose {
  readonly xM: number;
  readonly yM: number;
  /** To the right of the pass's direction. */
  readonly headingRad: number;
  readonly timeS: number;
  readonly headerLiftM: number;
  /** The size of the cab's shaking. */
  readonly vibrationRad: number;
}

/** A point given right of, ahead of and above the middle of the cutter bar, in the field's frame. */
export function onMachine(pose: Pose, rightM: number, aheadM: number, upM: number): Vector {
  const sin = Math.sin(pose.headingRad);
  const cos = Math.cos(pose.headingRad);
  return [pose.xM + rightM * cos + aheadM * sin, pose.yM - rightM * sin + aheadM * cos, upM];
}

function blend(first: Vector, firstShare: number, second: Vector, secondShare: number): Vector {
  const axis = (index: number): number => first[index] * firstShare + second[index] * secondShare;
  return [axis(0), axis(1), axis(2)];
}

export class CabCamera {
  readonly size: Size;
  readonly focalPx: number;
  readonly position: Vector;
  readonly right: Vector;
  readonly down: Vector;
  readonly forward: Vector;
  /** Where `project` leaves its answer, since it runs tens of thousands of times a frame. */
  column = 0.5;
  row = 0.5;
  pixelsPerM = 0.5;

  constructor(rig: Rig, pose: Pose, size: Size) {
    const shake = (slowHz: number, fastHz: number): number =>
      pose.vibrationRad *
      (Math.sin(2 * Math.PI * slowHz * pose.timeS) + 0.4 * Math.sin(2 * Math.PI * fastHz * pose.timeS));
    const yawRad = pose.headingRad + rig.yawRad + 0.3 * shake(0.7, 6.1);
    const pitchRad = rig.pitchRad + shake(1.3, 8.3);
    const rollRad = rig.rollRad + 0.7 * shake(0.9, 5.3);
    const ahead: Vector = [Math.sin(yawRad), Math.cos(yawRad), 0];
    const levelRight: Vector = [Math.cos(yawRad), -Math.sin(yawRad), 0];
    const levelDown = blend(ahead, -Math.sin(pitchRad), [0, 0, -1], Math.cos(pitchRad));
    this.size = size;
    this.focalPx = size.width / 2 / Math.tan(rig.fieldOfViewRad / 2);
    this.position = onMachine(pose, rig.cameraOffsetM, -rig.cameraSetbackM, rig.cameraHeightM);
    this.forward = blend(ahead, Math.cos(pitchRad), [0, 0, -1], Math.sin(pitchRad));
    this.right = blend(levelRight, Math.cos(rollRad), levelDown, Math.sin(rollRad));
    this.down = blend(levelRight, -Math.sin(rollRad), levelDown, Math.cos(rollRad));
  }

  /** The direction seen at a point of the picture, scaled to one metre of depth. */
  ray(column: number, row: number): Vector {
    const across = (column - this.size.width / 2) / this.focalPx;
    const below = (row - this.size.height / 2) / this.focalPx;
    return blend(this.forward, 1, blend(this.right, across, this.down, below), 1);
  }

  /** Sets `column`, `row` and `pixelsPerM`; false for a point behind the camera. */
  project(xM: number, yM: number, zM: number): boolean {
    const { position, forward, right, down } = this;
    const x = xM - position[0];
    const y = yM - position[1];
    const z = zM - position[2];
    const depthM = x * forward[0] + y * forward[1] + z * forward[2];
    this.pixelsPerM = this.focalPx / depthM;
    this.column = this.size.width / 2 + (x * right[0] + y * right[1] + z * right[2]) * this.pixelsPerM;
    this.row = this.size.height / 2 + (x * down[0] + y * down[1] + z * down[2]) * this.pixelsPerM;
    return depthM > 0.2;
  }
}
