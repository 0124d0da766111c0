// Turns each frame's sighting into advice. Frames and time come as arguments, so a replay gives the same advice.
import type { Advice, GuidanceState, Hint } from '../contract/advice.ts';
import type { Target } from '../contract/card.ts';
import { RAD_PER_DEG, quantile } from '../contract/numbers.ts';
import type { Picture } from '../contract/picture.ts';
import { TYPICAL_GEOMETRY, type Geometry, type Preferences, type Trim, type Trims } from '../contract/settings.ts';
import type { CropSide, Sighting } from '../contract/sighting.ts';
import { CONSOLE_TEXT } from '../text/console.ts';
import type { ReadingAids } from '../vision/read-edge.ts';
import { CameraModel } from './camera-model.ts';
import { cropEndM } from './crop-end.ts';
import { EdgeFilter, type FollowedEdge } from './edge-filter.ts';
import { groundEdge, meanEdge } from './ground-edge.ts';
import { MotionSensor } from './motion.ts';
import { MountCheck } from './mount-check.ts';
import { NO_TRIM, lightsFor, measure, trimFor } from './steering.ts';

/** An edge at a steeper angle is being crossed, not followed. */
const MAX_HEADING_RAD = 25 * RAD_PER_DEG;
/** The side followed is preferred this long after it was last seen; after a headland turn either may come. */
const SIDE_MEMORY_MS = 3000;
/** The end of the crop explains a missing edge for this long. */
const HEADLAND_MEMORY_MS = 20_000;
const REASON_HOLD_MS = 400;
const BARE_CROP_SHARE = 0.1;
const ZERO_OVER_MS = 3000;
const MIN_ZERO_MS = 1000;
/** A zero that needs more than this is a wrong set-up or a wrong moment, not a trim. */
const MAX_TRIM = { offsetM: 1.5, headingRad: 10 * RAD_PER_DEG };
const RECENT_MS = 30_000;
const HISTORY_STEP_MS = 90;
/** Without a set-up, sizes are guesses: the bar only ever shows this many lights, at this step. */
const DIRECTION_ONLY = { lights: 3, stepM: 0.2 };

export interface GuideSetup extends Pick<Preferences, 'sideLock' | 'lightStepM'> {
  /** Without it, hints have a direction and no size. */
  readonly geometry?: Geometry;
  /** By default the crop's edge. */
  readonly target?: Target;
  readonly trims: Trims;
  readonly cropHeightM: number;
  readonly paused: boolean;
}

export interface GuideFrame {
  readonly sighting: Sighting;
  readonly picture: Picture;
  /** The camera's height over its width. */
  readonly aspect: number;
  readonly atMs: number;
}

export class Guide {
  #setup: GuideSetup;
  #filter = new EdgeFilter();
  #mount = new MountCheck();
  readonly #motion = new MotionSensor();
  /** The edge followed, going back `RECENT_MS`, all on one side. */
  #history: (FollowedEdge & { atMs: number })[] = [];
  #reason: { state: GuidanceState; atMs: number } | undefined;
  #lights = 0;
  #lastMs = 0;
  #cropEndM: number | undefined;
  #cropEndSeenMs = -Infinity;

  constructor(setup: GuideSetup) {
    this.#setup = setup;
  }

