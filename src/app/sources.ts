import { cameraSource, listCameras } from '../capture/cameras.ts';
import { DemoSource } from '../capture/demo-source.ts';
import { fileSource } from '../capture/file-source.ts';
import type { FrameSource } from '../capture/frame-source.ts';
import type { Settings } from '../contract/settings.ts';
import type { ActiveSettings } from './active-settings.ts';

/** From `--source`; without it, the chosen camera, and the demonstration only until one has been chosen. */
export async function openSource(option: string | FrameSource | undefined, { camera }: Settings): Promise<FrameSource> {
  if (typeof option === 'object') return option;
  if (option === undefined) return camera === undefined ? new DemoSource() : cameraSource(camera);
  if (option === 'demo') return new DemoSource();
  if (option === 'camera') return cameraSource(camera ?? (await listCameras())[0] ?? null);
  const id = /^camera:(.+)/.exec(option)?.[1];
  return id ? cameraSource({ id, name: id }) : fileSource(option);
}

/** From `--low-source`, or else the one chosen beside a real camera. Only row mode has a use for it. */
export function lowSourceFor(named: FrameSource | undefined, active: ActiveSettings): FrameSource | undefined {
  if (active.target === 'edge') return undefined;
  const { lowCamera } = active.current;
  const chosen = lowCamera && active.source.kind === 'camera' ? cameraSource(lowCamera) : undefined;
  const source = named ?? chosen;
  return source?.key === active.source.key ? undefined : source;
}
