// A simulated driver follows the lightbar, and nothing else, through the rendered camera and the real guidance.
import type { Hint, Measures } from '../contract/advice.ts';
import { mean, rounded } from '../contract/numbers.ts';
import type { Picture, Size } from '../contract/picture.ts';
import { DEFAULT_SETTINGS, type Geometry } from '../contract/settings.ts';
import type { Sighting } from '../contract/sighting.ts';
import { Guide, type GuideSetup } from '../guidance/guide.ts';
import { NO_TRIM, lightsFor, measure } from '../guidance/steering.ts';
import { EdgeTracker } from '../vision/edge-tracker.ts';
import type { ReadingAids } from '../vision/read-edge.ts';
import { shrunk } from '../vision/shrink.ts';
import { renderCabView, type CabScene } from './cab-view.ts';
import { Combine, geometryOf } from './combine.ts';
import { edgeXM, type Field } from './field.ts';
import { OVERLAP_M, SPEED_M_PER_S, type Leg, type Place, type Scenario } from './scenarios.ts';

const CAMERA_SIZE: Size = { width: 640, height: 360 };
const ASPECT = CAMERA_SIZE.height / CAMERA_SIZE.width;
const FRAME_S = 0.1;
const REACTION_S = 0.5;
const STEER_RAD_PER_M = 0.35;
const { lightStepM } = DEFAULT_SETTINGS.preferences;
/** The error of the start, or of a turn, is not the guidance's. */
const SETTLING_S = 6;
/** A trial is lost beyond this error, or after this long without a hint that was owed. */
const LOST = { errorM: 0.75, silenceS: 5 };
const CLEARLY_OFF_M = 0.15;

export interface Eyes {
  readonly inputSize: Size;
  see(picture: Picture, aids: ReadingAids): Promise<Sighting>;
}

export interface TrialResult {
  readonly meanErrorM: number;
  readonly maxErrorM: number;
  readonly lost: boolean;
  /** Of the frames with an edge in view. */
  readonly guidedShare: number;
  /** The share of reported offsets within 5 cm + 5 % of the truth. */
  readonly trueOffsetShare: number;
  readonly framesClearlyOff: number;
  /** Of those. */
  readonly wrongSideFrames: number;
  /** The longest wait for a hint after the edge came into view. */
  readonly regainS: number;
}

/** Gives the hint for a scene. It is told when the driver taps "zero here". */
interface Adviser {
  hint(scene: CabScene, truth: Measures): Promise<Hint | undefined>;
  zero(atMs: number): void;
}

function trueMeasures({ layout }: Field, { xM, yM, headingRad }: Place, geometry: Geometry): Measures {
  let rightM = 0;
  for (let pass = 0; pass < 3; pass++)
    rightM = (edgeXM(layout, yM - rightM * Math.sin(headingRad)) - xM) / Math.cos(headingRad);
  const atYM = yM - rightM * Math.sin(headingRad);
  const edgeHeadingRad = Math.atan(edgeXM(layout, atYM + 0.5) - edgeXM(layout, atYM - 0.5));
  return measure(
    { rightM, headingRad: edgeHeadingRad - headingRad, bendRadPerM: 0 },
    layout.cropSide,
    geometry,
    NO_TRIM,
  );
}

function enteredSetup({ rig, legs, setupError }: Scenario): GuideSetup {
  const { pitchRad = 0, rollRad = 0, heightM = 0, offsetM = 0, cropHeightM = 0 } = setupError ?? {};
  const believed = {
    ...rig,
    pitchRad: rig.pitchRad + pitchRad,
    rollRad: rig.rollRad + rollRad,
    cameraHeightM: rig.cameraHeightM + heightM,
    cameraOffsetM: rig.cameraOffsetM + offsetM,
  };
  const geometry = geometryOf(believed, ASPECT, OVERLAP_M);
  return {
    geometry,
    trims: {},
    cropHeightM: legs[0].field.layout.cropHeightM + cropHeightM,
    sideLock: 'auto',
    lightStepM,
    paused: false,
  };
}

function cameraAdviser(scenario: Scenario, eyes: Eyes): Adviser {
  const setup = enteredSetup(scenario);
  const guide = new Guide(setup);
  const tracker = new EdgeTracker();
  return {
    async hint(scene) {
      const atMs = 1000 * scene.pose.timeS;
      const picture = shrunk(renderCabView(scene, CAMERA_SIZE), eyes.inputSize);
      const sighting = tracker.update(await eyes.see(picture, guide.aids(atMs)), atMs);
      return guide.step({ sighting, picture, aspect: ASPECT, atMs }).hint;
    },
    zero(atMs) {
      try {
        const { cropSide, trim } = guide.zero(atMs);
        guide.configure({ ...setup, trims: { [cropSide ?? 'row']: trim } });
      } catch {
        // Refused, as it would be in the cab: the trial goes on without it.
      }
    },
  };
}

