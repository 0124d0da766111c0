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
  if (camera.kind === 'none')
    return { subject, state: 'note', found: camera.instead, remedy: 'Plug in the cab camera, and choose it in Setup.' };
  if (camera.kind === 'lost') {
    const remedy = /permission/i.test(camera.cause)
      ? "Allow Cutline to use the camera; on Linux, add this user to the 'video' group."
      : 'Check its plug and cable, and close any other program that uses it, another Cutline included.';
    const found = camera.cause.startsWith(camera.name) ? camera.cause : `${camera.name}: ${camera.cause}`;
    return { subject, state: 'fault', found, remedy };
  }
  const found = `${camera.name}: ${camera.size.width}×${camera.size.height}, ${Math.round(camera.framesPerS)} frames a second`;
  return camera.framesPerS >= MIN_FRAMES_PER_S
    ? { subject, state: 'good', found }
    : { subject, state: 'note', found, remedy: 'That is slow. Add light, use no USB hub, and close other programs.' };
}

export function ffmpegFinding(): Promise<Finding> {
  return ffmpegVersion().then(
    (version): Finding => ({ subject: 'ffmpeg', state: 'good', found: `version ${version}` }),
    (error: unknown): Finding => ({
      subject: 'ffmpeg',
      state: 'fault',
      found: causeOf(error),
      remedy:
        'Install ffmpeg 5.1 or later, with libx264: `apt install ffmpeg`, `brew install ffmpeg` or `winget install Gyan.FFmpeg`.',
    }),
  );
}

/** Having no GPU is no fault: for a network this small the CPU is usually faster. */
export function backendsFinding(trials: readonly BackendTrial[]): Finding {
  const subject = 'back ends';
  const timed = trials.flatMap(({ backend, msPerFrame }) =>
    msPerFrame === undefined ? [] : `${backend} ${msPerFrame.toFixed(1)} ms`,
  );
  if (trials.length === 0) return { subject, state: 'note', found: 'not timed yet', remedy: 'Time them in Setup.' };
  if (timed.length === 0)
    return { subject, state: 'fault', found: `none runs: ${trials[0].fault}`, remedy: 'Install Cutline again.' };
  const failed = trials.filter(({ fault }) => fault);
  const others = failed.length > 0 ? `; ${failed.map(({ backend }) => backend).join(' and ')} cannot run` : '';
  const found = `${timed.join(', ')} a frame${others}`;
  if (!hasNativeRuntime()) {
    const remedy =
      'onnxruntime-node is faster. To get it, install Cutline again with ONNXRUNTIME_NODE_INSTALL=skip set.';
    return { subject, state: 'note', found, remedy };
  }
  const wrong = failed.find(({ fault }) => fault?.includes('known answer'));
  return wrong
    ? {
        subject,
        state: 'note',
        found,
        remedy: `${wrong.backend} gave wrong numbers and is not used. Update its driver.`,
      }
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
    const found = `${((bavail * bsize) / 1e9).toFixed(1)} GB free in ${dataDir}`;
    if (bavail * bsize >= SHIFT_BYTES) return { subject, state: 'good', found };
    const isFull = bavail * bsize < DISK_RESERVE_BYTES;
    const remedy = `${isFull ? 'No video is recorded' : "A shift's video may not fit"}. Export old runs and delete them, or free other space.`;
    return { subject, state: isFull ? 'fault' : 'note', found, remedy };
  } catch (error) {
    const remedy =
      'Nothing can be stored. Free some space or make the folder writable, or use another with --data-dir.';
    return { subject, state: 'fault', found: `${dataDir}: ${causeOf(error)}`, remedy };
  }
}

export function receiverFinding(receiver: RecordingStatus['receiver']): Finding {
  const subject = 'receiver';
  switch (receiver?.state) {
    case undefined:
      return { subject, state: 'good', found: 'none is chosen, and guidance needs none' };
    case 'fix':
      return { subject, state: 'good', found: 'it has a position' };
    case 'no-fix':
      return {
        subject,
        state: 'note',
        found: 'it has no position yet',
        remedy: 'Give its antenna a few minutes of open sky.',
      };
    case 'silent':
      return {
        subject,
        state: 'fault',
        found: 'nothing is heard',
        remedy: 'Set it to send NMEA, and check its port and speed in Setup.',
      };
    case 'fault': {
      const remedy = /permission/i.test(receiver.fault ?? '')
        ? "On Linux, add this user to the 'dialout' group."
        : 'Check its cable and its port in Setup, and close any other program that uses it.';
      return { subject, state: 'fault', found: receiver.fault ?? 'it cannot be opened', remedy };
    }
  }
}
