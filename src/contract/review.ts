// What the Review screen may ask, and what it is told. Times are from the start of a run.
import { z } from 'zod';
import type { GuidanceState } from './advice.ts';
import type { Target } from './card.ts';
import { frameSchema, outageSchema } from './messages.ts';
import { geometrySchema, preferencesSchema, trimsSchema } from './settings.ts';
import type { CropSide } from './sighting.ts';

export const MAX_BUNDLE_BYTES = 64_000_000_000;
export const MAX_NOTE_LENGTH = 2000;
/** Pictures a second in a run's video. Results and masks are kept for every frame. */
export const VIDEO_FRAMES_PER_S = 10;
/** `live` is being recorded, `cut` lost its power, and `partial` is a copy taken while it was live. */
export const RUN_STATUSES = ['live', 'ended', 'cut', 'partial'] as const;
export const VIDEO_CHOICES = ['all', 'flagged', 'none'] as const;
export type VideoChoice = (typeof VIDEO_CHOICES)[number];

export interface RunSummary {
  readonly id: string;
  readonly startedAt: string;
  readonly source: string;
  readonly simulated: boolean;
  readonly modelId: string;
  readonly target: Target;
  readonly status: (typeof RUN_STATUSES)[number];
  readonly machine: string | null;
  readonly operator: string | null;
  readonly field: string;
  readonly crop: string;
  readonly durationMs: number;
  readonly frames: number;
  readonly droppedFrames: number;
  /** Whether the quota has taken any of its video. */
  readonly videoDropped: boolean;
}

/** `null` where there was nothing to measure. All that is in metres is the camera's estimate. */
export interface Figures {
  readonly guidedS: number;
  readonly meanOffsetM: number | null;
  readonly p95OffsetM: number | null;
  readonly overlapM: number | null;
  readonly missedStrips: number | null;
  readonly areaM2: number | null;
  readonly faults: number;
  readonly flags: number;
  /** Whether any was measured before "zero here", so that the camera's aim may be in the offsets. */
  readonly unzeroed: boolean;
}

export const FLEET_KEYS = ['day', 'machine', 'operator', 'field'] as const;
export type FleetKey = (typeof FLEET_KEYS)[number];

export interface FleetRow extends Record<FleetKey, string> {
  readonly figures: Figures;
  readonly runs: readonly (RunSummary & { readonly figures: Figures })[];
}

export interface Fleet {
  /** The newest; `rowCount` counts all that pass the filter, and `total` sums them. */
  readonly rows: readonly FleetRow[];
  readonly rowCount: number;
  readonly total: Figures;
  readonly choices: Record<FleetKey, string[]>;
  readonly runCounts: { readonly real: number; readonly simulated: number };
}

const runIdSchema = z.uuid();
const fleetFilterSchema = z.object({
  simulated: z.boolean(),
  day: z.string().optional(),
  machine: z.string().optional(),
  operator: z.string().optional(),
  field: z.string().optional(),
});
export type FleetFilter = z.infer<typeof fleetFilterSchema>;

export const loggedSetupSchema = z.object({
  geometry: geometrySchema.optional(),
  trims: trimsSchema,
  cropHeightM: z.number(),
  lightSense: preferencesSchema.shape.lightSense.default('steer'),
});
export type LoggedSetup = z.infer<typeof loggedSetupSchema>;

export const eventSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('flag'), detail: z.object({}) }),
  z.object({ kind: z.literal('outage'), detail: outageSchema }),
  z.object({ kind: z.literal('setup'), detail: loggedSetupSchema }),
  z.object({ kind: z.literal('clock'), detail: z.object({ jumpS: z.number() }) }),
]);
export type RunEvent = z.infer<typeof eventSchema> & { readonly timeMs: number };

export interface Span {
  readonly fromMs: number;
  readonly toMs: number;
}

export interface Pass extends Span {
  readonly cropSide: CropSide | null;
  readonly figures: Figures;
}

/** A stretch well off line; `missedM` if it probably left crop standing. */
export interface WorstMoment {
  readonly timeMs: number;
  readonly durationS: number;
  readonly offsetM: number;
  readonly missedM?: number;
}

export interface Note {
  readonly id: string;
  readonly timeMs: number;
  readonly text: string;
}

