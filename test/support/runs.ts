// Runs written through the real log and encoder, faster than real time.
import Database from 'better-sqlite3';
import { multipartCutter } from '../../src/capture/packets.ts';
import type { GuidanceState } from '../../src/contract/advice.ts';
import { TYPICAL_GEOMETRY } from '../../src/contract/settings.ts';
import { NO_TRIM } from '../../src/guidance/steering.ts';
import { MIGRATIONS, databasePath, withArchive } from '../../src/runs/database.ts';
import { RunLog, type FrameResult, type RunFacts } from '../../src/runs/run-log.ts';
import { ffmpeg } from './files.ts';

export const FACTS: RunFacts = {
  source: 'Cab camera',
  simulated: false,
  modelId: 'model',
  target: 'edge',
  machine: 'Combine 1',
  operator: 'Day shift',
  field: 'North',
  crop: 'Wheat',
};
export const SETUP = { geometry: TYPICAL_GEOMETRY, trims: { right: NO_TRIM }, cropHeightM: 0.8 };
export const NUMBERED = { width: 320, height: 180, bits: 8, count: 256 };

let jpegs: Buffer[] | undefined;
/** Shows the frame's number, less any 256s, as eight upright bars: white for a one, lowest bit on the left. */
export function numberedJpeg(frame: number) {
  const { width, height, bits, count } = NUMBERED;
  const row = (number: number) =>
    Buffer.from(Array.from({ length: width }, (_, x) => ((number >> ((x * bits) / width)) & 1) * 255));
  jpegs ??= multipartCutter().push(
    ffmpeg(
      `-f rawvideo -pix_fmt gray -s ${width}x${height} -i - -pix_fmt yuvj420p -f mpjpeg -`.split(' '),
      Buffer.concat(Array.from({ length: count }, (_, number) => Buffer.alloc(width * height, row(number)))),
    ),
  );
  return jpegs[frame % count];
}

export interface Driven {
  state?: GuidanceState;
  /** Negative leaves crop standing, past 15 cm. */
  offsetM?: number;
}

/** The first cell of its mask holds its number too. */
export function resultOf(
  id: number,
  atMs: number,
  { state = 'guiding', offsetM = 0 }: Driven = {},
  isRow = false,
): FrameResult {
  const side = isRow ? 64 : 32;
  const mask = { width: side, height: side, values: new Uint8Array(side * side).fill(255, (side * side) / 2) };
  mask.values[0] = id;
  const cropSide = isRow ? undefined : 'right';
  const boundary = Array.from({ length: 24 }, (_, point) => ({ x: 0.4 - point / 100, y: 0.25 + point / 32 }));
  const seen = { mask, fieldMask: mask, cropShare: 0.5, confidence: state === 'guiding' ? 0.875 : 0.125 };
  const measures = { offsetM, headingRad: -0.01, steerM: offsetM, bendRadPerM: 0 };
  const lights = Math.max(-8, Math.min(8, Math.round(offsetM / 0.05))) || 0;
  return {
    id,
    capturedAtMs: atMs,
    sighting:
      state === 'guiding'
        ? { ...seen, edge: { line: { x0: 0.5, x1: 0.15, cropSide }, boundary } }
        : { ...seen, reason: 'no-edge' },
    advice: { state, hint: state === 'guiding' ? { cropSide, lights, basis: 'set-up', measures } : undefined },
    backend: 'cpu',
    ms: 3,
    jpeg: numberedJpeg(id),
    frame: { sourceSize: NUMBERED },
  };
}

interface Plan {
  seconds: number;
  facts?: Partial<RunFacts>;
  startedAt?: Date;
  framesPerS?: number;
  /** `null` drops the frame. */
  drive?: (timeS: number, frame: number) => Driven | null;
  isFilmed?: (timeS: number) => boolean;
  flagsAtS?: number[];
  hasPositions?: boolean;
  /** May change each result, and may wait. */
  onFrame?: (result: FrameResult, log: RunLog, commit: () => void) => FrameResult | Promise<FrameResult>;
}

