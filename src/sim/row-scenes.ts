// The row cameras, and random scenes to train and test on.
import type { RowTarget } from '../contract/card.ts';
import { RAD_PER_DEG } from '../contract/numbers.ts';
import type { Picture, Plane, Size } from '../contract/picture.ts';
import { Random } from '../contract/random.ts';
import type { Line } from '../contract/sighting.ts';
import type { Pose, Rig } from './cab-camera.ts';
import { STAGES, randomRowField, stageField, swingXM, type RowField } from './row-field.ts';
import { RowView } from './row-view.ts';

export const ROW_CAMERAS = ['overhead', 'forward', 'tunnel'] as const;
export type RowCamera = (typeof ROW_CAMERAS)[number];

function rig(cameraHeightM: number, pitchDeg: number, fieldOfViewDeg: number, rollDeg = 0): Rig {
  const level = { headerWidthM: 0, cameraOffsetM: 0, cameraSetbackM: 0, yawRad: 0 };
  const [pitchRad, fieldOfViewRad, rollRad] = [pitchDeg, fieldOfViewDeg, rollDeg].map((deg) => deg * RAD_PER_DEG);
  return { ...level, cameraHeightM, pitchRad, fieldOfViewRad, rollRad };
}

/** As da Costa and Caarls mount them. */
export const PUBLISHED_RIGS = { overhead: rig(1.8, 68, 41), tunnel: rig(0.15, -6, 46) };

function randomRig(camera: RowCamera, random: Random): Rig {
  const between = random.between.bind(random);
  const rollDeg = 1.5 * random.normal();
  if (camera === 'overhead') return rig(between(1.5, 2.4), between(52, 78), between(36, 60), rollDeg);
  if (camera === 'tunnel') return rig(between(0.12, 0.25), between(-8, 2), between(42, 62), rollDeg);
  return rig(random.scale(0.7, 3.2), between(14, 42), between(42, 75), rollDeg);
}

export function robotPose(xM: number, yM: number, headingRad: number): Pose {
  return { xM, yM, headingRad, timeS: 0, headerLiftM: 0, vibrationRad: 0 };
}

/** A picture with its exact mask of rows and its line; `null` where there is no row to follow. */
export interface RowFrame {
  readonly picture: Picture;
  readonly mask: Plane;
  readonly line: Line | null;
}

/** Up to `reach` of a row spacing and twelve degrees off line. */
function frameIn(
  field: RowField,
  mount: Rig,
  yM: number,
  target: RowTarget,
  size: Size,
  random: Random,
  reach = 0.4,
): RowFrame {
  const { layout } = field;
  const offsetM = layout.spacingM * ((target === 'lane' ? 0.5 : 0) + reach * (random.next() - random.next()));
  const alongRad = Math.atan(swingXM(layout, yM + 0.5) - swingXM(layout, yM - 0.5));
  const headingRad = alongRad + 12 * RAD_PER_DEG * (random.next() - random.next());
  const view = new RowView(field, mount, robotPose(offsetM + swingXM(layout, yM), yM, headingRad), size);
  return { picture: view.picture(), mask: view.mask(), line: view.line(target) };
}

/** Somewhere in the published field, at any stage. */
export function publishedRowFrame(
  seed: number,
  camera: keyof typeof PUBLISHED_RIGS,
  target: RowTarget,
  size: Size,
): RowFrame {
  const random = new Random(seed ^ 0x1b873593);
  const field = stageField(1 + random.below(STAGES.length), 'published', seed);
  return frameIn(field, PUBLISHED_RIGS[camera], random.between(0, 8.5), target, size, random);
}

export function randomRowFrame(seed: number, camera: RowCamera, target: RowTarget, size: Size): RowFrame {
  const random = new Random(seed ^ 0x1b873593);
  const mount = randomRig(camera, random);
  const viewM = { overhead: 3.5, tunnel: 9, forward: 12 + 4 * mount.cameraHeightM }[camera];
  const yM = random.between(0.5, 3);
  const isNearEnd = camera !== 'overhead' && random.chance(0.2);
  const lengthM = yM + (isNearEnd ? 1.4 + 3 * mount.cameraHeightM + random.between(0, 3) : viewM);
  // A label on plants too small to see would teach a network to find rows in bare soil.
  const field = randomRowField(seed, lengthM, camera === 'forward' ? 0.075 * mount.cameraHeightM : 0.07);
  // A lane's middle shows no mark, so a model that has never stood over a row would put it too near.
  return frameIn(field, mount, yM, target, size, random, target === 'lane' && camera !== 'tunnel' ? 0.75 : undefined);
}

export const ROWLESS_SCENES = ['bare soil', 'headland', 'across the rows'] as const;

/** Bare or weedy soil; the headland, with the rows' ends behind; or the rows seen from the side, in a turn. */
export function rowlessFrame(
  seed: number,
  scene: (typeof ROWLESS_SCENES)[number],
  camera: RowCamera,
  size: Size,
): RowFrame {
  const random = new Random(seed ^ 0x1b873593);
  const sown = randomRowField(seed, scene === 'headland' ? 3 : 9);
  const field: RowField = scene === 'bare soil' ? { ...sown, layout: { ...sown.layout, missingShare: 1 } } : sown;
  const turnRad = random.sign() * random.between(scene === 'across the rows' ? 55 : 0, 90) * RAD_PER_DEG;
  // Under the canopy, the gaps between plants look like a lane from any side.
  const yM = scene === 'headland' || camera === 'tunnel' ? field.layout.lengthM + 0.5 : 1;
  const pose = robotPose(random.between(-0.5, 0.5), yM, scene === 'across the rows' ? turnRad : turnRad / 4);
  const picture = new RowView(field, randomRig(camera, random), pose, size).picture();
  return { picture, mask: { ...size, values: new Uint8Array(size.width * size.height) }, line: null };
}
