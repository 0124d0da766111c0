// One run as it is written: results wait in memory for the next commit, and video goes to segments.
import { randomUUID } from 'node:crypto';
import { displaySize } from '../capture/decoder.ts';
import type { Fix } from '../capture/nmea.ts';
import type { Advice } from '../contract/advice.ts';
import type { Backend } from '../contract/backends.ts';
import type { Target } from '../contract/card.ts';
import type { Size } from '../contract/picture.ts';
import type { RunEvent } from '../contract/review.ts';
import type { Sighting } from '../contract/sighting.ts';
import { sql, type RunDatabase } from './database.ts';
import { sumUpSeconds } from './seconds.ts';
import { recordingFolder } from './segment-files.ts';
import { SegmentWriter } from './segment-writer.ts';

/** Five minutes' frames are kept while the disk refuses them. */
const MAX_WAITING_WRITES = 9000;
export const SEGMENT_MS = 10_000;
/** A flag speaks for the video this long before and after it. */
export const FLAG_REACH_MS = 15_000;
/** An encoder that keeps failing is not started for every frame. */
const RETRY_VIDEO_MS = 1000;

/** Pictures are kept to teach from: every flagged one, and the newest of those taken at these intervals. */
const MOMENT_EVERY_MS = { doubtful: 15_000, ordinary: 60_000 };
const MAX_MOMENTS_OF_A_KIND = 300;

export interface RunFacts {
  readonly source: string;
  readonly simulated: boolean;
  readonly modelId: string;
  readonly target: Target;
  readonly machine?: string;
  readonly operator?: string;
  readonly field: string;
  readonly crop: string;
}

export interface FrameResult {
  /** Counts every frame that the source gave, so a gap is a dropped frame. */
  readonly id: number;
  readonly capturedAtMs: number;
  readonly sighting: Sighting;
  readonly advice: Advice;
  readonly backend: Backend;
  readonly ms: number;
  readonly jpeg: Uint8Array;
  readonly frame: { readonly sourceSize: Size };
}

