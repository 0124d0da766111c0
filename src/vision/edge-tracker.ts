import type { SeenLine, Sighting } from '../contract/sighting.ts';
import { columnAt } from './line.ts';

/** A line not seen for this long is forgotten. */
const MEMORY_MS = 500;
/** Between frames, no steering or bump moves the edge by this share of the width. */
const MAX_STEP = 0.1;
/** A line seen this many times running is trusted over a single frame that disagrees. */
const FRAMES_TO_TRUST = 3;
/** A line too doubtful to start on is carried on with, while it is more likely right than not and stays in its place. */
const MIN_CONFIDENCE_TO_CARRY_ON = 0.5;
const MAX_DOUBTFUL_STEP = 0.025;
/** Jitter is averaged over about this long; a move as large as `REAL_MOVE` is followed at once. */
const SMOOTHING_MS = 100;
const REAL_MOVE = 0.01;

interface Track {
  readonly line: SeenLine;
  readonly atMs: number;
  readonly frames: number;
}

/** Steadies the line from frame to frame. It never gives a line for a frame that shows none. */
export class EdgeTracker {
  #track: Track | undefined;
  #challenger: Track | undefined;

  /** The line to prefer in the frame at this time. */
  followed(atMs: number): SeenLine | undefined {
    return this.#track && Math.abs(atMs - this.#track.atMs) <= MEMORY_MS ? this.#track.line : undefined;
  }

  update(sighting: Sighting, atMs: number): Sighting {
    const challenger = this.#challenger;
    this.#challenger = undefined;
    const edge =
      sighting.edge ?? (sighting.confidence >= MIN_CONFIDENCE_TO_CARRY_ON ? sighting.doubtfulEdge : undefined);
    if (!edge) return sighting;
    const { line, boundary } = edge;
    const track = this.followed(atMs) && this.#track;
    const stepFrom = (earlier: SeenLine): number =>
      earlier.cropSide === line.cropSide
        ? Math.max(...boundary.map(({ y }) => Math.abs(columnAt(earlier, y) - columnAt(line, y))))
        : Infinity;

    if (!sighting.edge && !(track && track.frames >= FRAMES_TO_TRUST && stepFrom(track.line) <= MAX_DOUBTFUL_STEP))
      return sighting;
    if (track && stepFrom(track.line) <= MAX_STEP) {
      const calm = Math.exp(-Math.abs(atMs - track.atMs) / SMOOTHING_MS);
      const kept = calm * Math.max(0, 1 - stepFrom(track.line) / REAL_MOVE);
      const x0 = line.x0 + kept * (track.line.x0 - line.x0);
      const x1 = line.x1 + kept * (track.line.x1 - line.x1);
      this.#track = { line: { ...line, x0, x1 }, atMs, frames: track.frames + 1 };
      return { ...sighting, edge: { boundary, line: this.#track.line }, reason: undefined };
    }
    const confirmed = challenger && stepFrom(challenger.line) <= MAX_STEP;
    if (track && track.frames >= FRAMES_TO_TRUST && !confirmed) {
      this.#challenger = { line, atMs, frames: 1 };
      return { ...sighting, edge: undefined, reason: 'unsteady' };
    }
    this.#track = { line, atMs, frames: 1 };
    return sighting;
  }
}
