// The demonstration for each target: the wheat field's edge, or a field of young maize.
import type { Target } from '../contract/card.ts';
import { RAD_PER_DEG } from '../contract/numbers.ts';
import type { Picture, Size } from '../contract/picture.ts';
import type { FieldRecord, Geometry } from '../contract/settings.ts';
import type { Pose, Rig } from './cab-camera.ts';
import { renderCabView } from './cab-view.ts';
import { geometryOf } from './combine.ts';
import { DEMO_FIELD, DEMO_GEOMETRY, DEMO_RIG, DEMO_SIZE, DemoDrive, Wanderer } from './demo.ts';
import type { RowField } from './row-field.ts';
import { ROW_CAMERA_ASPECT, RowView } from './row-view.ts';

const ROW_SIZE: Size = { width: 560, height: 560 * ROW_CAMERA_ASPECT };
/** The machine goes back to the start of the rows after this far. */
const ROW_LAP_M = 30;
const ROW_RIG: Rig = {
  headerWidthM: 4.5,
  cameraHeightM: 2.2,
  cameraOffsetM: 0,
  cameraSetbackM: 0,
  pitchRad: 34 * RAD_PER_DEG,
  yawRad: 0,
  rollRad: 0,
  fieldOfViewRad: 62 * RAD_PER_DEG,
};
const ROW_FIELD: RowField = {
  seed: 4,
  layout: {
    rows: 15,
    spacingM: 0.75,
    lengthM: ROW_LAP_M + 14,
    plantStepM: 0.25,
    missingShare: 0.1,
    jitterM: 0.015,
    swingM: 0,
    weedsPerM2: 2,
  },
  look: {
    heightM: 0.35,
    widthM: 0.42,
    leaves: 7,
    leafBreadth: 0.28,
    leafColour: [86, 146, 58],
    weedColour: [98, 140, 70],
    soilColour: [134, 108, 82],
    skyColour: [150, 190, 230],
    clodContrast: 0.1,
    stones: 0,
    furrows: 0.3,
    shadowDepth: 0,
    patchyShade: 0,
    shadowReach: [0, 0],
  },
};

export interface Demonstration {
  readonly size: Size;
  readonly geometry: Geometry;
  readonly crop: Pick<FieldRecord, 'crop' | 'cropHeightM'>;
  readonly drive: Wanderer;
  readonly picture: (pose: Pose) => Picture;
}

export function demonstrationOf(target: Target): Demonstration {
  if (target === 'edge') {
    return {
      size: DEMO_SIZE,
      geometry: DEMO_GEOMETRY,
      crop: { crop: 'Wheat', cropHeightM: DEMO_FIELD.layout.cropHeightM },
      drive: new DemoDrive(),
      picture: (pose) => renderCabView({ field: DEMO_FIELD, rig: DEMO_RIG, pose }, DEMO_SIZE),
    };
  }
  return {
    size: ROW_SIZE,
    geometry: geometryOf(ROW_RIG, ROW_CAMERA_ASPECT, 0),
    crop: { crop: 'Maize', cropHeightM: ROW_FIELD.look.heightM },
    drive: new Wanderer(() => (target === 'lane' ? ROW_FIELD.layout.spacingM / 2 : 0), 0.15),
    picture: (pose) => new RowView(ROW_FIELD, ROW_RIG, { ...pose, yM: pose.yM % ROW_LAP_M }, ROW_SIZE).picture(),
  };
}
