// Lists cameras and streams from them, in each system's own way.
import { existsSync } from 'node:fs';
import { readFile, readdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import type { Camera } from '../contract/settings.ts';
import { CONSOLE_TEXT } from '../text/console.ts';
import { Decoder } from './decoder.ts';
import { startFfmpeg } from './ffmpeg.ts';
import type { FrameSource } from './frame-source.ts';
import { keepOpen } from './reopening.ts';

/** From `ffmpeg -f dshow -list_devices true`. The alternative name tells two cameras of one make apart. */
export function parseDirectShowList(lines: readonly string[]): Camera[] {
  return lines.flatMap((line, index) => {
    const name = /\] +"(.+)" \((?:audio, )?video(?:, audio)?\)/.exec(line)?.[1];
    return name ? [{ id: /Alternative name "(.+)"/.exec(lines[index + 1] ?? '')?.[1] ?? name, name }] : [];
  });
}

/** From `ffmpeg -f avfoundation -list_devices true`. Numbers change on replugging, so the name is the id. */
export function parseAvFoundationList(lines: readonly string[]): Camera[] {
  const audioAt = lines.findIndex((line) => line.includes('AVFoundation audio devices'));
  return lines.slice(0, audioAt < 0 ? undefined : audioAt).flatMap((line) => {
    const name = /\] \[\d+\] (.+)$/.exec(line)?.[1];
    return name && !name.startsWith('Capture screen') ? [{ id: name, name }] : [];
  });
}

async function ffmpegDeviceLines(format: string): Promise<string[]> {
  const lines: string[] = [];
  await startFfmpeg(['-f', format, '-list_devices', 'true', '-i', 'none'], (line) => lines.push(line)).ended;
  return lines;
}

/** Under its `by-id` name where it has one, which survives replugging. */
export async function listLinuxCameras(root = '/'): Promise<Camera[]> {
  const [linksDir, factsDir] = [join(root, 'dev/v4l/by-id'), join(root, 'sys/class/video4linux')];
  const stableNames = new Map<string, string>();
  for (const link of await readdir(linksDir).catch(() => [])) {
    stableNames.set(await realpath(join(linksDir, link)).catch(() => ''), join(linksDir, link));
  }
  const cameras: Camera[] = [];
  for (const device of await readdir(factsDir).catch(() => [])) {
    const fact = async (name: string): Promise<string> =>
      (await readFile(join(factsDir, device, name), 'utf8').catch(() => '')).trim();
    const path = join(root, 'dev', device);
    // A webcam's second node carries metadata, not pictures.
    if (device.startsWith('video') && (await fact('index')) === '0')
      cameras.push({ id: stableNames.get(path) ?? path, name: await fact('name') });
  }
  return cameras;
}

export async function listCameras(): Promise<Camera[]> {
  if (process.platform === 'win32') return parseDirectShowList(await ffmpegDeviceLines('dshow'));
  if (process.platform === 'darwin') return parseAvFoundationList(await ffmpegDeviceLines('avfoundation'));
  return listLinuxCameras();
}

function linuxDevice(id: string): string {
  return /^\d+$/.test(id) ? `/dev/video${id}` : id;
}

/** Ways to open a camera, best first: not every one offers MJPEG, or 720p at 30 frames a second. */
export function cameraModes(id: string, platform: NodeJS.Platform): string[][] {
  const hd = ['-video_size', '1280x720', '-framerate', '30'];
  // Frames must not wait while ffmpeg studies the stream.
  const live = ['-fflags', 'nobuffer', '-probesize', '32', '-threads', '1'];
  if (platform === 'win32') {
    return [[...hd, '-vcodec', 'mjpeg'], hd, []].map((mode) => [...live, '-f', 'dshow', ...mode, '-i', `video=${id}`]);
  }
  if (platform === 'darwin') {
    return [hd, ['-framerate', '30'], ['-framerate', '15']].map((mode) => [
      ...live,
      '-f',
      'avfoundation',
      ...mode,
      '-i',
      `${id}:none`,
    ]);
  }
  return [[...hd, '-input_format', 'mjpeg'], hd].map((mode) => [...live, '-f', 'v4l2', ...mode, '-i', linuxDevice(id)]);
}

/** Without a camera, it stays lost: no other is ever opened in its place. */
export function cameraSource(camera: Camera | null): FrameSource {
  return {
    kind: 'camera',
    key: `camera:${camera?.id ?? ''}`,
    name: camera?.name ?? CONSOLE_TEXT.noCamera,
    run(size, sink, signal) {
      let attempts = 0;
      const open = (failures: number): Decoder => {
        if (!camera) throw new Error(CONSOLE_TEXT.outages.chooseCamera);
        // An absent camera says nothing about its modes: when it is back, the best is tried first.
        attempts = failures === 0 ? 0 : attempts + 1;
        if (process.platform === 'linux' && !existsSync(linuxDevice(camera.id))) {
          attempts = -1;
          throw new Error(CONSOLE_TEXT.outages.unplugged(camera.name));
        }
        const modes = cameraModes(camera.id, process.platform);
        return new Decoder({ args: modes[attempts % modes.length] }, { size, copy: 'jpeg' });
      };
      return keepOpen(open, sink, signal);
    },
  };
}
