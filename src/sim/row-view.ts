// What a camera sees of a row field: soil, the leaves' shadows on it, then the leaves from the far ones to the near.
import type { RowTarget } from '../contract/card.ts';
import { clamp, ramp } from '../contract/numbers.ts';
import type { Picture, Plane, Size } from '../contract/picture.ts';
import type { Line, PicturePoint } from '../contract/sighting.ts';
import { fitLine } from '../vision/line.ts';
import { CabCamera, type Pose, type Rig, type Vector } from './cab-camera.ts';
import { Canvas } from './canvas.ts';
import { mixed, type Colour } from './colour.ts';
import { fromNearestWhole, noise } from './noise.ts';
import { nearestPlaceM, rowPlacesM, swingXM, type RowField } from './row-field.ts';
import { growLeaves, type Leaf } from './row-plants.ts';

/** The shape of the camera's own frames. A picture of any size shows the whole frame, squeezed. */
export const ROW_CAMERA_ASPECT = 0.75;
const STONE_COLOUR: Colour = [200, 194, 184];
const TREE_COLOUR: Colour = [50, 70, 46];
const MIN_MEAN_LEVEL = 70;
const MAX_EXPOSURE_GAIN = 4;
const TRACE_STEP_M = 0.04;
/** A row in a mask is this share of the picture's width, as people draw it. */
const MASK_ROW_WIDTH = 0.016;

/** An oval in the picture: its centre and two conjugate half-axes, in pixels. */
interface Oval {
  readonly x: number;
  readonly y: number;
  readonly axes: readonly [number, number, number, number];
  readonly pixelsPerM: number;
}

/** Calls `paint` for each run of the oval's pixels, with the run's true ends. */
function scanOval(
  { x, y, axes: [alongX, alongY, acrossX, acrossY] }: Oval,
  { width, height }: Size,
  paint: (rowStart: number, left: number, right: number, cover: number) => void,
): void {
  const trueHalfHeight = Math.hypot(alongY, acrossY) + 1e-6;
  // One thinner than a pixel is drawn a pixel tall, and fainter.
  const halfHeight = Math.max(0.6, trueHalfHeight);
  const lean = (alongX * alongY + acrossX * acrossY) / halfHeight ** 2;
  const halfWidth = Math.abs(alongX * acrossY - alongY * acrossX) / trueHalfHeight;
  const end = Math.min(height, y + halfHeight - 0.5);
  for (let row = Math.max(0, Math.ceil(y - halfHeight - 0.5)); row < end; row++) {
    const down = row + 0.5 - y;
    const half = halfWidth * Math.sqrt(Math.max(0, 1 - (down / halfHeight) ** 2));
    const [left, right] = [Math.max(0, x + lean * down - half), Math.min(width, x + lean * down + half)];
    if (left < right) paint(row * width, left, right, trueHalfHeight / halfHeight);
  }
}

/** As a webcam does, it brightens a dim scene, up to a limit. */
function expose({ rgb }: Canvas): void {
  let total = 0;
  for (let at = 1; at < rgb.length; at += 3 * 7) total += rgb[at];
  const gain = Math.min(MAX_EXPOSURE_GAIN, (MIN_MEAN_LEVEL * rgb.length) / (3 * 7) / total);
  if (gain > 1) for (let at = 0; at < rgb.length; at++) rgb[at] *= gain;
}

const grown = new WeakMap<RowField, Leaf[]>();

export class RowView {
  readonly #field: RowField;
  readonly #size: Size;
  readonly #camera: CabCamera;
  /** From the camera's rows to the picture's. */
  readonly #stretch: number;

  constructor(field: RowField, rig: Rig, pose: Pose, size: Size) {
    this.#field = field;
    this.#size = size;
    this.#camera = new CabCamera(rig, pose, { width: size.width, height: size.width * ROW_CAMERA_ASPECT });
    this.#stretch = size.height / this.#camera.size.height;
  }

