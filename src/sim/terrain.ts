// Casts a ray through each pixel and paints what it meets: the canopy, the crop wall, stubble, trees or sky.
import { clamp, ramp } from '../contract/numbers.ts';
import { HARVESTED, UNCUT } from '../contract/picture.ts';
import type { CabCamera } from './cab-camera.ts';
import type { Canvas } from './canvas.ts';
import type { Colour } from './colour.ts';
import { depthInCropM, type Field } from './field.ts';
import { fromNearestWhole, noise } from './noise.ts';

const TREE_LINE_M = 260;
const TREE_COLOUR: Colour = [52, 74, 44];
const CLOUD_COLOUR: Colour = [244, 244, 242];
const TRAMLINE_SPACING_M = 21;
const WHEEL_GAUGE_M = 1.9;

/** How flattened the crop is at a point, 0 to 1. */
export function lodgedShare({ look }: Field, xM: number, yM: number): number {
  if (look.lodging === 0) return 0;
  const threshold = 2 - 1.4 * look.lodging;
  return ramp(noise(xM / 2.5 + 17, yM / 4), threshold, threshold + 0.6);
}

/** How much of a sprayer's wheel track lies at this distance into the crop, 0 to 1. */
export function tramlineShare({ look }: Field, xM: number): number {
  if (!look.tramlines) return 0;
  const fromCentreM = fromNearestWhole(Math.abs(xM) / TRAMLINE_SPACING_M - 0.36) * TRAMLINE_SPACING_M;
  return ramp(Math.abs(fromCentreM - WHEEL_GAUGE_M / 2), 0.24, 0.1);
}

/** How thickly straw lies at this distance from the edge, 0 to 1. */
export function strawShare({ look }: Field, outsideM: number, yM: number): number {
  const fromSwathM = fromNearestWhole(outsideM / look.swathSpacingM - 0.5) * look.swathSpacingM;
  if (fromSwathM > look.swathWidthM) return 0;
  return ramp(fromSwathM / look.swathWidthM + 0.07 * noise(outsideM * 3, yM * 1.1), 0.6, 0.3);
}

/** The light left where the crop wall shades the stubble. */
export function sunShare({ layout, light }: Field, xM: number, yM: number, outsideM: number): number {
  const reachM = light.shadowSlope * layout.cropHeightM;
  if (outsideM > Math.abs(reachM) + 0.4) return 1;
  const shaded = ramp(depthInCropM(layout, xM - reachM, yM) + 0.04 * noise(yM * 9, xM * 2), -0.1, 0.1);
  return (1 - light.shadowDepth * shaded) * (0.8 + 0.2 * ramp(outsideM, 0, 0.35));
}

/** Detail smaller than a pixel fades out instead of flickering. */
function detail(sizeM: number, pixelM: number): number {
  return clamp((1.2 * sizeM) / pixelM - 0.15, 0, 1);
}

class TerrainPainter {
  readonly #canvas: Canvas;
  readonly #field: Field;
  readonly #camera: CabCamera;
  #red = 0.5;
  #green = 0.5;
  #blue = 0.5;

  constructor(canvas: Canvas, field: Field, camera: CabCamera) {
    this.#canvas = canvas;
    this.#field = field;
    this.#camera = camera;
  }

  paintRow(row: number): void {
    const { width, rgb, classes } = this.#canvas;
    const { layout, light } = this.#field;
    const { focalPx, position, right } = this.#camera;
    const [cameraXM, cameraYM, cameraZM] = position;
    const [leftX, leftY, leftZ] = this.#camera.ray(0.5, row + 0.5);
    for (let column = 0, pixel = row * width; column < width; column++, pixel++) {
      const rayX = leftX + (column / focalPx) * right[0];
      const rayY = leftY + (column / focalPx) * right[1];
      const rayZ = leftZ + (column / focalPx) * right[2];
      const groundM = cameraZM / -rayZ;
      if (rayZ >= 0 || groundM > TREE_LINE_M) {
        this.#backdrop(rayX, rayY, rayZ);
      } else {
        const canopyM = groundM * (1 - layout.cropHeightM / cameraZM);
        const topXM = cameraXM + rayX * canopyM;
        const topYM = cameraYM + rayY * canopyM;
        const topDepthM = depthInCropM(layout, topXM, topYM);
        if (topDepthM > 0) {
          this.#canopy(topXM, topYM, canopyM / focalPx, -rayZ);
          classes[pixel] = UNCUT;
        } else {
          const footXM = cameraXM + rayX * groundM;
          const footYM = cameraYM + rayY * groundM;
          const footDepthM = depthInCropM(layout, footXM, footYM);
          if (footDepthM > 0) {
            const fallen = topDepthM / (topDepthM - footDepthM);
            this.#wall(topXM + topYM + (footXM + footYM - topXM - topYM) * fallen, 1 - fallen, groundM / focalPx);
          } else {
            this.#stubble(footXM, footYM, -footDepthM, groundM / focalPx, -rayZ);
          }
          classes[pixel] = footDepthM > 0 ? UNCUT : HARVESTED;
        }
        this.#mix(light.hazeColour, 1, groundM / (groundM + light.visibilityM));
      }
      rgb[pixel * 3] = this.#red;
      rgb[pixel * 3 + 1] = this.#green;
      rgb[pixel * 3 + 2] = this.#blue;
    }
  }

