import type { Marks } from '../contract/marks.ts';
import { MASK_BLOCKS } from '../contract/mask-blocks.ts';
import type { Size } from '../contract/picture.ts';
import type { Machine } from '../contract/settings.ts';
import type { CropSide } from '../contract/sighting.ts';
import { fitLine } from '../vision/line.ts';
import { CameraModel } from './camera-model.ts';
import { NO_TRIM, aimRightM } from './steering.ts';

/** Nearer, the reel hides the edge; further, a slight bend or a degree of heading has moved it. */
const NEAR_M = 2;
const FAR_M = 14;
/** Of the picture's height, between the horizon and what is surely sky or trees. */
const SKY_MARGIN = 0.01;

/** What a frame must show while the machine is cutting correctly. */
export function marksFromGeometry(
  { geometry, trims }: Machine,
  cropSide: CropSide,
  cropHeightM: number,
  { width, height }: Size,
): Marks {
  const camera = new CameraModel(geometry, height / width);
  const { offsetM, headingRad } = trims[cropSide] ?? NO_TRIM;
  const points = [FAR_M, NEAR_M].flatMap(
    (aheadM) =>
      camera.toPicture(
        { aheadM, rightM: aimRightM(geometry, cropSide) + offsetM + aheadM * Math.tan(headingRad) },
        cropHeightM,
      ) ?? [],
  );
  const [far, near] = points;
  if (!near || near.y < 0 || far.x < 0 || far.x > 1) throw new Error("The header's path is out of the camera's view.");
  const { x0, x1 } = fitLine(points);
  const { columns, rows } = MASK_BLOCKS;
  const boxes = geometry.maskedBlocks.map((block) => ({
    class: 'background' as const,
    x: ((block % columns) * width) / columns,
    y: (Math.floor(block / columns) * height) / rows,
    width: width / columns,
    height: height / rows,
  }));
  const skyPx =
    (geometry.horizonY - SKY_MARGIN) * height -
    (Math.abs(Math.tan((geometry.horizonTiltDeg * Math.PI) / 180)) * width) / 2;
  if (skyPx > 1) boxes.push({ class: 'background', x: 0, y: 0, width, height: skyPx });
  return { line: { x0: x0 * width, x1: x1 * width, cropSide, rows: [far.y * height, near.y * height] }, boxes };
}
