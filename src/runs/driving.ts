// Which seconds of a run say something about the driving, and how they fall into passes.
import type { GuidanceState } from '../contract/advice.ts';
import { eventSchema, type RunEvent, type RunView } from '../contract/review.ts';
import { missedM } from '../guidance/steering.ts';
import { sql, type RunDatabase } from './database.ts';
import type { Second } from './seconds.ts';

/** Coming onto the line is the end of the turn. */
const SETTLING_S = 3;
/** This long away from an edge ends a pass. A stop, a pause or dust does not. */
const TURN_S = 3;
const TURNING: readonly GuidanceState[] = ['headland', 'searching', 'no-field', 'unfamiliar-field', 'reversing'];
const TROUBLES: readonly GuidanceState[] = ['unfamiliar-field', 'dust-or-glare', 'too-dark', 'camera-moved'];
const MIN_TROUBLE_S = 2;
/** Hedges and tracks pass through the picture in a turn, which is nobody's fault. */
const MIN_UNFAMILIAR_S = 30;
/** A moved camera is noticed only after some distance, and the offsets until then are not the driver's. */
const SUSPECT_BEFORE_MOVE_S = 60;
const EARTH_RADIUS_M = 6_371_000;

export interface GuidedSecond extends Second {
  /** Only where it counts towards the driving figures. */
  readonly driving?: { readonly offsetM: number; readonly missedM?: number; readonly isZeroed: boolean };
  readonly areaM2?: number;
}

export function eventsOf(database: RunDatabase, runKey: number): RunEvent[] {
  return sql<{ timeMs: number; kind: string; detail: string }>(
    database,
    'SELECT time_ms AS timeMs, kind, detail FROM events WHERE run = ? ORDER BY time_ms, rowid',
  )
    .all(runKey)
    .map(({ timeMs, kind, detail }) => ({ timeMs, ...eventSchema.parse({ kind, detail: JSON.parse(detail) }) }));
}

/** Splits a list where neighbours do not belong together. */
export function grouped<Item>(items: readonly Item[], belong: (before: Item, item: Item) => boolean): Item[][] {
  const groups: Item[][] = [];
  for (const [index, item] of items.entries()) {
    if (index > 0 && belong(items[index - 1], item)) groups[groups.length - 1].push(item);
    else groups.push([item]);
  }
  return groups;
}

export const follows = (before: Second, after: Second): boolean => after.second === before.second + 1;

/** On a flat earth, which is true enough across a field. */
export function displacement(from: Second, to: Second): { eastM: number; northM: number } | undefined {
  if (from.latitudeDeg === null || from.longitudeDeg === null) return undefined;
  if (to.latitudeDeg === null || to.longitudeDeg === null) return undefined;
  const degreeM = (EARTH_RADIUS_M * Math.PI) / 180;
  const eastDeg = ((to.longitudeDeg - from.longitudeDeg + 540) % 360) - 180;
  return {
    eastM: eastDeg * degreeM * Math.cos((from.latitudeDeg * Math.PI) / 180),
    northM: (to.latitudeDeg - from.latitudeDeg) * degreeM,
  };
}

/** For each second, from the latest position: a receiver that reports once a second misses some of ours. */
function speedsMPerS(seconds: readonly Second[]): (number | undefined)[] {
  let fixed: Second | undefined;
  let speedMPerS: number | undefined;
  return seconds.map((now) => {
    if (fixed && now.second - fixed.second > 2) fixed = speedMPerS = undefined;
    if (now.latitudeDeg === null) return speedMPerS;
    const step = fixed && displacement(fixed, now);
    speedMPerS = now.speedMPerS ?? (fixed && step && Math.hypot(step.eastM, step.northM) / (now.second - fixed.second));
    fixed = now;
    return speedMPerS;
  });
}

/** The guided seconds, pass by pass. */
export function passesOf(seconds: readonly Second[], events: readonly RunEvent[]): GuidedSecond[][] {
  const setups = events.filter((event) => event.kind === 'setup');
  const moves = seconds.filter(({ state }) => state === 'camera-moved');
  const speeds = speedsMPerS(seconds);
  const passes: GuidedSecond[][] = [];
  let [setupIndex, moveIndex, turningS] = [0, 0, Infinity];
  for (const [index, now] of seconds.entries()) {
    const { second, state, cropSide, offsetM } = now;
    if (TURNING.includes(state)) turningS++;
    if (state !== 'guiding') continue;
    if (turningS >= TURN_S || cropSide !== passes.at(-1)?.[0].cropSide) passes.push([]);
    turningS = 0;
    while (setups[setupIndex + 1]?.timeMs <= 1000 * second + 500) setupIndex++;
    while (moves[moveIndex]?.second < second) moveIndex++;
    const pass = passes[passes.length - 1];
    const { geometry, trims } = setups.at(setupIndex)?.detail ?? {};
    if (!geometry || offsetM === null) {
      pass.push(now);
      continue;
    }
    const missed = cropSide
      ? missedM({ offsetM, headingRad: 0, steerM: 0, bendRadPerM: 0 }, cropSide, geometry)
      : undefined;
    const counts = pass.length >= SETTLING_S && !(moves[moveIndex]?.second - second <= SUSPECT_BEFORE_MOVE_S);
    const speedMPerS = speeds[index];
    pass.push({
      ...now,
      driving: counts ? { offsetM, missedM: missed, isZeroed: trims?.[cropSide ?? 'row'] !== undefined } : undefined,
      areaM2: speedMPerS && speedMPerS * Math.max(0, geometry.headerWidthM + Math.min(0, missed ?? 0)),
    });
  }
  return passes;
}

export function troublesOf(seconds: readonly Second[]): RunView['troubles'] {
  const troubled = seconds.filter(({ state }) => TROUBLES.includes(state));
  return grouped(troubled, (before, after) => after.state === before.state && after.second - before.second <= TURN_S)
    .filter((spell) => spell.length >= (spell[0].state === 'unfamiliar-field' ? MIN_UNFAMILIAR_S : MIN_TROUBLE_S))
    .map((spell) => ({
      state: spell[0].state as Exclude<GuidanceState, 'guiding'>,
      fromMs: 1000 * spell[0].second,
      toMs: 1000 * (spell[spell.length - 1].second + 1),
    }));
}