  #mix(colour: Colour, gain: number, share: number): void {
    this.#red += (colour[0] * gain - this.#red) * share;
    this.#green += (colour[1] * gain - this.#green) * share;
    this.#blue += (colour[2] * gain - this.#blue) * share;
  }

  /** Straw in shade turns redder as well as darker. */
  #straw(colour: Colour, gain: number): void {
    this.#red = colour[0] * (0.08 + 0.92 * gain);
    this.#green = colour[1] * gain;
    this.#blue = colour[2] * gain * (0.65 + 0.35 * gain);
  }

  #canopy(xM: number, yM: number, pixelM: number, steepness: number): void {
    const { look } = this.#field;
    const depthPixelM = pixelM / steepness;
    // Looking steeply down, one sees between the ears into the shade.
    let gain = 0.97 - 0.55 * Math.min(0.55, steepness) + 0.025 * noise(xM / 3, yM / 5);
    gain += 0.045 * detail(0.6, depthPixelM) * noise(xM * 4, yM * 1.7);
    const fine = detail(0.16, depthPixelM);
    if (fine > 0) gain += 0.085 * look.earContrast * fine * noise(xM * 22, yM * 7);
    gain *= 1 - 0.3 * tramlineShare(this.#field, xM) + 0.18 * lodgedShare(this.#field, xM, yM);
    this.#straw(look.cropColour, gain);
  }

  #wall(alongM: number, heightShare: number, pixelM: number): void {
    const stalks = 0.13 * detail(0.06, pixelM) * noise(alongM * 16, heightShare * 1.2);
    this.#straw(this.#field.look.cropColour, 0.55 + 0.35 * heightShare + stalks);
  }

  #stubble(xM: number, yM: number, outsideM: number, pixelM: number, steepness: number): void {
    const { look } = this.#field;
    const depthPixelM = pixelM / steepness;
    const fine = detail(0.1, depthPixelM) * noise(xM * 25, yM * 9);
    // Off to the side, rows slant across the picture and one pixel spans more of them.
    const [cameraXM, , cameraZM] = this.#camera.position;
    const acrossPixelM = pixelM * (1 + Math.abs(xM - cameraXM) / cameraZM);
    const streak = detail(0.3, acrossPixelM * 1.5) * noise(outsideM * 4, yM * 0.22);
    const straw = strawShare(this.#field, outsideM, yM);
    const rowGap =
      (4 * fromNearestWhole(outsideM / look.rowSpacingM) - 1) * ramp(look.rowSpacingM / acrossPixelM, 2, 5);
    const fromWheelsM = fromNearestWhole(outsideM / look.swathSpacingM - 0.5) * look.swathSpacingM;
    const track = ramp(Math.abs(fromWheelsM - 1.45), 0.4, 0.25);
    const soil = look.rowContrast * (0.3 + 0.38 * rowGap + 0.12 * streak + 0.1 * fine) + 0.14 * track;
    const sun = sunShare(this.#field, xM, yM, outsideM);
    this.#straw(look.stubbleColour, sun * (0.95 + 0.035 * streak + 0.05 * fine + straw * (0.08 + 0.05 * fine)));
    this.#mix(look.soilColour, sun, clamp(soil * (1 - straw), 0, 1));
  }

  #backdrop(rayX: number, rayY: number, rayZ: number): void {
    const { light, seed } = this.#field;
    const bearing = Math.atan2(rayX, rayY) + (seed % 97);
    const rise = rayZ / Math.sqrt(rayX * rayX + rayY * rayY);
    const treeTop = 0.014 + 0.009 * noise(bearing * 5, 3) + 0.0035 * noise(bearing * 70, rise * 50);
    this.#mix(light.hazeColour, 1, 1);
    this.#mix(light.skyColour, 1, ramp(rise, -0.04, 0.22));
    const cloud = noise(bearing * 4, rise * 22) + 0.35 * noise(bearing * 15, rise * 70);
    this.#mix(CLOUD_COLOUR, 1, 0.8 * ramp(cloud + 1.5 * light.cloudiness, 0.5, 2));
    const trees = ramp(rise, Math.max(0, treeTop) + 0.001, Math.max(0, treeTop) - 0.001);
    if (trees === 0) return;
    this.#mix(TREE_COLOUR, 1 + 0.2 * noise(bearing * 130, rise * 150), trees);
    this.#mix(light.hazeColour, 1, (0.7 * trees * TREE_LINE_M) / (TREE_LINE_M + light.visibilityM));
  }
}

export function paintTerrain(canvas: Canvas, field: Field, camera: CabCamera): void {
  const painter = new TerrainPainter(canvas, field, camera);
  for (let row = 0; row < canvas.height; row++) painter.paintRow(row);
}