  picture(): Picture {
    const { look } = this.#field;
    const leaves = grown.get(this.#field) ?? growLeaves(this.#field);
    grown.set(this.#field, leaves);
    const canvas = new Canvas(this.#size);
    this.#paintGround(canvas, this.#shadowsOf(leaves));
    const seen: { oval: Oval; leaf: Leaf }[] = [];
    for (const leaf of leaves) {
      const oval = this.#ovalOf(leaf.centre, leaf.along, leaf.across);
      if (oval) seen.push({ oval, leaf });
    }
    seen.sort((first, second) => first.oval.pixelsPerM - second.oval.pixelsPerM);
    for (const { oval, leaf } of seen) {
      const [xM, yM, zM] = leaf.centre;
      const isFromBelow = zM > this.#camera.position[2];
      const light = this.#patchyLight(xM, yM) * (isFromBelow ? 0.85 - 0.3 * look.widthM : 1);
      scanOval(oval, canvas, (rowStart, left, right, cover) => {
        // A leaf is curved, so one side takes more light than the other.
        const lightStep = 0.3 / Math.max(4, right - left);
        for (let column = left | 0, gain = 0.85; column < right; column++, gain += lightStep) {
          const share = Math.min(column + 1, right) - Math.max(column, left);
          canvas.blend(rowStart + column, leaf.colour, light * gain, share * cover);
        }
      });
    }
    expose(canvas);
    return canvas.finish();
  }

  /** The row or lane nearest the camera, fitted over all of it that is in view; `null` if too little is. */
  line(target: RowTarget): Line | null {
    const [xM, yM] = this.#camera.position;
    const placeM = nearestPlaceM(this.#field.layout, target, xM, yM);
    const points = (placeM === undefined ? [] : this.#trace(placeM)).filter(({ x }) => x > -0.1 && x < 1.1);
    if (points.length < 8) return null;
    const { x0, x1 } = fitLine(points);
    return { x0, x1 };
  }

  /** White along the middle of every row. */
  mask(): Plane {
    const { width, height } = this.#size;
    const values = new Uint8Array(width * height);
    const at = (x: number): number => clamp(Math.round(x * width), 0, width);
    for (const rowM of rowPlacesM(this.#field.layout)) {
      const points = this.#trace(rowM);
      for (const [index, { x, y }] of points.entries()) {
        const slant = Math.abs(x - points[index > 0 ? index - 1 : points.length > 1 ? 1 : 0].x) * height;
        const half = (MASK_ROW_WIDTH / 2) * Math.hypot(1, slant);
        // Far to the side, rows crowd together at the horizon, where nobody could draw them.
        if (slant < 3)
          values.fill(
            255,
            Math.floor(y * height) * width + at(x - half),
            Math.floor(y * height) * width + at(x + half),
          );
      }
    }
    return { width, height, values };
  }

  /** Where a row's ground line crosses each of the picture's rows. */
  #trace(placeM: number): PicturePoint[] {
    const { layout } = this.#field;
    const { width, height } = this.#size;
    const camera = this.#camera;
    const points: PicturePoint[] = [];
    let before: [column: number, row: number] | undefined;
    for (let yM = 0; yM <= layout.lengthM; yM += TRACE_STEP_M) {
      const isAhead = camera.project(placeM + swingXM(layout, yM), yM, 0);
      const here: typeof before = isAhead ? [camera.column, camera.row * this.#stretch] : undefined;
      if (before && here) {
        const end = Math.min(height, Math.max(before[1], here[1]) - 0.5);
        for (let row = Math.max(0, Math.ceil(Math.min(before[1], here[1]) - 0.5)); row < end; row++) {
          const column = before[0] + ((here[0] - before[0]) * (row + 0.5 - before[1])) / (here[1] - before[1]);
          points.push({ x: column / width, y: (row + 0.5) / height });
        }
      }
      before = here;
    }
    return points;
  }

  #ovalOf([xM, yM, zM]: Vector, along: Vector, across: Vector): Oval | undefined {
    const camera = this.#camera;
    if (!camera.project(xM, yM, zM)) return undefined;
    const { column, row, pixelsPerM, size } = camera;
    const reachPx = 1.5 * pixelsPerM * (Math.abs(along[0]) + Math.abs(along[1]) + Math.abs(along[2]));
    if (column < -reachPx || column > size.width + reachPx || row < -reachPx || row > size.height + reachPx)
      return undefined;
    const stretch = this.#stretch;
    // A short step along each axis, so that a leaf which reaches past the lens is still drawn.
    const axis = (towards: Vector): [number, number] => {
      camera.project(xM + towards[0] / 16, yM + towards[1] / 16, zM + towards[2] / 16);
      return [16 * (camera.column - column), 16 * (camera.row - row) * stretch];
    };
    return { x: column, y: row * stretch, pixelsPerM, axes: [...axis(along), ...axis(across)] };
  }

  #shadowsOf(leaves: readonly Leaf[]): Uint8Array {
    const { shadowDepth, shadowReach } = this.#field.look;
    const shadows = new Uint8Array(this.#size.width * this.#size.height);
    const cast = ([xM, yM, zM]: Vector): Vector => [xM + shadowReach[0] * zM, yM + shadowReach[1] * zM, 0];
    for (const { centre, along, across } of shadowDepth > 0 ? leaves : []) {
      const oval = this.#ovalOf(cast(centre), cast(along), cast(across));
      if (oval)
        scanOval(oval, this.#size, (start, left, right) => shadows.fill(1, start + left + 0.5, start + right + 0.5));
    }
    return shadows;
  }

  #patchyLight(xM: number, yM: number): number {
    const { look, seed } = this.#field;
    return look.patchyShade > 0 ? 1 - look.patchyShade * ramp(noise(xM * 0.7 + (seed % 83), yM * 0.5), 0.2, 0.35) : 1;
  }

  #paintGround(canvas: Canvas, shadows: Uint8Array): void {
    const { look, layout, seed } = this.#field;
    const { focalPx, position, right } = this.#camera;
    const shift = seed % 101;
    // Little light gets through a closed canopy.
    const underCanopy = 1 - 0.4 * ramp(look.widthM / layout.spacingM, 0.5, 1.5);
    for (let row = 0, pixel = 0; row < canvas.height; row++) {
      const [leftX, leftY, leftZ] = this.#camera.ray(0.5, (row + 0.5) / this.#stretch);
      for (let column = 0; column < canvas.width; column++, pixel++) {
        const rayX = leftX + (column / focalPx) * right[0];
        const rayZ = leftZ + (column / focalPx) * right[2];
        if (rayZ > -0.002) {
          const isTree = rayZ < 0.02 + 0.012 * noise(rayX * 9 + shift, 1);
          canvas.blend(pixel, isTree ? TREE_COLOUR : look.skyColour, 1 + 0.03 * noise(rayX * 5, rayZ * 14), 1);
          continue;
        }
        const depthM = position[2] / -rayZ;
        const xM = position[0] + rayX * depthM;
        const yM = position[1] + (leftY + (column / focalPx) * right[1]) * depthM;
        const pixelM = depthM / focalPx / Math.sqrt(Math.min(1, -rayZ));
        const clods = noise(xM * 30 + shift, yM * 24) * Math.min(1, 0.02 / pixelM);
        let gain = 1 + 0.05 * noise(xM * 1.5 + shift, yM * 1.2) + look.clodContrast * clods;
        if (pixelM < 0.012) gain += 0.6 * look.clodContrast * noise(xM * 95, yM * 70);
        const isInField = yM > 0 && yM < layout.lengthM;
        if (isInField) gain *= underCanopy;
        if (isInField && look.furrows > 0)
          gain *= 1 + 0.3 * look.furrows * fromNearestWhole((2 * (xM - swingXM(layout, yM))) / layout.spacingM);
        gain *= this.#patchyLight(xM, yM) * (shadows[pixel] ? 1 - look.shadowDepth : 1);
        const stone = ramp(clods, 2.6 - 1.6 * look.stones, 2.9 - 1.6 * look.stones) * Math.sign(look.stones);
        canvas.blend(pixel, stone > 0 ? mixed(look.soilColour, STONE_COLOUR, stone) : look.soilColour, gain, 1);
      }
    }
  }
}
