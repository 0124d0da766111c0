// The checks that `cutline doctor` and Setup share, each with its remedy.
import { existsSync } from 'node:fs';
import { mkdtemp, rm, statfs } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { ffmpegVersion } from '../capture/ffmpeg.ts';
import type { BackendTrial } from '../contract/backends.ts';
import type { Finding } from '../contract/check-up.ts';
import { causeOf } from '../contract/errors.ts';
import type { RecordingStatus } from '../contract/messages.ts';
import type { Size } from '../contract/picture.ts';
import { hasNativeRuntime } from '../engine/backend-trials.ts';
import { DISK_RESERVE_BYTES } from '../runs/storage.ts';
import { FINDINGS_TEXT as TEXT } from '../text/findings.ts';

/** The guide holds an edge for 0.3 s, and must see it a few times in that while. */
const MIN_FRAMES_PER_S = 10;
/** A shift's video takes up to this. */
const SHIFT_BYTES = 12e9;

export type CameraState =
  | { readonly kind: 'none'; readonly instead: string }
  | { readonly kind: 'lost'; readonly name: string; readonly cause: string }
  | { readonly kind: 'streaming'; readonly name: string; readonly size: Size; readonly framesPerS: number };

export function cameraFinding(camera: CameraState): Finding {
  const subject = 'camera';
  if (camera.kind === 'none') return { subject, state: 'note', found: camera.instead, remedy: TEXT.camera.choose };
  if (camera.kind === 'lost') {
    const remedy = /permission/i.test(camera.cause) ? TEXT.camera.allow : TEXT.camera.replug;
    const found = camera.cause.startsWith(camera.name) ? camera.cause : `${camera.name}: ${camera.cause}`;
    return { subject, state: 'fault', found, remedy };
  }
  const found = TEXT.camera.streaming(
    camera.name,
    camera.size.width,
    camera.size.height,
    Math.round(camera.framesPerS),
  );
  return camera.framesPerS >= MIN_FRAMES_PER_S
    ? { subject, state: 'good', found }
    : { subject, state: 'note', found, remedy: TEXT.camera.slow };
}

export function ffmpegFinding(): Promise<Finding> {
  const subject = 'ffmpeg';
  return ffmpegVersion().then(
    (version): Finding => ({ subject, state: 'good', found: TEXT.ffmpeg.version(version) }),
    (error: unknown): Finding => ({ subject, state: 'fault', found: causeOf(error), remedy: TEXT.ffmpeg.install }),
  );
}

/** Having no GPU is no fault: for a network this small the CPU is usually faster. */
export function backendsFinding(trials: readonly BackendTrial[]): Finding {
  const subject = 'back ends';
  const words = TEXT.backends;
  const timed = trials.flatMap(({ backend, msPerFrame }) =>
    msPerFrame === undefined ? [] : `${backend} ${msPerFrame.toFixed(1)} ms`,
  );
  if (trials.length === 0) return { subject, state: 'note', found: words.notTimed, remedy: words.timeThem };
  if (timed.length === 0)
    return { subject, state: 'fault', found: words.noneRuns(trials[0].fault), remedy: words.reinstall };
  const failed = trials.filter(({ fault }) => fault);
  const found = words.timed(
    timed,
    failed.map(({ backend }) => backend),
  );
  if (!hasNativeRuntime()) return { subject, state: 'note', found, remedy: words.getNative };
  const wrong = failed.find(({ fault }) => fault?.includes('known answer'));
  return wrong
    ? { subject, state: 'note', found, remedy: words.wrongNumbers(wrong.backend) }
    : { subject, state: 'good', found };
}

/** A data folder that is not there yet is not made: the folder that it would go in is tried instead. */
export async function diskFinding(dataDir: string): Promise<Finding> {
  const subject = 'disk';
  let folder = resolve(dataDir);
  while (!existsSync(folder) && folder !== dirname(folder)) folder = dirname(folder);
  try {
    await rm(await mkdtemp(join(folder, '.check-')), { recursive: true });
    const { bavail, bsize } = await statfs(folder);
    const found = TEXT.disk.free(((bavail * bsize) / 1e9).toFixed(1), dataDir);
    if (bavail * bsize >= SHIFT_BYTES) return { subject, state: 'good', found };
    return bavail * bsize < DISK_RESERVE_BYTES
      ? { subject, state: 'fault', found, remedy: TEXT.disk.full }
      : { subject, state: 'note', found, remedy: TEXT.disk.tight };
  } catch (error) {
    return { subject, state: 'fault', found: `${dataDir}: ${causeOf(error)}`, remedy: TEXT.disk.unwritable };
  }
}

export function receiverFinding(receiver: RecordingStatus['receiver']): Finding {
  const subject = 'receiver';
  const words = TEXT.receiver;
  switch (receiver?.state) {
    case undefined:
      return { subject, state: 'good', found: words.none };
    case 'fix':
      return { subject, state: 'good', found: words.fix };
    case 'no-fix':
      return { subject, state: 'note', found: words.noFix, remedy: words.openSky };
    case 'silent':
      return { subject, state: 'fault', found: words.silent, remedy: words.sendNmea };
    case 'fault': {
      const remedy = /permission/i.test(receiver.fault ?? '') ? words.allow : words.replug;
      return { subject, state: 'fault', found: receiver.fault ?? words.cannotOpen, remedy };
    }
  }
}
