import type { CropSide, Sighting } from '../contract/sighting.ts';
import { chanceAt } from '../vision/mask.ts';
import type { CameraModel } from './camera-model.ts';
import { edgeRightM, towardsCrop, type GroundEdge } from './ground-edge.ts';

/** Beyond this, one cell of the mask spans many metres. */
const MAX_END_M = 15;
const STEP_M = 0.25;
/** Stubble must go on this long to be the end of the crop and not a bare patch. */
const MIN_GAP_M = 6;
/** Tracks followed into the crop, as distances from the edge. */
const TRACKS_M = [0.8, 1.4, 2];

/** How far the crop beside this edge goes on from the cutter bar, if its end is in view. */
export function cropEndM(
  { mask, fieldMask }: Sighting,
  edge: GroundEdge,
  cropSide: CropSide,
  camera: CameraModel,
  cropHeightM: number,
): number | undefined {
  let lastCropM: number | undefined;
  for (let aheadM = 0; aheadM <= MAX_END_M + MIN_GAP_M; aheadM += STEP_M) {
    let crop = 0;
    let field = 0;
    for (const insideM of TRACKS_M) {
      const point = camera.toPicture(
        { rightM: edgeRightM(edge, aheadM) + towardsCrop(cropSide) * insideM, aheadM },
        cropHeightM,
      );
      if (!point || point.x < 0 || point.x > 1 || point.y < 0 || point.y > 1) continue;
      crop += chanceAt(mask, point);
      field += chanceAt(fieldMask, point);
    }
    if (field < 0.5) continue;
    if (crop > field / 2) lastCropM = aheadM;
    else if (lastCropM !== undefined && aheadM - lastCropM >= MIN_GAP_M) return lastCropM;
  }
  return undefined;
}
