// A short video with the mask, the line and the lightbar drawn in.
import { createReadStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Decoder } from '../capture/decoder.ts';
import { Encoder } from '../capture/encoder.ts';
import { fileInput } from '../capture/ffmpeg.ts';
import { decodeStill } from '../capture/media-files.ts';
import { inScratchDir } from '../capture/scratch.ts';
import { MAX_LIGHTS } from '../contract/advice.ts';
import { isLit, isReadable } from '../contract/display.ts';
import { STALE_AFTER_MS } from '../contract/messages.ts';
import type { Picture } from '../contract/picture.ts';
import { VIDEO_FRAMES_PER_S, type ShownFrame } from '../contract/review.ts';
import { CONSOLE_TEXT } from '../text/console.ts';
import { drawOverlay } from '../vision/overlay.ts';
import type { Archive } from './database.ts';
import { stretchAt } from './replay.ts';
import type { StoredRun } from './run-list.ts';

const CLIP_REACH_MS = 10_000;
const FRAME_MS = 1000 / VIDEO_FRAMES_PER_S;
const LIGHT_COLOURS = { unlit: [40, 40, 40], steer: [255, 196, 0], onLine: [20, 200, 90] };

function drawLights({ width, rgb }: Picture, lights: number | undefined): void {
  const cellPx = Math.floor(width / (2 * MAX_LIGHTS + 1));
  for (let position = -MAX_LIGHTS; position <= MAX_LIGHTS; position++) {
    const colour = Buffer.from(
      LIGHT_COLOURS[isLit(position, lights) ? (position === 0 ? 'onLine' : 'steer') : 'unlit'],
    );
    const row = Buffer.alloc(3 * Math.max(0, cellPx - 4), colour);
    const left = Math.floor((width - row.length / 3) / 2) + position * cellPx;
    for (let y = 4; y < 4 + cellPx / 2 && 3 * (y + 1) * width <= rgb.length; y++) rgb.set(row, 3 * (y * width + left));
  }
}

function drawn(picture: Picture, { mask, edge, confidence, advice }: ShownFrame): Picture {
  const seen = { mask, fieldMask: mask, confidence, cropShare: 0 };
  if (isReadable(advice.state)) drawOverlay(picture, edge ? { ...seen, edge } : { ...seen, reason: 'no-edge' });
  drawLights(picture, advice.hint?.lights);
  return picture;
}

async function* drawnFrames(
  archive: Archive,
  run: StoredRun,
  middleMs: number,
  folder: string,
): AsyncGenerator<{ timeMs: number; picture: Picture }> {
  const [fromMs, toMs] = [Math.max(0, middleMs - CLIP_REACH_MS), Math.min(run.durationMs, middleMs + CLIP_REACH_MS)];
  const path = join(folder, 'segment.h264');
  const input = { args: ['-f', 'h264', ...fileInput(path)] };
  let size;
  for (let atMs = fromMs; atMs <= toMs;) {
    const stretch = await stretchAt(archive, run, atMs);
    atMs = stretch.toMs;
    if (stretch.pictures.length === 0) continue;
    await writeFile(path, stretch.pictures);
    const firstOnly = { kind: 'still', input: { ...input, firstFrameOnly: true } } as const;
    size ??= (await decodeStill(firstOnly, { size: { width: 16, height: 16 } })).sourceSize;
    const frames = new Map(stretch.frames.map((frame) => [frame.picture, frame]));
    let index = 0;
    for await (const { picture } of new Decoder(input, { size })) {
      const frame = frames.get(index++);
      if (frame && frame.timeMs >= fromMs && frame.timeMs <= toMs)
        yield { timeMs: frame.timeMs, picture: drawn(picture, frame) };
    }
  }
}

/** It runs in real time, and is black where the operator had no picture. */
export function writeClip(archive: Archive, run: StoredRun, middleMs: number, output: Writable): Promise<void> {
  return inScratchDir(async (folder) => {
    const path = join(folder, 'clip.mp4');
    let encoder: Encoder | undefined;
    let shown: { timeMs: number; picture: Picture } | undefined;
    let clockMs = 0;
    for await (const next of drawnFrames(archive, run, middleMs, folder)) {
      encoder ??= await Encoder.open(path, next.picture, VIDEO_FRAMES_PER_S);
      if (!shown) clockMs = next.timeMs;
      for (; shown && clockMs < next.timeMs - FRAME_MS / 2; clockMs += FRAME_MS) {
        const { rgb } = shown.picture;
        await encoder.write(clockMs - shown.timeMs > STALE_AFTER_MS ? new Uint8Array(rgb.length) : rgb);
      }
      shown = next;
    }
    if (!encoder || !shown) throw new Error(CONSOLE_TEXT.runs.noVideo);
    await encoder.write(shown.picture.rgb);
    await encoder.close();
    await pipeline(createReadStream(path), output);
  });
}
