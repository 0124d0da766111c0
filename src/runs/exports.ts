// Runs as CSV and GeoJSON, written as they are read.
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { stringify, type Options } from 'csv-stringify/sync';
import { rounded } from '../contract/numbers.ts';
import type { FleetFilter } from '../contract/review.ts';
import { CONSOLE_TEXT } from '../text/console.ts';
import { sql, type RunDatabase } from './database.ts';
import { eventsOf, passesOf } from './driving.ts';
import { fleetOf } from './fleet.ts';
import type { StoredRun } from './run-list.ts';
import { MAX_TRACK_GAP_S, notesOf } from './run-view.ts';
import { secondsOf, sumUpAllSeconds, type Second } from './seconds.ts';

/** Read a page at a time, so that a slow stick does not keep the log's journal from being tidied. */
const PAGE_ROWS = 500;

/** Semicolons are quoted for the spreadsheets that split at them, where a formula could otherwise start a cell. */
const CSV_OPTIONS: Options = { escape_formulas: true, record_delimiter: 'windows', quoted_match: /[;\t\r\n]/ };

function writeCsv(rows: Iterable<unknown[]>, output: Writable): Promise<void> {
  return pipeline(function* () {
    let [page, bom] = [[] as unknown[][], true];
    for (const row of rows) {
      if (page.push(row) < PAGE_ROWS) continue;
      yield stringify(page, { ...CSV_OPTIONS, bom });
      [page, bom] = [[], false];
    }
    yield stringify(page, { ...CSV_OPTIONS, bom });
  }, output);
}

function* frameRows(database: RunDatabase, run: StoredRun): Generator<unknown[]> {
  const page = sql<[number, number, ...unknown[]]>(
    database,
    `SELECT frame, round(time_ms / 1000, 3) AS time_s, state, round(confidence, 3) AS confidence, reason,
            round(x0, 4) AS x0, round(x1, 4) AS x1, crop_side, lights, round(offset_m, 3) AS offset_m,
            round(degrees(heading_rad), 2) AS heading_deg, round(steer_m, 3) AS steer_m,
            round(latitude_deg, 8) AS latitude_deg, round(longitude_deg, 8) AS longitude_deg,
            round(speed_m_per_s, 2) AS speed_m_per_s
     FROM frames LEFT JOIN positions ON positions.run = frames.run AND second = CAST(time_ms / 1000 AS INTEGER)
     WHERE frames.run = ? AND frame > ? ORDER BY frame LIMIT ${PAGE_ROWS}`,
  ).raw();
  yield [
    ...page.columns().map(({ name }) => name),
    'flag',
    'note',
    'started_at',
    'machine',
    'operator',
    'field',
    'simulated',
  ];
  const flags = eventsOf(database, run.key).filter(({ kind }) => kind === 'flag');
  const notes = notesOf(database, run.key);
  const facts = [run.startedAt, run.machine, run.operator, run.field, Number(run.simulated)];
  // A flag or a note goes with the frame that was on the screen: the last before the next frame's time.
  const marked = (row: unknown[], untilS: number): unknown[] => {
    const due = <Mark extends { timeMs: number }>(marks: Mark[]): Mark[] =>
      marks.splice(
        0,
        marks[0]?.timeMs / 1000 < untilS ? marks.findLastIndex(({ timeMs }) => timeMs / 1000 < untilS) + 1 : 0,
      );
    const note = due(notes)
      .map(({ text }) => text)
      .join('\n');
    return [...row, due(flags).length || null, note || null, ...facts];
  };
  let last: [number, ...unknown[]] | undefined;
  for (let rows = page.all(run.key, -1); rows.length > 0; rows = page.all(run.key, last?.[0])) {
    for (const row of rows) {
      if (last) yield marked(last, row[1]);
      last = row;
    }
  }
  if (last) yield marked(last, Infinity);
}

export function writeFramesCsv(database: RunDatabase, run: StoredRun, output: Writable): Promise<void> {
  return writeCsv(frameRows(database, run), output);
}

export async function writeFleetCsv(database: RunDatabase, filter: FleetFilter, output: Writable): Promise<void> {
  const { rows } = await fleetOf(database, filter, Infinity);
  const metres = (value: number | null): number | null => value && rounded(value, 3);
  const heading = `day machine operator field runs guided_s estimated_mean_offset_m estimated_p95_offset_m
    estimated_overlap_m likely_missed_strips estimated_area_m2 faults flags unzeroed simulated`.split(/\s+/);
  const lines = rows.map(({ day, machine, operator, field, runs, figures }) => [
    day,
    machine,
    operator,
    field,
    runs.length,
    figures.guidedS,
    ...[figures.meanOffsetM, figures.p95OffsetM, figures.overlapM].map(metres),
    figures.missedStrips,
    figures.areaM2 && Math.round(figures.areaM2),
    figures.faults,
    figures.flags,
    ...[figures.unzeroed, filter.simulated].map(Number),
  ]);
  return writeCsv([heading, ...lines], output);
}

function* features(database: RunDatabase, run: StoredRun): Generator<object> {
  const [seconds, events] = [secondsOf(database, run.key), eventsOf(database, run.key)];
  const placed = seconds.filter(({ latitudeDeg }) => latitudeDeg !== null);
  if (placed.length === 0) throw new Error(CONSOLE_TEXT.runs.noPositions);
  const driven = new Map(
    passesOf(seconds, events)
      .flat()
      .map(({ second, driving }) => [second, driving]),
  );
  const { id, startedAt, machine, operator, field, simulated } = run;
  const point = ({ longitudeDeg, latitudeDeg }: Second, properties: object): object => ({
    type: 'Feature',
    geometry: { type: 'Point', coordinates: [longitudeDeg, latitudeDeg].map((degrees) => rounded(degrees ?? 0, 8)) },
    properties: { ...properties, run: id, startedAt, machine, operator, field, simulated },
  });
  for (const now of placed) {
    const { second, state, speedMPerS } = now;
    const [estimatedOffsetM, estimatedMissedM] = (['offsetM', 'missedM'] as const).map((key) => {
      const lengthM = driven.get(second)?.[key];
      return lengthM === undefined ? null : rounded(lengthM, 3);
    });
    yield point(now, { kind: 'position', timeS: second, state, speedMPerS, estimatedOffsetM, estimatedMissedM });
  }
  const flags = events.filter(({ kind }) => kind === 'flag').map(({ timeMs }) => ({ timeMs, text: undefined }));
  for (const { timeMs, text } of [...flags, ...notesOf(database, run.key)]) {
    const place = placed.findLast(({ second }) => 1000 * second <= timeMs) ?? placed[0];
    const properties = { kind: text ? 'note' : 'flag', timeS: timeMs / 1000, text };
    const isNear = Math.abs(timeMs / 1000 - place.second) <= MAX_TRACK_GAP_S;
    yield { ...point(place, properties), ...(isNear ? {} : { geometry: null }) };
  }
}

export async function writeGeoJson(database: RunDatabase, run: StoredRun, output: Writable): Promise<void> {
  await sumUpAllSeconds(database, run.key);
  await pipeline(function* () {
    let before = '{"type":"FeatureCollection","features":[\n';
    for (const feature of features(database, run)) {
      yield before + JSON.stringify(feature);
      before = ',\n';
    }
    yield '\n]}\n';
  }, output);
}
