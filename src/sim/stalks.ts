// Draws single ears and cut stalks near the machine, fixed in the field, so that they stand up and move with parallax.
import { ramp } from '../contract/numbers.ts';
import { HARVESTED, UNCUT } from '../contract/picture.ts';
import { scramble } from '../contract/random.ts';
import type { CabCamera } from './cab-camera.ts';
import type { Canvas } from './canvas.ts';
import type { Colour } from './colour.ts';
import { depthInCropM, type Field } from './field.ts';
import { lodgedShare, strawShare, sunShare, tramlineShare } from './terrain.ts';

const RANGE_M = 22;
const SPACING_M = 0.085;
const EAR_WIDTH_M = 0.02;
const STUBBLE_WIDTH_M = 0.01;
const STUBBLE_HEIGHT_M = 0.12;

interface Stalk {
  readonly xM: number;
  readonly yM: number;
  readonly topM: number;
  readonly lengthM: number;
  readonly leanM: number;
  readonly widthM: number;
  readonly colour: Colour;
  readonly gain: number;
  /** Drawn only over this class, so the ground truth stays exact. */
  readonly over: number;
}

function draw(canvas: Canvas, camera: CabCamera, stalk: Stalk): void {
  if (!camera.project(stalk.xM, stalk.yM, stalk.topM)) return;
  const { column: topColumn, row: topRow, pixelsPerM } = camera;
  camera.project(stalk.xM + stalk.leanM, stalk.yM, stalk.topM - stalk.lengthM);
  const lengthPx = Math.max(1, camera.row - topRow);
  const slope = (camera.column - topColumn) / lengthPx;
  const halfWidthPx = (stalk.widthM * pixelsPerM) / 2;
  const opacity = ramp(camera.focalPx / pixelsPerM, 0.85 * RANGE_M, 0.4 * RANGE_M);
  const endRow = Math.min(canvas.height, topRow + lengthPx);
  for (let row = Math.max(0, Math.floor(topRow)); row < endRow; row++) {
    const centre = topColumn + slope * (row + 0.5 - topRow);
    const rowCover = Math.min(row + 1, endRow) - Math.max(row, topRow);
    const gain = stalk.gain * (1.08 - (0.25 * (row - topRow)) / lengthPx);
    const endColumn = Math.min(canvas.width, centre + halfWidthPx);
    for (let column = Math.max(0, Math.floor(centre - halfWidthPx)); column < endColumn; column++) {
      const pixel = row * canvas.width + column;
      if (canvas.classes[pixel] !== stalk.over) continue;
      const cover = Math.min(column + 1, centre + halfWidthPx) - Math.max(column, centre - halfWidthPx);
      canvas.blend(pixel, stalk.colour, gain, cover * rowCover * opacity);
    }
  }
}

function stalkAt(field: Field, gridX: number, gridY: number): Stalk | undefined {
  const { layout, look } = field;
  const bits = scramble(Math.imul(gridX, 73856093) ^ Math.imul(gridY, 19349663));
  const xM = (gridX + (bits & 255) / 256) * SPACING_M;
  const yM = (gridY + ((bits >>> 8) & 255) / 256) * SPACING_M;
  const tone = ((bits >>> 16) & 255) / 255 - 0.5;
  const lean = (bits >>> 24) / 255 - 0.5;
  const depthM = depthInCropM(layout, xM, yM);
  if (depthM > 0) {
    if (tramlineShare(field, xM) > 0.5) return undefined;
    const lodged = lodgedShare(field, xM, yM);
    return {
      xM,
      yM,
      topM: layout.cropHeightM + 0.03 + 0.05 * tone,
      lengthM: look.earLengthM,
      leanM: 0.07 * lean + 0.3 * lodged,
      widthM: EAR_WIDTH_M * (1 + 2 * lodged),
      colour: look.cropColour,
      gain: 1.04 + 0.42 * tone * look.earContrast,
      over: UNCUT,
    };
  }
  const loose = strawShare(field, -depthM, yM) > 0.5;
  const toRowM = Math.round(depthM / look.rowSpacingM) * look.rowSpacingM - depthM;
  return {
    xM: loose ? xM : xM + toRowM * (layout.cropSide === 'right' ? 0.8 : -0.8),
    yM,
    topM: STUBBLE_HEIGHT_M,
    lengthM: loose ? 0.06 : STUBBLE_HEIGHT_M,
    leanM: lean * (loose ? 0.5 : 0.04),
    widthM: STUBBLE_WIDTH_M * (loose ? 3 : 1),
    colour: look.stubbleColour,
    gain: (1.04 + 0.3 * tone) * sunShare(field, xM, yM, -depthM),
    over: HARVESTED,
  };
}

export function paintStalks(canvas: Canvas, field: Field, camera: CabCamera): void {
  const [cameraXM, cameraYM] = camera.position;
  const reach = Math.round(RANGE_M / SPACING_M);
  const centreX = Math.round(cameraXM / SPACING_M);
  const centreY = Math.round(cameraYM / SPACING_M);
  // Blocks of stalks that are out of sight are skipped whole.
  const block = 8;
  const marginM = block * SPACING_M + field.layout.cropHeightM;
  for (let blockY = Math.floor((centreY + reach) / block) * block; blockY > centreY - reach; blockY -= block) {
    for (let blockX = Math.floor((centreX - reach) / block) * block; blockX < centreX + reach; blockX += block) {
      if (!camera.project(blockX * SPACING_M, blockY * SPACING_M, field.layout.cropHeightM / 2)) continue;
      const marginPx = marginM * camera.pixelsPerM;
      const tooFar = camera.focalPx / camera.pixelsPerM > 0.87 * RANGE_M;
      const beside = camera.column < -marginPx || camera.column > canvas.width + marginPx;
      if (tooFar || beside || camera.row < -marginPx || camera.row > canvas.height + marginPx) continue;
      for (let index = block * block - 1; index >= 0; index--) {
        const stalk = stalkAt(field, blockX + (index % block), blockY + Math.floor(index / block));
        if (stalk) draw(canvas, camera, stalk);
      }
    }
  }
}
