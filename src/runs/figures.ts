// The figures of a pass, a run or a fleet, from tallies that can be added up.
import { sum } from '../contract/numbers.ts';
import type { Figures, RunEvent } from '../contract/review.ts';
import { sql, type RunDatabase } from './database.ts';
import { eventsOf, follows, grouped, passesOf, troublesOf, type GuidedSecond } from './driving.ts';
import type { StoredRun } from './run-list.ts';
import { secondsOf, sumUpAllSeconds, type Second } from './seconds.ts';

/** Narrower or shorter than this, standing crop beyond the tip is within the camera's error. */
export const MISSED_STRIP = { widthM: 0.05, durationS: 3 };
/** The errors of a camera that is being reopened are one fault. */
const SAME_OUTAGE_MS = 10_000;

export interface Tally {
  readonly guidedS: number;
  /** Seconds of driving by their offset's size, in whole centimetres. */
  readonly offsets: Partial<Record<number, number>>;
  readonly offsetSumM: number;
  /** Seconds of driving along a crop's edge, where overlap means something. */
  readonly edgeS: number;
  readonly overlapSumM: number;
  readonly missedStrips: number;
  readonly areaM2: number;
  readonly faults: number;
  readonly flags: number;
  readonly unzeroedS: number;
}

export function missedStripsIn(seconds: readonly GuidedSecond[]): GuidedSecond[][] {
  const missing = seconds.filter(({ driving }) => (driving?.missedM ?? 0) > MISSED_STRIP.widthM);
  return grouped(missing, follows).filter((strip) => strip.length >= MISSED_STRIP.durationS);
}

export function drivingTally(guided: readonly GuidedSecond[]): Tally {
  const driven = guided.flatMap(({ driving }) => driving ?? []);
  const missesM = driven.flatMap(({ missedM }) => missedM ?? []);
  const offsets: Tally['offsets'] = {};
  for (const { offsetM } of driven) {
    const sizeCm = Math.round(100 * Math.abs(offsetM));
    offsets[sizeCm] = (offsets[sizeCm] ?? 0) + 1;
  }
  return {
    guidedS: guided.length,
    offsets,
    offsetSumM: sum(driven.map(({ offsetM }) => Math.abs(offsetM))),
    edgeS: missesM.length,
    overlapSumM: sum(missesM.map((missedM) => Math.max(0, -missedM))),
    missedStrips: missedStripsIn(guided).length,
    areaM2: sum(guided.map(({ areaM2 }) => areaM2 ?? 0)),
    faults: 0,
    flags: 0,
    unzeroedS: driven.filter(({ isZeroed }) => !isZeroed).length,
  };
}

export function runTally(
  seconds: readonly Second[],
  guided: readonly GuidedSecond[],
  events: readonly RunEvent[],
): Tally {
  const outages = events.filter(
    (event) => event.kind === 'outage' && ['camera-lost', 'cannot-see'].includes(event.detail.kind),
  );
  const losses = grouped(outages, (before, after) => after.timeMs - before.timeMs < SAME_OUTAGE_MS);
  return {
    ...drivingTally(guided),
    faults: losses.length + troublesOf(seconds).length,
    flags: events.filter(({ kind }) => kind === 'flag').length,
  };
}

export function figuresOf(tallies: readonly Tally[]): Figures {
  const total = (key: Exclude<keyof Tally, 'offsets'>): number => sum(tallies.map((tally) => tally[key]));
  const offsets: Record<string, number> = {};
  for (const tally of tallies)
    for (const sizeCm in tally.offsets) offsets[sizeCm] = (offsets[sizeCm] ?? 0) + (tally.offsets[sizeCm] ?? 0);
  const drivenS = sum(Object.values(offsets));
  let withinS = 0;
  // An object gives its whole-number keys in rising order.
  const p95Cm = Object.keys(offsets).find((sizeCm) => (withinS += offsets[sizeCm]) >= 0.95 * drivenS);
  const edgeS = total('edgeS');
  return {
    guidedS: total('guidedS'),
    meanOffsetM: drivenS > 0 ? total('offsetSumM') / drivenS : null,
    p95OffsetM: p95Cm === undefined ? null : Number(p95Cm) / 100,
    overlapM: edgeS > 0 ? total('overlapSumM') / edgeS : null,
    missedStrips: edgeS > 0 ? total('missedStrips') : null,
    areaM2: total('areaM2') || null,
    faults: total('faults'),
    flags: total('flags'),
    unzeroed: total('unzeroedS') > drivenS / 10,
  };
}

/** Worked out once for a run that has ended, and kept with it. */
export async function tallyOf(database: RunDatabase, { key, status }: StoredRun): Promise<Tally> {
  const kept = sql<string | null>(database, 'SELECT figures FROM runs WHERE key = ?').pluck().get(key);
  if (kept) return JSON.parse(kept) as Tally;
  await sumUpAllSeconds(database, key);
  const [seconds, events] = [secondsOf(database, key), eventsOf(database, key)];
  const tally = runTally(seconds, passesOf(seconds, events).flat(), events);
  try {
    if (status !== 'live') sql(database, 'UPDATE runs SET figures = ? WHERE key = ?').run(JSON.stringify(tally), key);
  } catch {
    // A log that cannot be written can still be reviewed.
  }
  return tally;
}
