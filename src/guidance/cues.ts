// Decides when to make a sound. One cue at a time, each only once its cause has lasted, and never in a burst.
import type { Advice, GuidanceState } from '../contract/advice.ts';
import type { Preferences } from '../contract/settings.ts';

export type Cue = 'steer-left' | 'steer-right' | 'lost' | 'crop-end';

const OFF_LINE_M = 0.25;
const CROP_END_M = 10;
const QUIET_AFTER_ANY_MS = 3000;
/** An edge that goes because the driver stopped, turned or paused needs no alarm. */
const EXPECTED: ReadonlySet<GuidanceState> = new Set(['stopped', 'reversing', 'paused', 'headland']);

const RULES: Record<Cue, { sound: keyof Preferences; afterMs: number; gapMs: number; repeats: boolean }> = {
  lost: { sound: 'lostSound', afterMs: 1000, gapMs: 15_000, repeats: false },
  'crop-end': { sound: 'cropEndSound', afterMs: 400, gapMs: 30_000, repeats: false },
  'steer-left': { sound: 'offLineSound', afterMs: 1500, gapMs: 8000, repeats: true },
  'steer-right': { sound: 'offLineSound', afterMs: 1500, gapMs: 8000, repeats: true },
};

export class CueTimer {
  #wasGuiding = false;
  #cause: { cue: Cue; sinceMs: number; sounded: boolean } | undefined;
  readonly #soundedAtMs = new Map<Cue, number>();

  /** `advice` is missing while no frames come. */
  update(advice: Advice | undefined, preferences: Preferences, atMs: number): Cue | undefined {
    const cue = this.#wanted(advice);
    if (cue !== this.#cause?.cue) this.#cause = cue && { cue, sinceMs: atMs, sounded: false };
    if (!cue || !this.#cause) return undefined;
    const { sound, afterMs, gapMs, repeats } = RULES[cue];
    const rested =
      atMs - (this.#soundedAtMs.get(cue) ?? -Infinity) >= gapMs &&
      atMs - Math.max(...this.#soundedAtMs.values()) >= QUIET_AFTER_ANY_MS;
    if (!preferences[sound] || atMs - this.#cause.sinceMs < afterMs || !rested || (this.#cause.sounded && !repeats))
      return undefined;
    this.#cause.sounded = true;
    this.#soundedAtMs.set(cue, atMs);
    return cue;
  }

  #wanted(advice: Advice | undefined): Cue | undefined {
    if (advice && (advice.hint || EXPECTED.has(advice.state))) this.#wasGuiding = advice.hint !== undefined;
    if (advice?.cropEndM !== undefined && advice.cropEndM < CROP_END_M) return 'crop-end';
    if (!advice?.hint) return this.#wasGuiding ? 'lost' : undefined;
    const steerM = advice.hint.measures?.steerM ?? 0;
    if (Math.abs(steerM) < OFF_LINE_M) return undefined;
    return steerM < 0 ? 'steer-left' : 'steer-right';
  }
}
