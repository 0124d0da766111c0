// Tells moving, stopped and reversing apart by how the field slides through the picture.
import { RAD_PER_DEG, clamp, quantile } from '../contract/numbers.ts';
import type { Picture, Plane } from '../contract/picture.ts';
import { chanceAt } from '../vision/mask.ts';
import type { CameraModel } from './camera-model.ts';

export type Motion = 'moving' | 'stopped' | 'reversing' | 'unknown';

const PATCH = { width: 16, height: 8 };
const SEARCH = { across: 6, leastDown: 10, mostDown: 48 };
/** The search reaches as far as this speed slides a patch. A shorter one would match the next plant, and see reversing. */
const FASTEST_M_PER_S = 3;
/** Looking down more steeply, the whole picture is about as near, and a bounce slides it little. */
const STEEP_RAD = 45 * RAD_PER_DEG;
const PATCH_COLUMNS = [0.35, 0.5, 0.65];
const PATCH_ROW_STEP_PX = 16;
/** A match counts when it is this much better than the search's typical mismatch. */
const MAX_MISMATCH_SHARE = 0.62;
/** Frames closer together show too little movement; further apart, too much to match. */
const MIN_GAP_MS = 60;
const MAX_GAP_MS = 350;
/** Speed is the median over this long, which outvotes a bump. */
const WINDOW_MS = 700;
/** Combines cut at 0.6 m/s and more. The gap between the two keeps the state from chattering. */
const START_M_PER_S = 0.25;
const STOP_M_PER_S = 0.15;

/** How far a patch slid down the picture, and how far a metre of travel would slide it. */
interface Slide {
  readonly downPx: number;
  readonly pxPerM: number;
}

const mismatches = new Int32Array((2 * SEARCH.across + 1) * (2 * SEARCH.mostDown + 1));

/** Block matching on the green channel, placed between pixels by the mismatch on either side. */
function slideDownPx(before: Picture, after: Picture, left: number, top: number, reachPx: number): number | undefined {
  const rowBytes = before.width * 3;
  const origin = top * rowBytes + left * 3 + 1;
  const searchWidth = 2 * SEARCH.across + 1;
  const places = searchWidth * (2 * reachPx + 1);
  let best = 0;
  let total = 0;
  for (let index = 0; index < places; index++) {
    const shift = (Math.floor(index / searchWidth) - reachPx) * rowBytes + ((index % searchWidth) - SEARCH.across) * 3;
    let mismatch = 0;
    for (let start = origin; start < origin + PATCH.height * rowBytes; start += rowBytes) {
      for (let at = start; at < start + PATCH.width * 3; at += 6)
        mismatch += Math.abs(before.rgb[at] - after.rgb[at + shift]);
    }
    mismatches[index] = mismatch;
    total += mismatch;
    if (mismatch < mismatches[best]) best = index;
  }
  const row = Math.floor(best / searchWidth);
  if (row === 0 || row === 2 * reachPx || mismatches[best] >= (MAX_MISMATCH_SHARE * total) / places) return undefined;
  const [above, below] = [mismatches[best - searchWidth], mismatches[best + searchWidth]];
  return row - reachPx + (above - below) / (2 * (Math.max(above, below) - mismatches[best]) || 1);
}

function slidesOf(
  before: Picture,
  after: Picture,
  gapMs: number,
  fieldMask: Plane,
  camera: CameraModel,
  cropHeightM: number,
): Slide[] {
  const { width, height } = after;
  const slides: Slide[] = [];
  for (let top = SEARCH.leastDown; top < height - PATCH.height; top += PATCH_ROW_STEP_PX) {
    for (const x of PATCH_COLUMNS) {
      const y = (top + PATCH.height / 2) / height;
      if (chanceAt(fieldMask, { x, y: y + PATCH.height / height }) < 0.7) continue;
      const place = camera.toMachine({ x, y }, cropHeightM);
      const nearer = place && camera.toPicture({ ...place, aheadM: place.aheadM - 0.1 }, cropHeightM);
      if (!nearer) continue;
      const pxPerM = (nearer.y - y) * height * 10;
      const reachPx = clamp(Math.ceil((pxPerM * FASTEST_M_PER_S * gapMs) / 1000), SEARCH.leastDown, SEARCH.mostDown);
      if (top < reachPx || top + PATCH.height + reachPx >= height) continue;
      const downPx = slideDownPx(before, after, Math.round(x * width) - PATCH.width / 2, top, reachPx);
      if (downPx !== undefined) slides.push({ downPx, pxPerM });
    }
  }
  return slides;
}

function agreed(travelsM: readonly number[]): number | undefined {
  return travelsM.length >= 4 ? quantile(travelsM, 0.5) : undefined;
}

/** Bouncing slides near and far alike, while travel slides the near field more: travel is the median slope between them. */
function travelM(slides: readonly Slide[], camera: CameraModel): number | undefined {
  if (camera.pitchRad > STEEP_RAD) return agreed(slides.map(({ downPx, pxPerM }) => downPx / pxPerM));
  const spread = Math.max(...slides.map(({ pxPerM }) => pxPerM)) / 3;
  const slopes = slides.flatMap((near) =>
    slides
      .filter((far) => near.pxPerM - far.pxPerM > spread)
      .map((far) => (near.downPx - far.downPx) / (near.pxPerM - far.pxPerM)),
  );
  return agreed(slopes);
}

export class MotionSensor {
  motion: Motion = 'unknown';
  /** Negative in reverse. Only as true as the set-up. */
  speedMPerS: number | undefined;
  #earlier: { picture: Picture; atMs: number } | undefined;
  #speeds: { mPerS: number; atMs: number }[] = [];

  update(picture: Picture, fieldMask: Plane, camera: CameraModel, cropHeightM: number, atMs: number): void {
    const earlier = this.#earlier;
    const gapMs = earlier ? atMs - earlier.atMs : Infinity;
    if (gapMs < MIN_GAP_MS) return;
    this.#earlier = { picture, atMs };
    this.#speeds = this.#speeds.filter((speed) => atMs - speed.atMs < WINDOW_MS);
    if (earlier && gapMs <= MAX_GAP_MS) {
      const travelledM = travelM(slidesOf(earlier.picture, picture, gapMs, fieldMask, camera, cropHeightM), camera);
      if (travelledM !== undefined) this.#speeds.push({ mPerS: (1000 * travelledM) / gapMs, atMs });
    }
    this.speedMPerS =
      this.#speeds.length >= 3
        ? quantile(
            this.#speeds.map(({ mPerS }) => mPerS),
            0.5,
          )
        : undefined;
    if (this.speedMPerS === undefined) {
      // Losing sight of the ground is no sign that reversing has ended.
      if (this.motion !== 'reversing') this.motion = 'unknown';
    } else if (Math.abs(this.speedMPerS) < (this.motion === 'stopped' ? START_M_PER_S : STOP_M_PER_S)) {
      this.motion = 'stopped';
    } else {
      this.motion = this.speedMPerS > 0 ? 'moving' : 'reversing';
    }
  }
}
