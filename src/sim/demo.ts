// The demonstration: an endless wheat field, and a driver who wanders so that there are hints to see.
import { RAD_PER_DEG, clamp } from '../contract/numbers.ts';
import type { Size } from '../contract/picture.ts';
import type { Pose, Rig } from './cab-camera.ts';
import { cuttingXM, type CabScene } from './cab-view.ts';
import { Combine, geometryOf } from './combine.ts';
import type { Field } from './field.ts';

export const DEMO_SIZE: Size = { width: 854, height: 480 };
const SPEED_M_PER_S = 1.5;
const OVERLAP_M = 0.15;
const PERSON_STEER_RAD = 9 * RAD_PER_DEG;
/** The wandering driver takes the wheel back after this long. */
const HANDS_OFF_S = 12;

export const DEMO_RIG: Rig = {
  headerWidthM: 6,
  cameraHeightM: 3.6,
  cameraOffsetM: 0,
  cameraSetbackM: 3,
  pitchRad: 18 * RAD_PER_DEG,
  yawRad: 0,
  rollRad: 0,
  fieldOfViewRad: 84 * RAD_PER_DEG,
};

export const DEMO_FIELD: Field = {
  seed: 4,
  layout: {
    cropSide: 'right',
    cropHeightM: 0.8,
    bendM: 1.2,
    bendLengthM: 260,
    cropWidthM: Infinity,
    startYM: -Infinity,
    endYM: Infinity,
  },
  look: {
    crop: 'wheat',
    cropColour: [208, 166, 88],
    stubbleColour: [222, 196, 134],
    soilColour: [116, 90, 60],
    earLengthM: 0.1,
    earContrast: 0.9,
    rowSpacingM: 0.22,
    rowContrast: 0.6,
    swathSpacingM: 5.85,
    swathWidthM: 1.4,
    tramlines: true,
    lodging: 0,
  },
  light: {
    tint: [1.02, 1, 0.97],
    skyColour: [88, 146, 216],
    hazeColour: [216, 224, 230],
    visibilityM: 700,
    cloudiness: 0.15,
    shadowSlope: -0.7,
    shadowDepth: 0.35,
    dust: 0,
  },
};

export const DEMO_GEOMETRY = geometryOf(DEMO_RIG, DEMO_SIZE.height / DEMO_SIZE.width, OVERLAP_M);

/** A combine whose driver wanders about a line, unless a person takes the wheel. */
export class Wanderer {
  readonly #combine: Combine;
  readonly #lineXM: (yM: number) => number;
  readonly #reachM: number;
  #timeS = 0;
  #direction = 0;
  #steeredAtS = -Infinity;

  constructor(lineXM: (yM: number) => number, reachM: number) {
    this.#combine = new Combine({ xM: lineXM(0), yM: 0, headingRad: 0 });
    this.#lineXM = lineXM;
    this.#reachM = reachM;
  }

  /** A person's hand on the wheel: -1 left, 1 right, 0 straight. */
  steer(direction: number): void {
    this.#direction = direction;
    this.#steeredAtS = this.#timeS;
  }

  move(elapsedS: number): Pose {
    const timeS = (this.#timeS += elapsedS);
    const { xM, yM, headingRad } = this.#combine.place;
    const wanderM = this.#reachM * (Math.sin(timeS / 3.2) + 0.4 * Math.sin(timeS / 7.7));
    const wantedHeadingRad = Math.atan((this.#lineXM(yM + 5) + wanderM - xM) / 5);
    const wanderingRad = clamp(wantedHeadingRad, -0.4, 0.4) - headingRad;
    const steerRad = timeS - this.#steeredAtS < HANDS_OFF_S ? this.#direction * PERSON_STEER_RAD : wanderingRad;
    this.#combine.advance(steerRad, SPEED_M_PER_S, elapsedS);
    return {
      ...this.#combine.place,
      timeS,
      headerLiftM: 0.04 + 0.04 * Math.sin(timeS / 2),
      vibrationRad: 0.06 * RAD_PER_DEG,
    };
  }
}

export class DemoDrive extends Wanderer {
  constructor() {
    super((yM) => cuttingXM(DEMO_FIELD, DEMO_RIG, yM, OVERLAP_M), 0.3);
  }

  advance(elapsedS: number): CabScene {
    return { field: DEMO_FIELD, rig: DEMO_RIG, pose: this.move(elapsedS) };
  }
}
