// What a user sets, as it is stored and as it travels to the screen.
import { z } from 'zod';
import { BACKEND_CHOICES } from './backends.ts';
import { ROW_TARGETS } from './card.ts';
import { MASK_BLOCKS } from './mask-blocks.ts';
import { CROP_SIDES } from './sighting.ts';

export const SETTINGS_FORMAT = 1;

export const LIMITS = {
  headerWidthM: [1.5, 20],
  cameraHeightM: [0.1, 6],
  cameraOffsetM: [-10, 10],
  cameraSetbackM: [0, 8],
  overlapM: [0, 1],
  fieldOfViewDeg: [30, 120],
  horizonY: [-10, 0.85],
  horizonTiltDeg: [-20, 20],
  cropHeightM: [0.1, 3],
  lightStepM: [0.01, 0.5],
} as const satisfies Record<string, readonly [number, number]>;

/** Closer to the canopy than this, a few centimetres of crop height would move the edge by metres. */
export const MIN_CAMERA_CLEARANCE_M = 0.8;

function within(key: keyof typeof LIMITS): z.ZodNumber {
  const [low, high] = LIMITS[key];
  const reason = `must be between ${low} and ${high}`;
  return z.number().min(low, reason).max(high, reason);
}

export const nameSchema = z.string().trim().min(1, 'a name is needed').max(40, 'a name has at most 40 letters');

/** What "zero here" takes off the measurements of one crop side, or of row mode. */
const trimSchema = z.object({ offsetM: z.number(), headingRad: z.number() });
export type Trim = z.infer<typeof trimSchema>;
export const trimsSchema = z.partialRecord(z.enum([...CROP_SIDES, 'row']), trimSchema);
export type Trims = z.infer<typeof trimsSchema>;

export const geometrySchema = z
  .object({
    headerWidthM: within('headerWidthM'),
    cameraHeightM: within('cameraHeightM'),
    /** To the right of the header's middle. */
    cameraOffsetM: within('cameraOffsetM'),
    /** Behind the cutter bar. */
    cameraSetbackM: within('cameraSetbackM'),
    /** How far the header's tip should run out over the stubble. */
    overlapM: within('overlapM'),
    /** Across the picture's width. */
    fieldOfViewDeg: within('fieldOfViewDeg'),
    /** Where the horizon crosses the picture's middle, as a share of its height; negative above the picture. */
    horizonY: within('horizonY'),
    /** Positive when the horizon falls to the right. */
    horizonTiltDeg: within('horizonTiltDeg'),
    /** Blocks that show the machine, numbered row by row. */
    maskedBlocks: z
      .array(
        z
          .int()
          .min(0)
          .max(MASK_BLOCKS.columns * MASK_BLOCKS.rows - 1),
      )
      .max(40, 'leave some of the picture unmasked'),
  })
  .refine(({ cameraOffsetM, headerWidthM }) => Math.abs(cameraOffsetM) <= headerWidthM / 2, {
    path: ['cameraOffsetM'],
    message: 'the camera cannot be further to the side than the tip of the header',
  });
export type Geometry = z.infer<typeof geometrySchema>;

const machineSchema = z.object({
  name: nameSchema,
  /** The camera or file that the geometry was set on. It says nothing of any other. */
  sourceKey: z.string(),
  /** The picture's height over its width then: in another of its modes, a camera has another field of view. */
  aspect: z.number().optional(),
  geometry: geometrySchema,
  /** Set up in row mode, which asks nothing about the header. */
  rowsOnly: z.boolean().optional(),
  trims: trimsSchema,
});
export type Machine = z.infer<typeof machineSchema>;

export const CROPS = [
  'Wheat',
  'Barley',
  'Oats',
  'Rice',
  'Rapeseed',
  'Soybean',
  'Maize',
  'Sugar beet',
  'Other',
] as const;

export const fieldSchema = z.object({
  name: nameSchema,
  crop: z.enum(CROPS),
  cropHeightM: within('cropHeightM'),
  /** Without one, the crop's edge is followed. */
  target: z.enum(ROW_TARGETS).optional(),
  /** A file name in the data folder's `models`; without one, the shipped model. */
  model: z
    .string()
    .regex(/^[^\\/]+$/)
    .optional(),
  /** The one before, to roll back to; `null` for the shipped one. */
  previousModel: z.string().nullable().optional(),
});
export type FieldRecord = z.infer<typeof fieldSchema>;

export const preferencesSchema = z.object({
  units: z.enum(['metric', 'imperial']),
  theme: z.enum(['day', 'night']),
  lightStepM: within('lightStepM'),
  /** Whether the lights show the way to steer, or the way that the machine has strayed. */
  lightSense: z.enum(['steer', 'stray']),
  sideLock: z.enum(['auto', ...CROP_SIDES]),
  offLineSound: z.boolean(),
  lostSound: z.boolean(),
  cropEndSound: z.boolean(),
  noticeRead: z.boolean(),
});
export type Preferences = z.infer<typeof preferencesSchema>;

export const cameraSchema = z.object({ id: z.string().min(1).max(500), name: z.string().max(200) });
export type Camera = z.infer<typeof cameraSchema>;

const pathSchema = z.string().trim().min(1).max(500);
/** Where NMEA sentences come from. */
export const receiverSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('serial'), path: pathSchema, baudRate: z.int().min(1200).max(921_600) }),
  z.object({ kind: z.literal('udp'), port: z.int().min(1).max(65_535) }),
  z.object({ kind: z.literal('file'), path: pathSchema }),
]);
export type Receiver = z.infer<typeof receiverSchema>;

export const recordingSchema = z.object({
  /** For video and masks. */
  quotaGb: z.number().positive().max(100_000),
  receiver: receiverSchema.optional(),
});
export type RecordingSettings = z.infer<typeof recordingSchema>;
const DEFAULT_RECORDING: RecordingSettings = { quotaGb: 20 };

/** In each list, the one in use comes first. */
export const settingsSchema = z.object({
  format: z.literal(SETTINGS_FORMAT),
  /** Missing until one is chosen; `null` if the choice was lost with a damaged file. */
  camera: cameraSchema.nullable().optional(),
  /** In row mode, a second camera in a lane under the canopy. */
  lowCamera: cameraSchema.optional(),
  backend: z.enum(BACKEND_CHOICES),
  preferences: preferencesSchema,
  recording: recordingSchema.default(DEFAULT_RECORDING),
  machines: z.array(machineSchema).max(100),
  operators: z.array(nameSchema).max(200),
  fields: z.array(fieldSchema).min(1).max(2000),
});
export type Settings = z.infer<typeof settingsSchema>;

export const DEFAULT_SETTINGS: Settings = {
  format: SETTINGS_FORMAT,
  backend: 'auto',
  preferences: {
    units: 'metric',
    theme: 'day',
    lightStepM: 0.05,
    lightSense: 'steer',
    sideLock: 'auto',
    offLineSound: true,
    lostSound: true,
    cropEndSound: true,
    noticeRead: false,
  },
  recording: DEFAULT_RECORDING,
  machines: [],
  operators: [],
  fields: [{ name: 'Field 1', crop: 'Wheat', cropHeightM: 0.8 }],
};

/** A common combine. It starts the set-up, and gives hints their direction, but never their size, before one. */
export const TYPICAL_GEOMETRY: Geometry = {
  headerWidthM: 6,
  cameraHeightM: 3.5,
  cameraOffsetM: 0,
  cameraSetbackM: 3,
  overlapM: 0.15,
  fieldOfViewDeg: 70,
  horizonY: 0.1,
  horizonTiltDeg: 0,
  maskedBlocks: [],
};
