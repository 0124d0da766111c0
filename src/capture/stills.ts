// Single pictures for the camera picker and for teaching, taken by node-webcam.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import NodeWebcam from 'node-webcam';
import type { Size } from '../contract/picture.ts';
import { decodeStill, inspectMedia } from './media-files.ts';
import { inScratchDir } from './scratch.ts';

const STILL_TIMEOUT_MS = 8000;

/**
 * node-webcam pastes its device and path into a shell command. It is therefore given only these fixed words, and the
 * real values travel in the environment, which a shell substitutes between quotes without reading it as a command.
 */
function shellWords(position: number): { device: string; location: string } {
  if (process.platform === 'win32')
    return { device: String(position + 1), location: '"%CUTLINE_STILL_DIR%\\still.img"' };
  // On macOS node-webcam adds single quotes, which these close and reopen.
  const device = process.platform === 'darwin' ? `'"$CUTLINE_STILL_DEVICE"'` : '"$CUTLINE_STILL_DEVICE"';
  return { device, location: '"$CUTLINE_STILL_DIR/still.img"' };
}

/** A JPEG from a camera that is not streaming. `position` is its place in the list of cameras. */
export function takeStill(
  cameraId: string,
  position: number,
  size: Size = { width: 640, height: 360 },
): Promise<Uint8Array | undefined> {
  return inScratchDir(async (folder) => {
    const { device, location } = shellWords(position);
    const shot = new Promise<Error | null>((settle) => {
      Object.assign(process.env, { CUTLINE_STILL_DEVICE: cameraId, CUTLINE_STILL_DIR: folder });
      NodeWebcam.capture(location, { device, ...size, saveShots: false, callbackReturn: 'location' }, settle);
    });
    const fault = await Promise.race([shot, sleep(STILL_TIMEOUT_MS, new Error('timed out'), { ref: false })]);
    if (fault && 'code' in fault && fault.code === 127) {
      throw new Error(`Previews need the ${process.platform === 'darwin' ? 'imagesnap' : 'fswebcam'} program.`);
    }
    const file = await inspectMedia(join(folder, 'still.img')).catch((error: unknown) => {
      throw new Error('The camera gave no picture.', { cause: fault ?? error });
    });
    return (await decodeStill(file, { size: { width: 16, height: 16 }, copy: 'jpeg' })).copy;
  });
}
