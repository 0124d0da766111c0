import type { Marks } from '../contract/marks.ts';
import { MASK_BLOCKS } from '../contract/mask-blocks.ts';
import { RAD_PER_DEG } from '../contract/numbers.ts';
import type { Size } from '../contract/picture.ts';
import type { Machine } from '../contract/settings.ts';
import type { CropSide } from '../contract/sighting.ts';
import { CONSOLE_TEXT } from '../text/console.ts';
import { CameraModel } from './camera-model.ts';
import { towardsCrop } from './ground-edge.ts';
import { NO_TRIM, aimRightM } from './steering.ts';

/** Nearer, the reel hides the edge; further, a slight bend or a degree of heading has moved it. */
const NEAR_M = 2;
const FAR_M = 14;
/** No driver or set-up is exact, and an error marked as the edge would be learnt. The edge itself is left to be found. */
const MARGIN_M = 0.45;
const STRIP_M = 3.5;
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
  const corner = (aheadM: number, intoCropM: number): [number, number] => {
    const rightM =
      aimRightM(geometry, cropSide) + offsetM + aheadM * Math.tan(headingRad) + towardsCrop(cropSide) * intoCropM;
    const point = camera.toPicture({ aheadM, rightM }, cropHeightM);
    if (!point) throw new Error(CONSOLE_TEXT.teaching.causes.pathUnseen);
    return [point.x * width, point.y * height];
  };
  const strip = (sign: number): [number, number][] => [
    corner(FAR_M, sign * MARGIN_M),
    corner(FAR_M, sign * STRIP_M),
    corner(NEAR_M, sign * STRIP_M),
    corner(NEAR_M, sign * MARGIN_M),
  ];
  const { columns, rows } = MASK_BLOCKS;
  const boxes = geometry.maskedBlocks.map((block) => ({
    class: 'background' as const,
    x: ((block % columns) * width) / columns,
    y: (Math.floor(block / columns) * height) / rows,
    width: width / columns,
    height: height / rows,
  }));
  const skyPx =
    (geometry.horizonY - SKY_MARGIN) * height - (Math.abs(Math.tan(geometry.horizonTiltDeg * RAD_PER_DEG)) * width) / 2;
  if (skyPx > 1) boxes.push({ class: 'background', x: 0, y: 0, width, height: skyPx });
  return {
    polygons: [
      { class: 'uncut', points: strip(1) },
      { class: 'harvested', points: strip(-1) },
    ],
    boxes,
  };
}
