import { cameraSource, listCameras } from '../capture/cameras.ts';
import { DemoSource } from '../capture/demo-source.ts';
import { fileSource } from '../capture/file-source.ts';
import type { FrameSource } from '../capture/frame-source.ts';
import type { Settings } from '../contract/settings.ts';

/** From `--source`; without it, the chosen camera, and the demonstration only until one has been chosen. */
export async function openSource(option: string | undefined, { camera }: Settings): Promise<FrameSource> {
  if (option === undefined) return camera === undefined ? new DemoSource() : cameraSource(camera);
  if (option === 'demo') return new DemoSource();
  if (option === 'camera') return cameraSource(camera ?? (await listCameras())[0] ?? null);
  const id = /^camera:(.+)/.exec(option)?.[1];
  return id ? cameraSource({ id, name: id }) : fileSource(option);
}
