// The robot of da Costa and Caarls (2023) drives down a row field, steered by the line that its cameras give.
import type { RowTarget } from '../contract/card.ts';
import { RAD_PER_DEG, clamp, mean, rounded } from '../contract/numbers.ts';
import { Random } from '../contract/random.ts';
import type { Edge, Sighting } from '../contract/sighting.ts';
import { CameraChoice } from '../guidance/camera-choice.ts';
import { CameraModel } from '../guidance/camera-model.ts';
import { groundRow, type GroundEdge } from '../guidance/ground-edge.ts';
import { EdgeTracker } from '../vision/edge-tracker.ts';
import { columnAt } from '../vision/line.ts';
import { shrunkPicture } from '../vision/shrink.ts';
import type { Pose, Rig } from './cab-camera.ts';
import type { Eyes } from './closed-loop.ts';
import { geometryOf } from './combine.ts';
import { swingXM, type RowField } from './row-field.ts';
import { PUBLISHED_RIGS, robotPose } from './row-scenes.ts';
import { ROW_CAMERA_ASPECT, RowView } from './row-view.ts';

const ROBOT = { trackM: 1.04, speedMPerS: 0.4, maxTurnRadPerS: 0.5 };
const STEP_S = 0.1;
export const STEP_M = ROBOT.speedMPerS * STEP_S;
const WHEEL_NOISE = { memory: 0.75, spreadMPerS: 0.01 };
const START_OFF_M = 0.12;
const LOST_M = 0.25;
/** A trial ends this far before the rows do, while the overhead camera still looks at them. */
const END_MARGIN_M = 1.5;
/** Critically damped at this speed. The approach stays shallow enough for the tunnel camera to keep the lane in view. */
const SERVO = { approachM: 0.5, maxApproachRad: 9 * RAD_PER_DEG, gainPerS: 3 };
/** A smaller input is drawn at twice its size and shrunk, as a camera's frame would be. */
const MIN_DRAWN_PX = 160;

export type PublishedCamera = keyof typeof PUBLISHED_RIGS;

export interface RowTrial {
  readonly field: RowField;
  readonly target: RowTarget;
  readonly direction: 'out' | 'back';
  /** A camera without eyes is given the true line. */
  readonly cameras: readonly { readonly camera: PublishedCamera; readonly eyes?: Eyes }[];
}

export interface RowTrialResult {
  /** Over the whole trial, its start 12 cm off included. */
  readonly meanErrorM: number;
  readonly maxErrorM: number;
  readonly lost: boolean;
  readonly guidedShare: number;
  readonly tunnelShare: number;
  /** To the right of the field's line, at each step. */
  readonly errorsM: readonly number[];
}

/** Visual servoing on offset and angle. With no line, it runs straight on. */
export function turnRadPerS(line: GroundEdge | undefined): number {
  if (!line) return 0;
  const approachRad = clamp(Math.atan(line.rightM / SERVO.approachM), -SERVO.maxApproachRad, SERVO.maxApproachRad);
  return clamp(SERVO.gainPerS * (line.headingRad + approachRad), -ROBOT.maxTurnRadPerS, ROBOT.maxTurnRadPerS);
}

function trueEdge(view: RowView, target: RowTarget): Edge | undefined {
  const line = view.line(target);
  return line ? { line, boundary: [0.9, 1].map((y) => ({ x: columnAt(line, y), y })) } : undefined;
}

type Look = (pose: Pose, atMs: number) => Promise<Pick<Sighting, 'edge' | 'confidence'> & { line?: GroundEdge }>;

/** One camera on the robot, from its pose to a line that should pass under it. */
function mount({ field, target }: RowTrial, { camera, eyes }: RowTrial['cameras'][number]): Look {
  // The tunnel camera always sits in a lane: beside the row, if the robot straddles one.
  const isBeside = camera === 'tunnel' && target === 'row';
  const rig: Rig = { ...PUBLISHED_RIGS[camera], cameraOffsetM: isBeside ? field.layout.spacingM / 2 : 0 };
  const model = new CameraModel(geometryOf(PUBLISHED_RIGS[camera], ROW_CAMERA_ASPECT, 0), ROW_CAMERA_ASPECT);
  const tracker = new EdgeTracker();
  const { width, height } = eyes?.inputSize ?? { width: 64, height: 64 };
  const scale = width < MIN_DRAWN_PX ? 2 : 1;
  return async (pose, atMs) => {
    const view = new RowView(field, rig, pose, { width: scale * width, height: scale * height });
    const { edge, confidence } = eyes
      ? tracker.update(await eyes.see(shrunkPicture(view.picture(), eyes.inputSize), {}), atMs)
      : { edge: trueEdge(view, isBeside ? 'lane' : target), confidence: 1 };
    return { edge, confidence, line: edge && groundRow(edge, model) };
  };
}

export async function runRowTrial(trial: RowTrial): Promise<RowTrialResult> {
  const { layout, seed } = trial.field;
  const isBack = trial.direction === 'back';
  const random = new Random(seed + Number(isBack));
  const lineXM = (yM: number): number => swingXM(layout, yM) + (trial.target === 'lane' ? layout.spacingM / 2 : 0);
  const looks = trial.cameras.map((camera) => mount(trial, camera));
  const choice = new CameraChoice();
  let yM = isBack ? layout.lengthM : 0;
  let xM = lineXM(yM) + random.sign() * START_OFF_M;
  let headingRad = Math.atan(lineXM(yM + 0.5) - lineXM(yM - 0.5)) + (isBack ? Math.PI : 0);
  let noiseMPerS = [0, 0];
  let orderedRadPerS = 0;
  const errorsM: number[] = [];
  const counts = { guided: 0, tunnel: 0 };
  const steps = Math.round((layout.lengthM - END_MARGIN_M) / STEP_M);
  while (errorsM.length < steps && Math.abs(errorsM.at(-1) ?? 0) <= LOST_M) {
    const atMs = 1000 * STEP_S * errorsM.length;
    const seen = await Promise.all(looks.map((look) => look(robotPose(xM, yM, headingRad), atMs)));
    for (const [camera, sighting] of seen.entries()) choice.update(camera, sighting, atMs);
    errorsM.push(xM - lineXM(yM));
    noiseMPerS = noiseMPerS.map((earlier) => WHEEL_NOISE.memory * earlier + WHEEL_NOISE.spreadMPerS * random.normal());
    const [left, right] = noiseMPerS;
    headingRad += (orderedRadPerS + (left - right) / ROBOT.trackM) * STEP_S;
    const travelM = (ROBOT.speedMPerS + (left + right) / 2) * STEP_S;
    xM += travelM * Math.sin(headingRad);
    yM += travelM * Math.cos(headingRad);
    // A frame's line acts one step later.
    const { line } = seen[choice.chosen];
    orderedRadPerS = turnRadPerS(line);
    counts.guided += Number(line !== undefined);
    counts.tunnel += Number(trial.cameras[choice.chosen].camera === 'tunnel');
  }
  const sizesM = errorsM.map(Math.abs);
  return {
    meanErrorM: rounded(mean(sizesM), 4),
    maxErrorM: rounded(Math.max(...sizesM), 4),
    lost: Math.max(...sizesM) > LOST_M,
    guidedShare: rounded(counts.guided / errorsM.length, 3),
    tunnelShare: rounded(counts.tunnel / errorsM.length, 3),
    errorsM,
  };
}