function perfectAdviser(): Adviser {
  let lights = 0;
  return {
    hint({ field }, measures) {
      lights = lightsFor(measures.steerM, lightStepM, lights);
      return Promise.resolve({ cropSide: field.layout.cropSide, lights, basis: 'set-up', measures });
    },
    zero: () => undefined,
  };
}

interface Moment {
  readonly leg: Leg;
  readonly truth: Measures;
  readonly hint: Hint | undefined;
}

async function drive(scenario: Scenario, adviser: Adviser): Promise<Moment[]> {
  const { rig, vibrationRad, headerSwingM } = scenario;
  const geometry = geometryOf(rig, ASPECT, OVERLAP_M);
  const moments: Moment[] = [];
  let combine = new Combine(scenario.start);
  for (const leg of scenario.legs) {
    for (let frame = 0; frame < Math.round(leg.durationS / FRAME_S); frame++) {
      if (typeof leg.steering === 'function') combine = new Combine(leg.steering(frame * FRAME_S));
      const timeS = moments.length * FRAME_S;
      const pose = {
        ...combine.place,
        timeS,
        vibrationRad,
        headerLiftM: (headerSwingM * (1 - Math.cos(1.3 * timeS))) / 2,
      };
      const truth = trueMeasures(leg.field, pose, geometry);
      moments.push({ leg, truth, hint: await adviser.hint({ field: leg.field, rig, pose }, truth) });
      // With no hint to follow, the driver holds the wheel straight.
      const lights = moments.at(-1 - REACTION_S / FRAME_S)?.hint?.lights ?? 0;
      combine.advance(
        STEER_RAD_PER_M * (leg.steering === 'eye' ? truth.steerM : lights * lightStepM),
        SPEED_M_PER_S,
        FRAME_S,
      );
    }
    if (leg.zeroAtEnd) adviser.zero(1000 * moments.length * FRAME_S);
  }
  return moments;
}

function judge(moments: readonly Moment[]): TrialResult {
  const errorsM: number[] = [];
  let drivenS = 0;
  let silenceS = 0;
  let longestSilenceS = 0;
  let regaining = true;
  let regainS = 0;
  for (const { leg, truth, hint } of moments) {
    drivenS = typeof leg.steering === 'function' ? 0 : drivenS + FRAME_S;
    if (leg.steering === 'hints' && drivenS > SETTLING_S) errorsM.push(Math.abs(truth.offsetM));
    silenceS = hint || leg.blind ? 0 : silenceS + FRAME_S;
    longestSilenceS = Math.max(longestSilenceS, silenceS);
    regaining = Boolean(leg.blind) || (regaining && !hint);
    if (regaining) regainS = Math.max(regainS, silenceS);
  }
  const owed = moments.filter(({ leg }) => !leg.blind && !leg.zeroAtEnd);
  const reports = owed.flatMap(({ truth, hint }) =>
    hint?.measures ? [{ trueM: truth.offsetM, reportedM: hint.measures.offsetM }] : [],
  );
  // A wrong hint counts even where none was owed.
  const clearlyOff = moments.filter(({ leg, truth }) => !leg.zeroAtEnd && Math.abs(truth.offsetM) > CLEARLY_OFF_M);
  return {
    meanErrorM: rounded(mean(errorsM), 4),
    maxErrorM: rounded(Math.max(...errorsM), 4),
    lost: Math.max(...errorsM) > LOST.errorM || longestSilenceS > LOST.silenceS,
    guidedShare: rounded(reports.length / owed.length, 4),
    trueOffsetShare: rounded(
      mean(
        reports.map(({ trueM, reportedM }) => Number(Math.abs(reportedM - trueM) <= 0.05 + 0.05 * Math.abs(trueM))),
      ) || 0,
      4,
    ),
    framesClearlyOff: clearlyOff.length,
    wrongSideFrames: clearlyOff.filter(({ truth, hint }) => (hint?.lights ?? 0) * truth.offsetM < 0).length,
    regainS: rounded(regainS, 2),
  };
}

/** Without eyes, the same driver is given the perfect line. */
export async function runTrial(scenario: Scenario, eyes?: Eyes): Promise<TrialResult> {
  return judge(await drive(scenario, eyes ? cameraAdviser(scenario, eyes) : perfectAdviser()));
}
