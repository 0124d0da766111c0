import { randomUUID } from 'node:crypto';
import type Database from 'better-sqlite3';
import type { Advice } from '../contract/advice.ts';
import type { Backend } from '../contract/backends.ts';
import { causeOf } from '../contract/errors.ts';
import type { Sighting } from '../contract/sighting.ts';
import { openDatabase } from './database.ts';

/** A power cut loses at most this much. */
const COMMIT_EVERY_MS = 1000;
/** Five minutes' frames are kept while the disk refuses them. */
const MAX_WAITING_WRITES = 9000;

/** Pictures are kept to teach from: every flagged one, and the newest of those taken at these intervals. */
const MOMENT_EVERY_MS = { doubtful: 15_000, ordinary: 60_000 };
const MAX_MOMENTS_OF_A_KIND = 300;

export interface RunFacts {
  readonly source: string;
  readonly simulated: boolean;
  readonly modelId: string;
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
}

export type EventKind = 'flag' | 'outage' | 'setup';

interface Write {
  readonly statement: keyof typeof SQL;
  readonly values: readonly (string | number | Uint8Array | null | undefined)[];
}

const RUN_KEY = '(SELECT key FROM runs WHERE id = ?)';
const SQL = {
  run: `INSERT INTO runs (id, started_at, source, simulated, model_id, machine, operator, field, crop)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
  frame: `INSERT INTO frames VALUES (${RUN_KEY}, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
  event: `INSERT INTO events VALUES (${RUN_KEY}, ?, ?, ?)`,
  moment: `INSERT INTO moments (run, time_ms, kind, confidence, jpeg) VALUES (${RUN_KEY}, ?, ?, ?, ?)`,
  dropOldMoments: `DELETE FROM moments WHERE key IN
    (SELECT key FROM moments WHERE kind = ? ORDER BY key DESC LIMIT -1 OFFSET ${MAX_MOMENTS_OF_A_KIND})`,
  totals: 'UPDATE runs SET duration_ms = ?, frames = ?, dropped_frames = ? WHERE id = ?',
};

interface Run {
  readonly id: string;
  readonly factsJson: string;
  readonly startMs: number;
  readonly firstFrameId: number;
  frames: number;
  readonly momentAtMs: { doubtful?: number; ordinary?: number };
  latest?: FrameResult;
  totals?: Write;
}

/** Logs each frame's result, in batches. It never throws: a disk that fails stops the log and not the guidance. */
export class RunLog {
  /** Why the last batch could not be written. It is tried again with the next. */
  fault: string | undefined;
  readonly #dataDir: string;
  readonly #timer: NodeJS.Timeout;
  #open: { database: Database.Database; statements: Record<string, Database.Statement> } | undefined;
  #run: Run | undefined;
  #setupJson = '';
  #waiting: Write[] = [];

  constructor(dataDir: string, onFaultChange: () => void) {
    this.#dataDir = dataDir;
    this.#commit();
    this.#timer = setInterval(() => {
      const before = this.fault;
      this.#commit();
      if (this.fault !== before) onFaultChange();
    }, COMMIT_EVERY_MS);
  }

  /** A new run starts whenever the facts change. `setup` is logged as an event whenever it does. */
  frame(facts: RunFacts, setup: object, result: FrameResult): void {
    const { id, capturedAtMs, sighting, advice, backend, ms } = result;
    if (this.#waiting.length >= MAX_WAITING_WRITES) return;
    const run = this.#runFor(facts, id, capturedAtMs);
    const setupJson = JSON.stringify(setup);
    if (setupJson !== this.#setupJson) this.event('setup', capturedAtMs, setup);
    this.#setupJson = setupJson;
    const frame = id - run.firstFrameId;
    const timeMs = capturedAtMs - run.startMs;
    const line = sighting.edge?.line;
    const measures = advice.hint?.measures;
    const seen = [sighting.confidence, sighting.reason, line?.x0, line?.x1, line?.cropSide];
    const advised = [advice.hint?.lights, measures?.offsetM, measures?.headingRad, measures?.steerM];
    this.#waiting.push({
      statement: 'frame',
      values: [run.id, frame, timeMs, advice.state, ...seen, ...advised, backend, ms],
    });
    const kind = advice.state === 'unfamiliar-field' ? 'doubtful' : 'ordinary';
    if (capturedAtMs - (run.momentAtMs[kind] ?? -Infinity) >= MOMENT_EVERY_MS[kind] && !this.fault) {
      run.momentAtMs[kind] = capturedAtMs;
      this.#keepMoment(run, kind, result);
      this.#waiting.push({ statement: 'dropOldMoments', values: [kind] });
    }
    run.latest = result;
    run.frames++;
    run.totals = { statement: 'totals', values: [timeMs, run.frames, frame + 1 - run.frames, run.id] };
  }

  /** False if there is no run to hold it. */
  event(kind: EventKind, atMs: number, detail: object = {}): boolean {
    if (!this.#run || this.#waiting.length >= MAX_WAITING_WRITES) return false;
    this.#waiting.push({
      statement: 'event',
      values: [this.#run.id, atMs - this.#run.startMs, kind, JSON.stringify(detail)],
    });
    if (kind === 'flag' && this.#run.latest) {
      this.#keepMoment(this.#run, 'flagged', this.#run.latest);
      // The driver is told that it is flagged, and may look for it, or switch off, at once.
      this.#commit();
    }
    return true;
  }

  close(): void {
    clearInterval(this.#timer);
    this.#commit();
    this.#open?.database.close();
  }

  #keepMoment(run: Run, kind: string, { capturedAtMs, sighting, jpeg }: FrameResult): void {
    this.#waiting.push({
      statement: 'moment',
      values: [run.id, capturedAtMs - run.startMs, kind, sighting.confidence, jpeg],
    });
  }

  #runFor(facts: RunFacts, frameId: number, atMs: number): Run {
    const factsJson = JSON.stringify(facts);
    if (this.#run?.factsJson === factsJson) return this.#run;
    if (this.#run?.totals) this.#waiting.push(this.#run.totals);
    const { source, simulated, modelId, machine, operator, field, crop } = facts;
    const id = randomUUID();
    this.#waiting.push({
      statement: 'run',
      values: [id, new Date().toISOString(), source, Number(simulated), modelId, machine, operator, field, crop],
    });
    this.#setupJson = '';
    return (this.#run = { id, factsJson, startMs: atMs, firstFrameId: frameId, frames: 0, momentAtMs: {} });
  }

  #commit(): void {
    try {
      if (!this.#open) {
        const database = openDatabase(this.#dataDir);
        this.#open = {
          database,
          statements: Object.fromEntries(Object.entries(SQL).map(([name, sql]) => [name, database.prepare(sql)])),
        };
      }
      const { database, statements } = this.#open;
      const writes = this.#run?.totals ? [...this.#waiting, this.#run.totals] : this.#waiting;
      if (this.#waiting.length > 0) {
        database.transaction(() => writes.forEach(({ statement, values }) => statements[statement].run(values)))();
      }
      this.#waiting = [];
      this.fault = undefined;
    } catch (error) {
      this.fault = causeOf(error);
    }
  }
}
