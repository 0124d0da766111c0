// Single pictures for the camera picker and for teaching, taken by node-webcam's program for this system.
import { exec } from 'node:child_process';
import { join } from 'node:path';
import NodeWebcam from 'node-webcam';
import type { Size } from '../contract/picture.ts';
import { CONSOLE_TEXT } from '../text/console.ts';
import { decodeStill, inspectMedia } from './media-files.ts';
import { inScratchDir } from './scratch.ts';

const STILL_TIMEOUT_MS = 8000;
const NOT_FOUND = 127;

/**
 * node-webcam pastes its device and path into a shell command. It is therefore given only fixed words, and the real
 * values travel in the environment, which a shell substitutes between quotes without reading it as a command.
 */
function stillCommand(position: number, size: Size): string {
  const commandFor = (device: string, location: string): string =>
    (NodeWebcam.create({ device, ...size }) as unknown as { generateSh(path: string): string }).generateSh(location);
  // No program can start from inside Electron's archive.
  if (process.platform === 'win32')
    return commandFor(String(position + 1), '"%CUTLINE_STILL_DIR%\\still.img"').replace('app.asar', '$&.unpacked');
  // On macOS node-webcam adds single quotes, which these close and reopen.
  const device = process.platform === 'darwin' ? `'"$CUTLINE_STILL_DEVICE"'` : '"$CUTLINE_STILL_DEVICE"';
  return `exec ${commandFor(device, '"$CUTLINE_STILL_DIR/still.img"')}`;
}

/** A JPEG from a camera that is not streaming. `position` is its place in the list of cameras. */
export function takeStill(
  cameraId: string,
  position: number,
  size: Size = { width: 640, height: 360 },
): Promise<Uint8Array | undefined> {
  return inScratchDir(async (folder) => {
    const env = { ...process.env, CUTLINE_STILL_DEVICE: cameraId, CUTLINE_STILL_DIR: folder };
    // node-webcam's own `capture` cannot be stopped, and a program that hung would hold the camera for good.
    const options = { env, timeout: STILL_TIMEOUT_MS, killSignal: 'SIGKILL', windowsHide: true } as const;
    const fault = await new Promise<Error | null>((settle) => exec(stillCommand(position, size), options, settle));
    if (fault && 'code' in fault && fault.code === NOT_FOUND) {
      throw new Error(CONSOLE_TEXT.refusals.previewsNeed(process.platform === 'darwin' ? 'imagesnap' : 'fswebcam'));
    }
    const file = await inspectMedia(join(folder, 'still.img')).catch((error: unknown) => {
      throw new Error(CONSOLE_TEXT.refusals.noStill, { cause: fault ?? error });
    });
    return (await decodeStill(file, { size: { width: 16, height: 16 }, copy: 'jpeg' })).copy;
  });
}
