// What a bundle holds: a zip of a list of runs and, in a folder for each, pages of its tables and its segments.
import { configure } from '@zip.js/zip.js';
import { z } from 'zod';
import { GUIDANCE_STATES } from '../contract/advice.ts';
import { TARGETS } from '../contract/card.ts';
import { bytesSchema } from '../contract/messages.ts';
import { MAX_NOTE_LENGTH, RUN_STATUSES, eventSchema } from '../contract/review.ts';
import { CROP_SIDES } from '../contract/sighting.ts';

configure({ useWebWorkers: false });

export const BUNDLE_FORMAT = 1;
export const MANIFEST_NAME = 'bundle.json';
/** Over a hundred hours of video. */
export const MAX_ENTRIES = 100_000;
/** Each entry is read whole, so this bounds the memory. */
export const MAX_ENTRY_BYTES = 32_000_000;

const timeMs = z.number().min(0).max(1e10);
const count = z.int().min(0).max(1e12);
const word = z.string().max(500);
const measure = z.number().min(-1e6).max(1e6).nullable();

export const manifestSchema = z.object({
  format: z.literal(BUNDLE_FORMAT),
  runs: z.array(
    z.object({
      id: z.uuid().lowercase(),
      startedAt: z.iso.datetime(),
      source: word,
      simulated: z.boolean(),
      modelId: word,
      target: z.enum(TARGETS),
      status: z.enum(RUN_STATUSES).exclude(['live']),
      machine: word.nullable(),
      operator: word.nullable(),
      field: word,
      crop: word,
      durationMs: timeMs,
      frames: count,
      droppedFrames: count,
      videoDropped: z.boolean(),
      segments: z.array(z.object({ firstFrame: count, startMs: timeMs, endMs: timeMs, flagged: z.literal([0, 1]) })),
    }),
  ),
});
export type BundledRun = z.infer<typeof manifestSchema>['runs'][number];

function isEvent([, kind, detail]: [number, string, string]): boolean {
  try {
    return eventSchema.safeParse({ kind, detail: JSON.parse(detail) }).success;
  } catch {
    return false;
  }
}

/** Each table's columns but `run`. `sameRow` names those that tell its rows apart, where its key does not. */
export const TABLES = {
  frames: {
    columns:
      'frame, time_ms, state, confidence, reason, x0, x1, crop_side, lights, offset_m, heading_rad, steer_m, backend, inference_ms',
    order: 'frame',
    pageRows: 2000,
    row: z.tuple([
      count,
      timeMs,
      z.enum(GUIDANCE_STATES),
      z.number(),
      word.nullable(),
      measure,
      measure,
      z.enum(CROP_SIDES).nullable(),
      z.int().nullable(),
      measure,
      measure,
      measure,
      word,
      z.number(),
    ]),
  },
  positions: {
    columns: 'second, latitude_deg, longitude_deg, speed_m_per_s',
    order: 'second',
    pageRows: 2000,
    row: z.tuple([count, z.number().min(-90).max(90), z.number().min(-180).max(180), measure]),
  },
  events: {
    columns: 'time_ms, kind, detail',
    order: 'rowid',
    sameRow: ['time_ms', 'kind', 'detail'],
    pageRows: 500,
    row: z.tuple([timeMs, word, z.string().max(10_000)]).refine(isEvent, 'is no event'),
  },
  notes: {
    columns: 'id, time_ms, text',
    order: 'rowid',
    pageRows: 500,
    row: z.tuple([word, timeMs, z.string().max(MAX_NOTE_LENGTH)]),
  },
  moments: {
    columns: 'time_ms, kind, confidence, jpeg',
    order: 'key',
    sameRow: ['time_ms', 'kind'],
    pageRows: 8,
    row: z.tuple([timeMs, z.enum(['flagged', 'doubtful', 'ordinary']), z.number(), bytesSchema]),
  },
} as const;
export type TableName = keyof typeof TABLES;
export const TABLE_NAMES = Object.keys(TABLES) as TableName[];

/** Every name that a bundle may hold, besides the manifest's. */
export const ENTRY_NAME = new RegExp(
  String.raw`^(?<runId>[\da-f-]{36})/(?:(?<table>${TABLE_NAMES.join('|')})-\d{1,8}\.msgpack|\d{8,13}\.(?:h264|masks))$`,
);
