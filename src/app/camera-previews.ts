import { listCameras } from '../capture/cameras.ts';
import { takeStill } from '../capture/stills.ts';
import { causeOf } from '../contract/errors.ts';
import type { CameraPreview } from '../contract/messages.ts';

/** A camera serves one program at a time, so one that is streaming lends its latest frame. */
export async function cameraPreviews(
  streaming: readonly { key: string; jpeg?: Uint8Array }[],
): Promise<CameraPreview[]> {
  const previews: CameraPreview[] = [];
  for (const [position, camera] of (await listCameras()).entries()) {
    try {
      const busy = streaming.find(({ key }) => key === `camera:${camera.id}`);
      const jpeg = busy ? busy.jpeg : await takeStill(camera.id, position);
      previews.push({ ...camera, jpeg });
    } catch (error) {
      previews.push({ ...camera, fault: causeOf(error) });
    }
  }
  return previews;
}