export interface TrackPoint {
  readonly timeMs: number;
  readonly eastM: number;
  readonly northM: number;
  readonly offsetM: number | null;
  /** False after a gap in the positions. */
  readonly joined: boolean;
}

export const HISTOGRAM_STEP_M = 0.05;

export interface RunView {
  readonly run: RunSummary;
  readonly figures: Figures;
  /** The outermost bars take all beyond them. */
  readonly histogram: readonly { readonly offsetM: number; readonly seconds: number }[];
  readonly passes: readonly Pass[];
  readonly worst: readonly WorstMoment[];
  readonly troubles: readonly (Span & { readonly state: Exclude<GuidanceState, 'guiding'> })[];
  readonly events: readonly RunEvent[];
  readonly notes: readonly Note[];
  readonly track: readonly TrackPoint[];
}

/** The lowest and the highest over its time, so that no peak is lost. */
type Range = readonly [number, number] | null;
export interface ChartPoint {
  readonly timeMs: number;
  readonly offsetM: Range;
  readonly headingRad: Range;
  readonly confidence: Range;
}

const MAX_MASK_SIDE = 512;
/** What the screen was given with one frame. */
export const shownFrameSchema = frameSchema
  .pick({ id: true, mask: true, edge: true, confidence: true, advice: true })
  .extend({ timeMs: z.number(), picture: z.int().min(0).optional() })
  .refine(
    ({ mask: { width, height, values }, edge }) =>
      [width, height].every((side) => side >= 2 && side <= MAX_MASK_SIDE) &&
      values.length === width * height &&
      edge?.boundary.length !== 0,
  );
/** `picture` is its place in the segment's video, and `jpeg` a picture that was kept apart, such as a flagged one. */
export type ShownFrame = z.infer<typeof shownFrameSchema> & { readonly jpeg?: Uint8Array };

/** Some seconds of a run to replay. */
export interface Stretch extends Span {
  readonly frames: readonly ShownFrame[];
  /** H.264 access units. Every `VIDEO_FRAMES_PER_S`th is a key frame. */
  readonly pictures: readonly Uint8Array[];
}

const timeMsSchema = z.number().min(0);
export const questionSchema = z.discriminatedUnion('name', [
  z.object({ name: z.literal('fleet'), filter: fleetFilterSchema, maxRows: z.int().min(1) }),
  z.object({ name: z.literal('run'), runId: runIdSchema }),
  z.object({ name: z.literal('charts'), runId: runIdSchema, fromMs: timeMsSchema, toMs: timeMsSchema }),
  z.object({ name: z.literal('stretch'), runId: runIdSchema, timeMs: timeMsSchema }),
  z.object({
    name: z.literal('addNote'),
    runId: runIdSchema,
    timeMs: timeMsSchema,
    text: z.string().trim().min(1).max(MAX_NOTE_LENGTH),
  }),
  z.object({ name: z.literal('removeNote'), runId: runIdSchema, noteId: z.string() }),
  z.object({ name: z.literal('redate'), runId: runIdSchema, startedAt: z.iso.datetime() }),
  z.object({ name: z.literal('remove'), runId: runIdSchema }),
]);
export type Question = z.infer<typeof questionSchema>;

export interface Answers {
  fleet: Fleet;
  run: RunView;
  charts: ChartPoint[];
  stretch: Stretch;
  addNote: null;
  removeNote: null;
  redate: null;
  remove: null;
}

export const exportSchema = z.discriminatedUnion('name', [
  z.object({ name: z.literal(['csv', 'geojson']), runId: runIdSchema }),
  z.object({ name: z.literal('clip'), runId: runIdSchema, timeMs: timeMsSchema }),
  z.object({ name: z.literal('table'), filter: fleetFilterSchema }),
  z.object({
    name: z.literal('bundle'),
    runs: z.union([runIdSchema, fleetFilterSchema]),
    video: z.enum(VIDEO_CHOICES),
  }),
]);
export type Export = z.infer<typeof exportSchema>;

export interface ImportCounts {
  readonly added: number;
  /** Here before, but shorter or with less video or fewer notes. */
  readonly extended: number;
  readonly known: number;
}

/** As `2027-07-31`, in this machine's time zone. */
export function dayOf(date: Date): string {
  return [date.getFullYear(), date.getMonth() + 1, date.getDate()]
    .map((part) => String(part).padStart(2, '0'))
    .join('-');
}
