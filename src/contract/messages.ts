// Everything that crosses the socket between the main process and the screen, encoded as MessagePack.
import { z } from 'zod';
import { adviceSchema } from './advice.ts';
import { BACKENDS, BACKEND_CHOICES, backendTrialSchema } from './backends.ts';
import { TARGETS } from './card.ts';
import {
  cameraSchema,
  fieldSchema,
  geometrySchema,
  nameSchema,
  preferencesSchema,
  recordingSchema,
  settingsSchema,
} from './settings.ts';
import { CROP_SIDES } from './sighting.ts';
import { jobSchema, teachCommandSchema, teachingSchema } from './teaching.ts';

/** A frame older than this is no picture of the present: its overlay and hints must go. */
export const STALE_AFTER_MS = 500;
export const MAX_COMMAND_BYTES = 64_000;

export const bytesSchema = z.custom<Uint8Array>((value) => value instanceof Uint8Array);

export const frameSchema = z.object({
  id: z.int(),
  /** Since 1970, by a clock that does not jump. */
  capturedAtMs: z.number(),
  jpeg: bytesSchema,
  mask: z.object({ width: z.int(), height: z.int(), values: bytesSchema }),
  edge: z
    .object({
      line: z.object({ x0: z.number(), x1: z.number(), cropSide: z.enum(CROP_SIDES).optional() }),
      boundary: z.array(z.object({ x: z.number(), y: z.number() })).readonly(),
    })
    .optional(),
  confidence: z.number(),
  advice: adviceSchema,
  backend: z.enum(BACKENDS),
  framesPerS: z.number(),
  /** From the second camera, under the canopy. */
  isLow: z.boolean().optional(),
});
export type FrameMessage = z.infer<typeof frameSchema>;

/** Why no frames are coming. */
export const outageSchema = z.object({
  kind: z.enum(['starting', 'camera-lost', 'video-ended', 'cannot-see']),
  detail: z.string(),
});
export type Outage = z.infer<typeof outageSchema>;

const recordingStatusSchema = z.object({
  /** `results` is without video, and `off` without either; the warnings say why. */
  state: z.enum(['video', 'results', 'off']),
  /** By video and masks, to a tenth. */
  usedGb: z.number(),
  /** Whether the quota has dropped any since launch. */
  dropsVideo: z.boolean(),
  receiver: z.object({ state: z.enum(['silent', 'no-fix', 'fix', 'fault']), fault: z.string().optional() }).optional(),
});
export type RecordingStatus = z.infer<typeof recordingStatusSchema>;

const statusSchema = z.object({
  /** During the demonstration, with its own machine and field in place of the user's. */
  settings: settingsSchema,
  source: z.object({ kind: z.enum(['camera', 'file', 'demo']), key: z.string(), name: z.string() }),
  /** Whether the first of the machines was set up on this source. */
  machineIsSetUp: z.boolean(),
  outage: outageSchema.optional(),
  paused: z.boolean(),
  recording: recordingStatusSchema,
  /** Faults that do not stop guidance, such as a log that cannot be written. */
  warnings: z.array(z.string()),
  /** The files in the data folder's `models`. */
  models: z.array(z.string()),
  /** Of the model in use. */
  modelId: z.string(),
  modelMethod: z.string(),
  target: z.enum(TARGETS),
  backendChoice: z.enum(BACKEND_CHOICES),
  backendTrials: z.array(backendTrialSchema),
});
export type Status = z.infer<typeof statusSchema>;

const cameraPreviewSchema = cameraSchema.extend({ jpeg: bytesSchema.optional(), fault: z.string().optional() });
export type CameraPreview = z.infer<typeof cameraPreviewSchema>;

export const serverMessageSchema = z.discriminatedUnion('type', [
  /** `afterAskMs` is from the screen's last request to the frame's capture, so that its age needs no shared clock. */
  z.object({ type: z.literal('frame'), frame: frameSchema, afterAskMs: z.number() }),
  z.object({ type: z.literal('status'), status: statusSchema }),
  z.object({ type: z.literal('teaching'), teaching: teachingSchema }),
  /** Several a second, so without the field's frames. */
  z.object({ type: z.literal('progress'), job: jobSchema }),
  z.object({
    type: z.literal('reply'),
    id: z.int().optional(),
    fault: z.string().optional(),
    cameras: z.array(cameraPreviewSchema).optional(),
  }),
]);
export type ServerMessage = z.infer<typeof serverMessageSchema>;
export type Reply = Omit<Extract<ServerMessage, { type: 'reply' }>, 'type' | 'id'>;

const cabCommandSchema = z.discriminatedUnion('name', [
  z.object({ name: z.literal('previewCameras') }),
  z.object({ name: z.literal('useCamera'), camera: cameraSchema }),
  z.object({ name: z.literal('useLowCamera'), camera: cameraSchema.optional() }),
  z.object({ name: z.literal('useDemo') }),
  z.object({ name: z.literal('useBackend'), backend: z.enum(BACKEND_CHOICES) }),
  z.object({ name: z.literal('timeBackends') }),
  z.object({ name: z.literal('setPreferences'), preferences: preferencesSchema.partial() }),
  z.object({ name: z.literal('setRecording'), recording: recordingSchema }),
  z.object({ name: z.literal('saveMachine'), machineName: nameSchema, geometry: geometrySchema }),
  z.object({ name: z.literal('useMachine'), machineName: nameSchema }),
  z.object({ name: z.literal('useOperator'), operator: nameSchema }),
  z.object({ name: z.literal('useField'), field: fieldSchema }),
  z.object({ name: z.literal('follow'), target: z.enum(TARGETS) }),
  z.object({ name: z.literal('zeroHere') }),
  z.object({ name: z.literal('clearZero') }),
  z.object({ name: z.literal('pause'), paused: z.boolean() }),
  z.object({ name: z.literal('flag') }),
  z.object({ name: z.literal('steerDemo'), direction: z.literal([-1, 0, 1]) }),
]);
export type CabCommand = z.infer<typeof cabCommandSchema>;

export const commandSchema = z.discriminatedUnion('name', [
  cabCommandSchema,
  z.object({ name: z.literal('teach'), order: teachCommandSchema }),
]);
export type Command = z.infer<typeof commandSchema>;

export const clientMessageSchema = z.discriminatedUnion('type', [
  /** The last frame has been drawn, so the next may come. */
  z.object({ type: z.literal('drawn') }),
  /** The command is checked apart, so that a refusal can carry its id. */
  z.object({ type: z.literal('command'), id: z.int(), command: z.unknown() }),
]);
export type ClientMessage = z.infer<typeof clientMessageSchema>;

/** The present, on the clock of `capturedAtMs`. */
export function nowMs(): number {
  return performance.timeOrigin + performance.now();
}