const RUN_KEY = '(SELECT key FROM runs WHERE id = ?)';
/** Each takes the run's id first. */
const SQL = {
  run: `INSERT INTO runs (id, started_at, source, simulated, model_id, target, machine, operator, field, crop, status)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'live')`,
  frame: `INSERT INTO frames VALUES (${RUN_KEY}, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
  event: `INSERT INTO events VALUES (${RUN_KEY}, ?, ?, ?)`,
  position: `INSERT OR IGNORE INTO positions VALUES (${RUN_KEY}, ?, ?, ?, ?)`,
  moment: `INSERT INTO moments (run, time_ms, kind, confidence, jpeg) VALUES (${RUN_KEY}, ?, ?, ?, ?)`,
  flagSegments: `UPDATE segments SET flagged = 1 WHERE key IN
    (SELECT key FROM segments WHERE run = ${RUN_KEY} ORDER BY first_frame DESC LIMIT 20) AND end_ms >= ?`,
  segment: `INSERT INTO segments (run, first_frame, start_ms, end_ms, bytes, flagged, simulated)
            VALUES (${RUN_KEY}, ?, ?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET end_ms = excluded.end_ms, bytes = excluded.bytes`,
};
const DROP_OLD_MOMENTS = `DELETE FROM moments WHERE key IN
  (SELECT key FROM moments WHERE kind = ? ORDER BY key DESC LIMIT -1 OFFSET ${MAX_MOMENTS_OF_A_KIND})`;
type Write = readonly [statement: keyof typeof SQL, ...values: unknown[]];

export class RunLog {
  readonly id = randomUUID();
  readonly facts: RunFacts;
  latest: FrameResult;
  /** Why the last segment failed, until one has reached the disk again. */
  videoFault: string | undefined;
  /** Ended, and all of it written. */
  isStored = false;
  readonly #folder: string;
  readonly #startMs: number;
  readonly #firstFrameId: number;
  readonly #momentAtMs: { doubtful?: number; ordinary?: number } = {};
  /** Those whose rows may still change. */
  readonly #segments = new Map<SegmentWriter, Promise<void> | undefined>();
  readonly #flagsMs: number[] = [];
  #waiting: Write[] = [];
  #segment: SegmentWriter | undefined;
  #setupJson = '';
  #frames = 0;
  #retryVideoAtMs = 0;
  #positionSecond = -1;
  #ended = false;

  constructor(dataDir: string, facts: RunFacts, first: FrameResult, startedAt: Date) {
    const { source, simulated, modelId, target, machine, operator, field, crop } = facts;
    this.facts = facts;
    this.latest = first;
    this.#folder = recordingFolder(dataDir, this.id);
    this.#startMs = first.capturedAtMs;
    this.#firstFrameId = first.id;
    this.#add([
      'run',
      startedAt.toISOString(),
      source,
      Number(simulated),
      modelId,
      target,
      machine,
      operator,
      field,
      crop,
    ]);
  }

  /** `setup` is logged as an event whenever it changes. */
  frame(setup: object, result: FrameResult): void {
    const { id, capturedAtMs, sighting, advice, backend, ms } = result;
    if (this.#waiting.length >= MAX_WAITING_WRITES) return;
    const setupJson = JSON.stringify(setup);
    if (setupJson !== this.#setupJson) this.event('setup', capturedAtMs, setup);
    this.#setupJson = setupJson;
    const line = sighting.edge?.line;
    const measures = advice.hint?.measures;
    const seen = [sighting.confidence, sighting.reason, line?.x0, line?.x1, line?.cropSide];
    const advised = [advice.hint?.lights, measures?.offsetM, measures?.headingRad, measures?.steerM];
    const place = [id - this.#firstFrameId, this.#timeOf(capturedAtMs)];
    this.#waiting.push(['frame', ...place, advice.state, ...seen, ...advised, backend, ms]);
    this.latest = result;
    this.#frames++;
    const kind = advice.state === 'unfamiliar-field' ? 'doubtful' : 'ordinary';
    if (capturedAtMs - (this.#momentAtMs[kind] ?? -Infinity) >= MOMENT_EVERY_MS[kind]) {
      this.#momentAtMs[kind] = capturedAtMs;
      this.#keepMoment(kind);
    }
  }

  /** Keeps the picture, the mask and the hint of a frame that the operator was shown. */
  film({ id, capturedAtMs, sighting: { mask, edge, confidence }, advice, jpeg, frame }: FrameResult): void {
    const shown = { id: id - this.#firstFrameId, timeMs: this.#timeOf(capturedAtMs), mask, edge, confidence, advice };
    const size = displaySize(frame.sourceSize);
    const open = this.#segment;
    if (open?.fault) this.#retryVideoAtMs = open.startMs + RETRY_VIDEO_MS;
    const isResized = open?.size.width !== size.width || open.size.height !== size.height;
    if (isResized || open.fault || shown.timeMs - open.startMs >= SEGMENT_MS) this.stopFilming();
    if (shown.timeMs < this.#retryVideoAtMs) return;
    if (!this.#segment) this.#segments.set((this.#segment = new SegmentWriter(this.#folder, shown, size)), undefined);
    this.#segment.add(shown, jpeg);
  }

  stopFilming(): void {
    if (this.#segment) this.#segments.set(this.#segment, this.#segment.finish());
    this.#segment = undefined;
  }

  event(kind: RunEvent['kind'], atMs: number, detail: object = {}): void {
    const timeMs = this.#timeOf(atMs);
    this.#add(['event', timeMs, kind, JSON.stringify(detail)]);
    if (kind !== 'flag') return;
    this.#keepMoment('flagged');
    this.#add(['flagSegments', timeMs - FLAG_REACH_MS]);
    this.#flagsMs.push(timeMs);
  }

  position({ latitudeDeg, longitudeDeg, speedMPerS }: Fix, atMs: number): void {
    const second = Math.floor(this.#timeOf(atMs) / 1000);
    if (second > this.#positionSecond) this.#add(['position', second, latitudeDeg, longitudeDeg, speedMPerS]);
    this.#positionSecond = second;
  }

  /** Resolves once its video is on the disk. The commit after that is its last. */
  async end(): Promise<void> {
    this.stopFilming();
    this.#ended = true;
    for (const finishing of this.#segments.values()) await finishing;
  }

  /** If it throws, everything waits for the next. */
  commit(database: RunDatabase): void {
    const segments = [...this.#segments.keys()];
    const isLast = this.#ended && segments.every(({ finished }) => finished);
    const rows = segments.map(({ firstFrame, startMs, endMs, bytes }): Write => {
      const isFlagged = this.#flagsMs.some(
        (flagMs) => startMs - FLAG_REACH_MS <= flagMs && flagMs <= endMs + FLAG_REACH_MS,
      );
      return ['segment', firstFrame, startMs, endMs, bytes, Number(isFlagged), Number(this.facts.simulated)];
    });
    if (this.#waiting.length === 0 && !isLast && !segments.some(({ finished }) => finished)) return;
    const write = database.transaction(() => {
      for (const [statement, ...values] of [...this.#waiting, ...rows])
        sql(database, SQL[statement]).run(this.id, values);
      const { id, capturedAtMs } = this.latest;
      const dropped = id - this.#firstFrameId + 1 - this.#frames;
      const keys = sql<number>(
        database,
        'UPDATE runs SET duration_ms = ?, frames = ?, dropped_frames = ?, status = ? WHERE id = ? RETURNING key',
      )
        .pluck()
        .all(this.#timeOf(capturedAtMs), this.#frames, dropped, isLast ? 'ended' : 'live', this.id);
      for (const key of keys) while (sumUpSeconds(database, key));
      for (const [statement, , kind] of this.#waiting)
        if (statement === 'moment' && kind !== 'flagged') sql(database, DROP_OLD_MOMENTS).run(kind);
    });
    write.immediate();
    this.#waiting = [];
    this.isStored = isLast;
    for (const segment of segments) {
      if (segment.fault ?? segment.hasVideo) this.videoFault = segment.fault;
      if (segment.finished) this.#segments.delete(segment);
    }
  }

  async flushVideo(): Promise<void> {
    await Promise.all([...this.#segments.keys()].map((segment) => segment.flush()));
  }

  #add(write: Write): void {
    if (this.#waiting.length < MAX_WAITING_WRITES) this.#waiting.push(write);
  }

  #timeOf(atMs: number): number {
    return Math.max(0, Math.floor(atMs - this.#startMs));
  }

  #keepMoment(kind: string): void {
    const { capturedAtMs, sighting, jpeg } = this.latest;
    this.#add(['moment', this.#timeOf(capturedAtMs), kind, sighting.confidence, jpeg]);
  }
}
