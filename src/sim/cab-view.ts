import { RAD_PER_DEG, clamp } from '../contract/numbers.ts';
import type { LabelledPicture, Size } from '../contract/picture.ts';
import { Random } from '../contract/random.ts';
import { CabCamera, type Pose, type Rig } from './cab-camera.ts';
import { Canvas } from './canvas.ts';
import { edgeXM, randomField, type Field } from './field.ts';
import { paintHeader } from './header.ts';
import { noise } from './noise.ts';
import { paintStalks } from './stalks.ts';
import { paintTerrain } from './terrain.ts';

export interface CabScene {
  readonly field: Field;
  readonly rig: Rig;
  readonly pose: Pose;
}

function applyLight(canvas: Canvas, { field: { light }, pose }: CabScene): void {
  const { width, height, rgb } = canvas;
  const [red, green, blue] = light.tint;
  for (let row = 0, pixel = 0; row < height; row++) {
    for (let column = 0; column < width; column++, pixel++) {
      if (light.dust > 0) {
        const billow = noise((column / width) * 2.5 + pose.timeS * 0.4, (row / height) * 2 - pose.timeS * 0.3);
        canvas.blend(pixel, light.hazeColour, 0.85, clamp(light.dust * (1 + 0.6 * (1 - light.dust) * billow), 0, 1));
      }
      rgb[pixel * 3] *= red;
      rgb[pixel * 3 + 1] *= green;
      rgb[pixel * 3 + 2] *= blue;
    }
  }
}

/** What the cab camera sees, with the exact class of every pixel. */
export function renderCabView(scene: CabScene, size: Size): LabelledPicture {
  const { field, rig, pose } = scene;
  const canvas = new Canvas(size);
  const camera = new CabCamera(rig, pose, size);
  paintTerrain(canvas, field, camera);
  paintStalks(canvas, field, camera);
  paintHeader(canvas, camera, pose, rig.headerWidthM, field.seed);
  applyLight(canvas, scene);
  return canvas.finish();
}

/** The x of the header's middle when its tip is `overlapM` out over the stubble. */
export function cuttingXM(field: Field, rig: Rig, yM: number, overlapM: number): number {
  return edgeXM(field.layout, yM) + (field.layout.cropSide === 'right' ? 1 : -1) * (rig.headerWidthM / 2 - overlapM);
}

export function randomRig(random: Random): Rig {
  const headerWidthM = random.between(4, 12);
  return {
    headerWidthM,
    cameraHeightM: random.between(3.1, 4),
    cameraOffsetM: random.between(-0.5, 0.5),
    cameraSetbackM: random.between(2.6, 3.6),
    pitchRad: random.between(12, 26) * RAD_PER_DEG,
    yawRad: random.between(-3, 3) * RAD_PER_DEG,
    rollRad: random.between(-2, 2) * RAD_PER_DEG,
    fieldOfViewRad: (random.between(62, 85) + headerWidthM) * RAD_PER_DEG,
  };
}

/** A random combine cutting along the edge of a random field, up to a metre and six degrees off line. */
export function randomCabScene(seed: number): CabScene {
  const field = randomField(seed);
  const random = new Random(seed ^ 0x5bd1e995);
  const rig = randomRig(random);
  const yM = random.between(0, 400);
  const pose: Pose = {
    xM: cuttingXM(field, rig, yM, random.between(-1, 1)),
    yM,
    headingRad: random.between(-6, 6) * RAD_PER_DEG,
    timeS: random.between(0, 100),
    headerLiftM: random.between(0, 0.3),
    vibrationRad: 0.2 * RAD_PER_DEG,
  };
  return { field, rig, pose };
}
