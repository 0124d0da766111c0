import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { encode } from 'fast-png';
import type { Picture, Plane, Size } from '../../src/contract/picture.ts';
import { renderCabView } from '../../src/sim/cab-view.ts';
import { DemoDrive } from '../../src/sim/demo.ts';

export const SMALL = { width: 640, height: 360 };

export const scratchDir = () => mkdtempSync(join(process.env.CUTLINE_TEST_DIR ?? tmpdir(), 'cutline-'));

export function ffmpeg(args: string[], input?: Uint8Array) {
  return execFileSync('ffmpeg', ['-v', 'error', '-y', ...args], { input, maxBuffer: 2 ** 30 });
}

export function writeFile(path: string, data: Uint8Array | string) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, data);
  return path;
}

export function writePng(path: string, image: Picture | Plane) {
  const [data, channels] = 'rgb' in image ? [image.rgb, 3] : [image.values, 1];
  return writeFile(path, encode({ width: image.width, height: image.height, data, channels }));
}

/** The demonstration field a moment after its start: crop on the right, header on line. */
export const demoView = (size: Size = SMALL) => renderCabView(new DemoDrive().advance(0.1), size);

/** The demonstration's drive as MJPEG, the way that a webcam gives it. */
export function writeDemoVideo(path: string, frames: number, framesPerS: number, size: Size = SMALL) {
  const drive = new DemoDrive();
  const raw = Buffer.concat(
    Array.from({ length: frames }, () => renderCabView(drive.advance(1 / framesPerS), size).rgb),
  );
  const input = [
    '-f',
    'rawvideo',
    '-pix_fmt',
    'rgb24',
    '-s',
    `${size.width}x${size.height}`,
    '-r',
    String(framesPerS),
    '-i',
    '-',
  ];
  ffmpeg([...input, '-c:v', 'mjpeg', '-pix_fmt', 'yuvj422p', '-q:v', '3', path], raw);
  return path;
}
