// The frames around a moment of a run, each with what was drawn over it.
import { splitPictures } from '../capture/film.ts';
import type { GuidanceState } from '../contract/advice.ts';
import type { ShownFrame, Stretch } from '../contract/review.ts';
import type { CropSide } from '../contract/sighting.ts';
import { sql, type Archive, type RunDatabase } from './database.ts';
import type { StoredRun } from './run-list.ts';
import { SEGMENT_MS } from './run-log.ts';
import { FRAMES_AROUND } from './seconds.ts';
import { readIfThere, recordingFolder, segmentPaths, unpackFrames } from './segment-files.ts';

const NO_MASK = { width: 2, height: 2, values: new Uint8Array(4) };

interface FrameRow {
  readonly frame: number;
  readonly time_ms: number;
  readonly state: GuidanceState;
  readonly confidence: number;
  readonly x0: number | null;
  readonly x1: number | null;
  readonly crop_side: CropSide | null;
  readonly lights: number | null;
  readonly offset_m: number | null;
  readonly heading_rad: number | null;
  readonly steer_m: number | null;
}

/** Without its segment, a frame still has its line and its hint. */
function fromResults(row: FrameRow): ShownFrame {
  const { frame, time_ms: timeMs, state, confidence, x0, x1, lights, offset_m: offsetM } = row;
  const cropSide = row.crop_side ?? undefined;
  const measures =
    offsetM === null
      ? undefined
      : { offsetM, headingRad: row.heading_rad ?? 0, steerM: row.steer_m ?? 0, bendRadPerM: 0 };
  const hint =
    lights === null ? undefined : ({ cropSide, lights, measures, basis: measures ? 'set-up' : 'recent' } as const);
  const edge =
    x0 === null || x1 === null
      ? undefined
      : { line: { x0, x1, cropSide }, boundary: [0, 1].map((y) => ({ x: y ? x1 : x0, y })) };
  return { id: frame, timeMs, mask: NO_MASK, edge, confidence, advice: { state, hint } };
}

function rowsAround(database: RunDatabase, runKey: number, fromMs: number, toMs: number): FrameRow[] {
  return sql<FrameRow>(database, `SELECT * FROM frames WHERE ${FRAMES_AROUND} ORDER BY frame`).all({
    runKey,
    fromMs,
    toMs,
  });
}

export async function stretchAt({ database, dataDir }: Archive, run: StoredRun, timeMs: number): Promise<Stretch> {
  const near = rowsAround(database, run.key, timeMs, timeMs);
  const anchor = near.findLast((row) => row.time_ms <= timeMs) ?? near.at(0);
  if (!anchor) return { fromMs: 0, toMs: Infinity, frames: [], pictures: [] };
  const firstFrameOf = (condition: string): number | undefined =>
    sql<number>(database, `SELECT first_frame FROM segments WHERE run = ? AND first_frame ${condition} LIMIT 1`)
      .pluck()
      .get(run.key, anchor.frame);
  const firstFrame = firstFrameOf('<= ? ORDER BY first_frame DESC');
  const paths = firstFrame === undefined ? undefined : segmentPaths(recordingFolder(dataDir, run.id), firstFrame);
  let frames = paths ? unpackFrames(await readIfThere(paths.masks)) : [];
  let pictures: Buffer[] = [];
  if (paths && frames.some(({ id }) => id >= anchor.frame)) {
    pictures = splitPictures(await readIfThere(paths.video));
  } else {
    const nextSegmentFrame = firstFrameOf('> ? ORDER BY first_frame') ?? Infinity;
    const afterFrame = frames.at(-1)?.id ?? -1;
    frames = rowsAround(database, run.key, anchor.time_ms - SEGMENT_MS / 2, anchor.time_ms + SEGMENT_MS)
      .filter(({ frame }) => frame > afterFrame && frame < nextSegmentFrame)
      .map(fromResults);
  }

  const [first, last] = [frames[0], frames[frames.length - 1]];
  const kept = sql<[number, Uint8Array]>(
    database,
    'SELECT time_ms, jpeg FROM moments WHERE run = ? AND time_ms BETWEEN ? AND ?',
  );
  const jpegs = new Map(kept.raw().all(run.key, first.timeMs, last.timeMs));
  const next = sql<number>(database, 'SELECT time_ms FROM frames WHERE run = ? AND frame > ? ORDER BY frame LIMIT 1');
  const lastFilmed = frames.findLast(({ picture }) => picture !== undefined && picture < pictures.length);
  const firstLost = frames.find(({ picture }) => picture !== undefined && picture >= pictures.length);
  return {
    fromMs: Math.min(timeMs, first.timeMs),
    toMs: Math.max(timeMs + 1, next.pluck().get(run.key, last.id) ?? run.durationMs + 1),
    // An overlay is never laid on another frame's picture, so the frames between pictures are left out.
    frames: frames.flatMap((frame) => {
      const jpeg = jpegs.get(frame.timeMs);
      if (!lastFilmed || frame.id >= (firstLost?.id ?? Infinity)) return { ...frame, picture: undefined, jpeg };
      return (jpeg ?? frame.picture !== undefined) ? { ...frame, jpeg } : [];
    }),
    pictures,
  };
}
