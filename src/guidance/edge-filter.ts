import { RAD_PER_DEG } from '../contract/numbers.ts';
import type { CropSide } from '../contract/sighting.ts';
import type { GroundEdge } from './ground-edge.ts';

/** Without a sighting for this long, the edge is lost. With the screen's delay, hints are gone in half a second. */
export const HOLD_MS = 300;
/** A new edge must be seen this long, and this often, before it is acted on. */
const CONFIRM_MS = 150;
const CONFIRM_SIGHTINGS = 3;
/** No combine moves sideways or turns this much between frames. */
const MAX_JUMP_M = 0.45;
const MAX_JUMP_RAD = 6 * RAD_PER_DEG;
/** Fast enough for any steering, and slower than the cab's bounce. */
const RESPONSE_RAD_PER_S = 2;

/** Frames that arrive in a burst were not taken that close together. */
const MIN_FRAME_S = 0.02;

/** Follows a value and its rate, so that a steady drift is smoothed without lag. */
class Follower {
  value: number;
  #ratePerS = 0;
  #samples = 1;

  constructor(value: number) {
    this.value = value;
  }

  update(measured: number, elapsedS: number): void {
    const memory = Math.exp(-RESPONSE_RAD_PER_S * elapsedS);
    const predicted = this.value + this.#ratePerS * elapsedS;
    // Until the memory is full, these are the gains of a straight line fitted to every sighting so far.
    const count = ++this.#samples;
    const valueGain = Math.max(1 - memory ** 2, (4 * count - 2) / (count * (count + 1)));
    const rateGain = Math.max((1 - memory) ** 2, 6 / (count * (count + 1) + 10));
    this.value = predicted + valueGain * (measured - predicted);
    if (elapsedS > 0) this.#ratePerS += (rateGain * (measured - predicted)) / Math.max(elapsedS, MIN_FRAME_S);
  }
}

class Track {
  readonly cropSide: CropSide | undefined;
  seenAtMs: number;
  readonly #startMs: number;
  readonly #followers: Record<keyof GroundEdge, Follower>;
  #sightings = 1;

  constructor(edge: GroundEdge, cropSide: CropSide | undefined, atMs: number) {
    this.cropSide = cropSide;
    this.seenAtMs = this.#startMs = atMs;
    this.#followers = {
      rightM: new Follower(edge.rightM),
      headingRad: new Follower(edge.headingRad),
      bendRadPerM: new Follower(edge.bendRadPerM),
    };
  }

  get edge(): GroundEdge {
    const { rightM, headingRad, bendRadPerM } = this.#followers;
    return { rightM: rightM.value, headingRad: headingRad.value, bendRadPerM: bendRadPerM.value };
  }

  get confirmed(): boolean {
    return this.#sightings >= CONFIRM_SIGHTINGS && this.seenAtMs - this.#startMs >= CONFIRM_MS;
  }

  /** False, and no change, if this cannot be the same edge. */
  take(edge: GroundEdge, cropSide: CropSide | undefined, atMs: number): boolean {
    const { rightM, headingRad } = this.edge;
    const jumped = Math.abs(edge.rightM - rightM) > MAX_JUMP_M || Math.abs(edge.headingRad - headingRad) > MAX_JUMP_RAD;
    if (cropSide !== this.cropSide || jumped) return false;
    for (const key of ['rightM', 'headingRad', 'bendRadPerM'] as const) {
      this.#followers[key].update(edge[key], (atMs - this.seenAtMs) / 1000);
    }
    this.seenAtMs = atMs;
    this.#sightings++;
    return true;
  }
}

export interface FollowedEdge {
  readonly edge: GroundEdge;
  readonly cropSide: CropSide | undefined;
}

/** Smooths the edge over time, ignores stray sightings, and changes to another edge only once that one has lasted. */
export class EdgeFilter {
  #track: Track | undefined;
  #challenger: Track | undefined;

  update(seen: FollowedEdge | undefined, atMs: number): FollowedEdge | undefined {
    if (this.#track && atMs - this.#track.seenAtMs > HOLD_MS) this.#track = undefined;
    if (this.#challenger && atMs - this.#challenger.seenAtMs > HOLD_MS) this.#challenger = undefined;
    if (seen && this.#track?.take(seen.edge, seen.cropSide, atMs)) {
      this.#challenger = undefined;
    } else if (seen && !this.#challenger?.take(seen.edge, seen.cropSide, atMs)) {
      this.#challenger = new Track(seen.edge, seen.cropSide, atMs);
    }
    if (this.#challenger?.confirmed) [this.#track, this.#challenger] = [this.#challenger, undefined];
    return this.#track && { edge: this.#track.edge, cropSide: this.#track.cropSide };
  }
}
