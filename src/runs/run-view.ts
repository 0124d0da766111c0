// One run, as Review shows it.
import { clamp } from '../contract/numbers.ts';
import {
  HISTOGRAM_STEP_M,
  type ChartPoint,
  type Note,
  type RunView,
  type Span,
  type TrackPoint,
  type WorstMoment,
} from '../contract/review.ts';
import { sql, type RunDatabase } from './database.ts';
import { displacement, eventsOf, follows, grouped, passesOf, troublesOf, type GuidedSecond } from './driving.ts';
import { MISSED_STRIP, drivingTally, figuresOf, missedStripsIn, runTally } from './figures.ts';
import type { StoredRun } from './run-list.ts';
import { FRAMES_AROUND, secondsOf, sumUpAllSeconds, type Second } from './seconds.ts';

const WELL_OFF_M = 0.15;
const MAX_WORST_MOMENTS = 10;
const HISTOGRAM_BARS_A_SIDE = 10;
const MAX_TRACK_POINTS = 6000;
export const MAX_TRACK_GAP_S = 5;
const CHART_POINTS = 400;

const sizeM = ({ driving }: GuidedSecond): number => Math.abs(driving?.offsetM ?? 0);

/** Crop left standing comes before any overlap. */
function worstMoments(guided: readonly GuidedSecond[]): WorstMoment[] {
  const off = guided.filter((now) => sizeM(now) > WELL_OFF_M || (now.driving?.missedM ?? 0) > MISSED_STRIP.widthM);
  return grouped(off, (before, after) => follows(before, after) && (before.offsetM ?? 0) * (after.offsetM ?? 0) > 0)
    .map((spell) => {
      const peak = spell.reduce((worst, now) => (sizeM(now) > sizeM(worst) ? now : worst));
      return {
        timeMs: 1000 * peak.second + 500,
        durationS: spell.length,
        offsetM: peak.offsetM ?? 0,
        missedM: missedStripsIn(spell).length > 0 ? peak.driving?.missedM : undefined,
      };
    })
    .toSorted((a, b) => (b.missedM ?? 0) - (a.missedM ?? 0) || Math.abs(b.offsetM) - Math.abs(a.offsetM))
    .slice(0, MAX_WORST_MOMENTS);
}

function histogram(guided: readonly GuidedSecond[]): RunView['histogram'] {
  const side = HISTOGRAM_BARS_A_SIDE;
  const bars = Array.from({ length: 2 * side + 1 }, (_, bar) => ({
    offsetM: (bar - side) * HISTOGRAM_STEP_M,
    seconds: 0,
  }));
  for (const { driving } of guided)
    if (driving) bars[side + clamp(Math.round(driving.offsetM / HISTOGRAM_STEP_M), -side, side)].seconds++;
  return bars;
}

/** A long track is thinned, each point taking the largest offset of the seconds that it stands for. */
function track(seconds: readonly Second[], guided: readonly GuidedSecond[]): TrackPoint[] {
  const placed = seconds.filter(({ latitudeDeg }) => latitudeDeg !== null);
  const offsetsM = new Map(guided.map(({ second, driving }) => [second, driving?.offsetM]));
  const stepS = Math.ceil(placed.length / MAX_TRACK_POINTS);
  return grouped(placed, (before, after) => after.second - before.second <= MAX_TRACK_GAP_S).flatMap((line) =>
    [...Map.groupBy(line, (_, index) => Math.floor(index / stepS)).values()].map((part, index) => ({
      timeMs: 1000 * part[0].second,
      ...(displacement(placed[0], part[0]) ?? { eastM: 0, northM: 0 }),
      offsetM:
        part.flatMap(({ second }) => offsetsM.get(second) ?? []).toSorted((a, b) => Math.abs(b) - Math.abs(a))[0] ??
        null,
      joined: index > 0,
    })),
  );
}

export function notesOf(database: RunDatabase, runKey: number): Note[] {
  return sql<Note>(database, 'SELECT id, time_ms AS timeMs, text FROM notes WHERE run = ? ORDER BY time_ms').all(
    runKey,
  );
}

export async function viewOf(database: RunDatabase, run: StoredRun): Promise<RunView> {
  await sumUpAllSeconds(database, run.key);
  const [seconds, events] = [secondsOf(database, run.key), eventsOf(database, run.key)];
  const passes = passesOf(seconds, events);
  const guided = passes.flat();
  return {
    run,
    figures: figuresOf([runTally(seconds, guided, events)]),
    histogram: histogram(guided),
    passes: passes.map((pass) => ({
      fromMs: 1000 * pass[0].second,
      toMs: 1000 * (pass[pass.length - 1].second + 1),
      cropSide: pass[0].cropSide,
      figures: figuresOf([drivingTally(pass)]),
    })),
    worst: worstMoments(guided),
    troubles: troublesOf(seconds),
    events,
    notes: notesOf(database, run.key),
    track: track(seconds, guided),
  };
}

/** From the seconds where a point spans one or more, and otherwise from the frames themselves. */
export function chartsOf(database: RunDatabase, runKey: number, { fromMs, toMs }: Span): ChartPoint[] {
  const stepMs = Math.max(1, (toMs - fromMs) / CHART_POINTS);
  const select =
    stepMs >= 1000
      ? `SELECT min(1000 * second), min(offset_low), max(offset_high), min(heading_low), max(heading_high),
                min(confidence_low), max(confidence_high), max(1000 * second + 1000)
         FROM seconds WHERE run = @runKey AND second BETWEEN @fromMs / 1000.0 - 1 AND @toMs / 1000.0
         GROUP BY CAST(1000 * second / @stepMs AS INTEGER)`
      : `SELECT min(time_ms), min(offset_m), max(offset_m), min(heading_rad), max(heading_rad),
                min(confidence), max(confidence), max(time_ms)
         FROM frames WHERE ${FRAMES_AROUND} GROUP BY CAST(time_ms / @stepMs AS INTEGER)`;
  const rows = sql<number[]>(database, select).raw().all({ runKey, fromMs, toMs, stepMs });
  return rows.flatMap((row, index) => {
    const range = (column: number): [number, number] | null =>
      row[column] === null ? null : [row[column], row[column + 1]];
    const point = { timeMs: row[0], offsetM: range(1), headingRad: range(3), confidence: range(5) };
    // A line is not drawn across time without frames.
    const isBeforeGap = rows[index + 1]?.[0] - row[7] > Math.max(1000, stepMs);
    return isBeforeGap ? [point, { timeMs: row[7], offsetM: null, headingRad: null, confidence: null }] : [point];
  });
}