  configure(setup: GuideSetup): void {
    const changed = (key: keyof GuideSetup): boolean => JSON.stringify(setup[key]) !== JSON.stringify(this.#setup[key]);
    if (changed('geometry') || changed('cropHeightM') || changed('sideLock')) {
      this.#filter = new EdgeFilter();
      this.#history = [];
      this.#mount.interrupt();
    }
    if (changed('geometry') || changed('trims')) this.#mount = new MountCheck();
    this.#setup = setup;
  }

  /** What perception should know for the frame at this time. */
  aids(atMs: number): ReadingAids {
    const { sideLock, geometry } = this.#setup;
    const last = this.#history.at(-1);
    const remembered = last && atMs - last.atMs < SIDE_MEMORY_MS ? last.cropSide : undefined;
    return { followedSide: sideLock === 'auto' ? remembered : sideLock, maskedBlocks: geometry?.maskedBlocks };
  }

  step({ sighting, picture, aspect, atMs }: GuideFrame): Advice {
    const { geometry, cropHeightM, paused, target = 'edge' } = this.#setup;
    const camera = new CameraModel(geometry ?? TYPICAL_GEOMETRY, aspect);
    this.#motion.update(picture, sighting.fieldMask, camera, target === 'edge' ? cropHeightM : 0, atMs);
    const { motion, speedMPerS } = this.#motion;
    const followed = this.#filter.update(this.#usableEdge(sighting, camera), atMs);
    const hint = followed && this.#hint(followed, atMs);

    const travelledM = speedMPerS && (speedMPerS * (atMs - this.#lastMs)) / 1000;
    this.#lastMs = atMs;
    if (hint?.measures && motion === 'moving' && travelledM) {
      this.#mount.advance(travelledM, hint.measures);
    } else if (!hint || motion !== 'stopped') {
      this.#mount.interrupt();
    }
    if (followed?.cropSide && geometry) {
      this.#cropEndM = cropEndM(sighting, followed.edge, followed.cropSide, camera, cropHeightM);
      this.#cropEndSeenMs = this.#cropEndM === undefined ? -Infinity : atMs;
    } else if (this.#cropEndM !== undefined) {
      // The edge is too short to follow in the last few metres, so they are counted down by the speed.
      this.#cropEndM -= travelledM ?? Infinity;
      if (this.#cropEndM < 0) this.#cropEndM = undefined;
    }
    const endM = this.#cropEndM;
    if (followed) this.#reason = undefined;

    if (paused) return { state: 'paused' };
    if (motion === 'reversing') return { state: 'reversing' };
    if (!followed) {
      const state = this.#steadyReason(sighting, atMs);
      return { state, cropEndM: state === 'headland' ? endM : undefined };
    }
    if (motion === 'stopped') return { state: 'stopped' };
    if (this.#mount.moved) return { state: 'camera-moved' };
    return hint ? { state: 'guiding', hint, cropEndM: endM } : { state: 'searching' };
  }

  /** The trim that makes the last few seconds' driving read as exactly right, for the side being followed. */
  zero(atMs: number): { cropSide: CropSide | undefined; trim: Trim } {
    const { geometry } = this.#setup;
    const recent = this.#history.filter((past) => atMs - past.atMs <= ZERO_OVER_MS);
    if (recent.length * HISTORY_STEP_MS < MIN_ZERO_MS || atMs - recent[recent.length - 1].atMs > 500) {
      throw new Error(CONSOLE_TEXT.refusals.zeroTooSoon);
    }
    const { cropSide } = recent[0];
    const trim = trimFor(meanEdge(recent.map(({ edge }) => edge)), cropSide, geometry ?? TYPICAL_GEOMETRY);
    if (geometry && (Math.abs(trim.offsetM) > MAX_TRIM.offsetM || Math.abs(trim.headingRad) > MAX_TRIM.headingRad)) {
      throw new Error(CONSOLE_TEXT.refusals.zeroTooFar);
    }
    return { cropSide, trim };
  }

  #usableEdge({ edge }: Sighting, camera: CameraModel): FollowedEdge | undefined {
    const { sideLock, cropHeightM, geometry } = this.#setup;
    if (!edge || (sideLock !== 'auto' && sideLock !== (edge.line.cropSide ?? sideLock))) return undefined;
    const ground = groundEdge(edge, camera, cropHeightM);
    if (!ground) return undefined;
    const { cropSide } = edge.line;
    if (geometry) {
      // More than a header away, it is another pass's edge.
      const { offsetM, headingRad } = measure(ground, cropSide, geometry, NO_TRIM);
      if (Math.abs(offsetM) > geometry.headerWidthM || Math.abs(headingRad) > MAX_HEADING_RAD) return undefined;
    }
    return { edge: ground, cropSide };
  }

  #hint(followed: FollowedEdge, atMs: number): Hint | undefined {
    const { edge, cropSide } = followed;
    const { geometry, trims, lightStepM } = this.#setup;
    if (atMs - (this.#history.at(-1)?.atMs ?? -Infinity) >= HISTORY_STEP_MS) {
      const kept = this.#history.filter((past) => past.cropSide === cropSide && atMs - past.atMs < RECENT_MS);
      this.#history = [...kept, { ...followed, atMs }];
    }
    if (geometry) {
      const measures = measure(edge, cropSide, geometry, trims[cropSide ?? 'row'] ?? NO_TRIM);
      this.#lights = lightsFor(measures.steerM, lightStepM, this.#lights);
      return { cropSide, lights: this.#lights, basis: 'set-up', measures };
    }
    const trim = trims[cropSide ?? 'row'] ?? this.#usualTrim(cropSide);
    if (!trim) return undefined;
    const { steerM } = measure(edge, cropSide, TYPICAL_GEOMETRY, trim);
    this.#lights = lightsFor(steerM, DIRECTION_ONLY.stepM, this.#lights);
    return {
      cropSide,
      lights: Math.sign(this.#lights) * DIRECTION_ONLY.lights,
      basis: trims[cropSide ?? 'row'] ? 'zeroed' : 'recent',
    };
  }

  /** The line that the driver has mostly kept. */
  #usualTrim(cropSide: CropSide | undefined): Trim | undefined {
    const edges = this.#history.filter((past) => past.cropSide === cropSide).map(({ edge }) => edge);
    if (edges.length * HISTORY_STEP_MS < MIN_ZERO_MS) return undefined;
    const median = (key: 'rightM' | 'headingRad'): number =>
      quantile(
        edges.map((edge) => edge[key]),
        0.5,
      );
    return trimFor(
      { rightM: median('rightM'), headingRad: median('headingRad'), bendRadPerM: 0 },
      cropSide,
      TYPICAL_GEOMETRY,
    );
  }

  /** One reason gives way to another only once it has not been seen for a while, so that the words do not flicker. */
  #steadyReason(sighting: Sighting, atMs: number): GuidanceState {
    const state = this.#whyNoEdge(sighting, atMs);
    if (!this.#reason || state === this.#reason.state || atMs - this.#reason.atMs > REASON_HOLD_MS)
      this.#reason = { state, atMs };
    return this.#reason.state;
  }

  #whyNoEdge({ reason, cropShare }: Sighting, atMs: number): GuidanceState {
    if (reason === 'too-dark' || reason === 'dust-or-glare') return reason;
    if (atMs - this.#cropEndSeenMs < HEADLAND_MEMORY_MS) return 'headland';
    if (reason === 'no-field' || reason === 'unfamiliar-field') return reason;
    return (this.#setup.target ?? 'edge') === 'edge' && cropShare < BARE_CROP_SHARE ? 'headland' : 'searching';
  }
}
