// The check-up without a console: each device is opened for a moment, and nothing in the data folder is changed.
import { writeFile } from 'node:fs/promises';
import {
  backendsFinding,
  cameraFinding,
  diskFinding,
  ffmpegFinding,
  receiverFinding,
  type CameraState,
} from '../app/findings.ts';
import { readSettings } from '../app/settings-store.ts';
import { supportBundle } from '../app/support-bundle.ts';
import { cameraSource, listCameras } from '../capture/cameras.ts';
import { checkReceiver } from '../capture/receiver.ts';
import type { Finding } from '../contract/check-up.ts';
import { aboutFile, causeOf } from '../contract/errors.ts';
import type { RecordingStatus } from '../contract/messages.ts';
import type { Camera, Receiver, Settings } from '../contract/settings.ts';
import { runTrials } from '../engine/backend-trials.ts';
import { readModel } from '../engine/model-file.ts';
import { SHIPPED_EDGE_MODEL } from '../engine/paths.ts';
import { FINDINGS_TEXT as TEXT } from '../text/findings.ts';
import { printLine, showProgress, table } from './output.ts';

const WATCH_MS = 1500;
/** Enough to try each way of opening a camera. */
const CAMERA_ATTEMPTS = 3;

async function cameraState(camera: Camera | null | undefined): Promise<CameraState> {
  if (!camera) {
    const names = (await listCameras()).map(({ name }) => name);
    return { kind: 'none', instead: TEXT.camera.noneChosen(names) };
  }
  const { name } = camera;
  const stopper = new AbortController();
  const timesMs: number[] = [];
  let failures = 0;
  let state: CameraState | undefined;
  await cameraSource(camera).run(
    { width: 64, height: 64 },
    {
      frame({ sourceSize }) {
        const watchedMs = timesMs[timesMs.push(performance.now()) - 1] - timesMs[0];
        if (watchedMs < WATCH_MS) return;
        state = { kind: 'streaming', name, size: sourceSize, framesPerS: (1000 * (timesMs.length - 1)) / watchedMs };
        stopper.abort();
      },
      lost(cause) {
        state = { kind: 'lost', name, cause };
        timesMs.length = 0;
        if (++failures === CAMERA_ATTEMPTS) stopper.abort();
      },
      ended: () => undefined,
    },
    stopper.signal,
  );
  return state ?? { kind: 'lost', name, cause: TEXT.camera.noPicture };
}

async function receiverState(receiver: Receiver | undefined): Promise<RecordingStatus['receiver']> {
  if (!receiver) return undefined;
  const { sentences, fix, fault } = await checkReceiver(receiver);
  if (fix) return { state: 'fix' };
  return fault ? { state: 'fault', fault } : { state: sentences > 0 ? 'no-fix' : 'silent' };
}

async function checkSettings(dataDir: string): Promise<{ settings?: Settings; findings: Finding[] }> {
  const fault = (found: string, remedy: string): Finding[] => [{ subject: 'settings', state: 'fault', found, remedy }];
  try {
    const { settings, damage } = await readSettings(dataDir);

    return { settings, findings: damage ? fault(TEXT.settings.damaged(damage), TEXT.settings.setUpAgain) : [] };
  } catch (error) {
    return { findings: fault(causeOf(error), TEXT.settings.unreadable) };
  }
}

export async function doctor(options: { dataDir: string; bundle?: string; json?: boolean }): Promise<void> {
  const { dataDir, bundle } = options;
  const { settings, findings } = await checkSettings(dataDir);
  // One after another, so that no check slows the ones that are timed.
  const checks = [
    async () => cameraFinding(await cameraState(settings?.camera)),
    ffmpegFinding,
    async () => backendsFinding(await runTrials(await readModel(SHIPPED_EDGE_MODEL))),
    () => diskFinding(dataDir),
    async () => receiverFinding(await receiverState(settings?.recording.receiver)),
  ];
  for (const [done, check] of checks.entries()) {
    showProgress('Checking', done, checks.length);
    findings.push(await check());
  }
  const rows = findings.flatMap(({ state, subject, found, remedy }) => [
    [state === 'fault' ? 'FAULT' : state, subject, found],
    ...(remedy ? [['', '', remedy]] : []),
  ]);
  await printLine(options.json ? JSON.stringify(findings) : table(rows));
  if (findings.some(({ state }) => state === 'fault')) process.exitCode = 1;
  if (bundle) {
    const zip = await supportBundle(dataDir, findings, settings);
    await aboutFile(bundle, () => writeFile(bundle, zip, { flag: 'wx' }));
  }
}