export function recordRun(dataDir: string, plan: Plan) {
  const {
    seconds,
    framesPerS = 30,
    drive = () => ({}),
    isFilmed = () => false,
    startedAt = new Date(2027, 6, 31, 12),
  } = plan;
  const facts = { ...FACTS, ...plan.facts };
  return withArchive(dataDir, async ({ database }) => {
    const log = new RunLog(dataDir, facts, resultOf(0, 0), startedAt);
    for (let id = 0; id < seconds * framesPerS; id++) {
      const timeS = id / framesPerS;
      const driven = drive(timeS, id);
      if (!driven) continue;
      let result = resultOf(id, (1000 * id) / framesPerS, driven, facts.target !== 'edge');
      if (plan.onFrame) result = await plan.onFrame(result, log, () => log.commit(database));
      log.frame(SETUP, result);
      if (isFilmed(timeS)) log.film(result);
      else log.stopFilming();
      if (plan.flagsAtS?.includes(timeS)) log.event('flag', result.capturedAtMs);
      // Due north, at 2 m/s.
      const fix = { latitudeDeg: 52 + (2 * timeS) / 111_195, longitudeDeg: -1, timeOfDayMs: 0 };
      if (plan.hasPositions) log.position(fix, result.capturedAtMs);
      if (id % 3000 === 2999) log.commit(database);
    }
    await log.end();
    log.commit(database);
    return log.id;
  });
}

/** A log as the first release wrote it: 20 s at 10 frames a second, 10 cm left of line, with a flag at 12 s. */
export function writeReleasedLog(dataDir: string) {
  const id = '7b1f3c52-5d0e-4c1a-9a57-0f2b6f1d8e34';
  const database = new Database(databasePath(dataDir));
  database.exec(`${MIGRATIONS.slice(0, 2).join(';')}; PRAGMA user_version = 2;
    INSERT INTO runs VALUES (1, '${id}', '2026-08-01T12:00:00.000Z', 'Cab camera', 0, 'model', 'Old combine', NULL, 'South', 'Oats', 19900.25, 200, 0);
    WITH RECURSIVE counted(frame) AS (SELECT 0 UNION ALL SELECT frame + 1 FROM counted WHERE frame < 199)
    INSERT INTO frames SELECT 1, frame, 100 * frame + iif(frame, 0.25, 0), 'guiding', 0.9, NULL, 0.5, 0.2, 'right', 2, 0.1, 0, 0.1, 'cpu', 3 FROM counted;
    INSERT INTO events VALUES (1, 0, 'setup', '${JSON.stringify({ ...SETUP, sideLock: 'auto', lightStepM: 0.05, paused: false })}'),
                              (1, 12040.5, 'flag', '{}')`);
  database.prepare("INSERT INTO moments VALUES (1, 1, 12000.25, 'flagged', 0.9, ?)").run(numberedJpeg(120));
  database.close();
  return id;
}

export function query(dataDir: string, sql: string) {
  const database = new Database(databasePath(dataDir));
  try {
    return database.prepare<[], unknown[]>(sql).raw().all();
  } finally {
    database.close();
  }
}

/** Runs in the page: the number that the replayed picture shows, and that of the frame whose overlay lies on it. */
export function replayedNumbers() {
  const picture = document.querySelector<HTMLElement>('.replay .picture');
  const canvas = picture?.querySelector('canvas');
  const context = canvas?.getContext('2d');
  if (!canvas || !context) return undefined;
  const row = context.getImageData(0, canvas.height / 2, canvas.width, 1).data;
  let shown = 0;
  for (let bit = 0; bit < 8; bit++) if (row[4 * Math.floor(((bit + 0.5) * canvas.width) / 8)] > 127) shown += 1 << bit;
  return { shown, overlaid: Number(picture?.dataset.frame) };
}
