// A console whose camera is a clip played round and round. It runs as a process of its own, so that its memory is its own.
import { join } from 'node:path';
import { startConsole } from '../../src/app/server.ts';
import { Decoder } from '../../src/capture/decoder.ts';
import { fileInput } from '../../src/capture/ffmpeg.ts';
import type { FrameSource } from '../../src/capture/frame-source.ts';
import { keepOpen } from '../../src/capture/reopening.ts';
import { DEMO_GEOMETRY } from '../../src/sim/demo.ts';
import { ffmpeg } from '../support/files.ts';

export interface Tally {
  frames: number;
  hints: number;
  /** From each frame's arrival to its result, since the last tally. */
  delaysMs: number[];
  warnings: string[];
}

const FRAME_MS = 1000 / 30;
const [pace, clip, dataDir] = process.argv.slice(2);
const steadyNow = performance.now.bind(performance);
let onResult = () => {};

const inRealTime: FrameSource['run'] = (size, sink, signal) => {
  const args = ['-re', '-stream_loop', '-1', '-threads', '1', ...fileInput(clip)];
  return keepOpen(() => new Decoder({ args }, { size, copy: 'jpeg' }), sink, signal);
};

/**
 * Each frame follows the last one's result at once, while both clocks leap to a thirtieth of a second on, so that
 * whatever is kept by time is kept as in a real shift. The clip is decoded once, and recorded at a thumbnail's size.
 */
const atFullSpeed: FrameSource['run'] = async (size, sink, signal) => {
  const small = join(dataDir, 'small.avi');
  ffmpeg(['-i', clip, '-s', '160x90', '-c:v', 'mjpeg', small]);
  const frames = await Array.fromAsync(new Decoder({ args: fileInput(clip) }, { size }));
  const thumbnails = await Array.fromAsync(new Decoder({ args: fileInput(small) }, { size, copy: 'jpeg' }));
  let leadMs = 0;
  const wallNow = Date.now;
  performance.now = () => steadyNow() + leadMs;
  Date.now = () => Math.round(wallNow() + leadMs);
  signal.addEventListener('abort', () => onResult());
  for (let count = 0; !signal.aborted; count++) {
    const startMs = steadyNow();
    const index = count % frames.length;
    // Copies, so that a frame that is wrongly kept costs what it would.
    sink.frame(structuredClone({ ...thumbnails[index], picture: frames[index].picture }));
    // A frame that came too late to show gives no result.
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((done) => (timer = setTimeout((onResult = done), 1000)));
    clearTimeout(timer);
    leadMs += Math.max(0, FRAME_MS - (steadyNow() - startMs));
  }
};

const run = pace === 'full-speed' ? atFullSpeed : inRealTime;
const running = await startConsole({ dataDir, source: { kind: 'camera', key: 'camera:loop', name: 'Loop', run } });
const tally: Tally = { frames: 0, hints: 0, delaysMs: [], warnings: [] };
running.cab.on('result', ({ advice, capturedAtMs }) => {
  tally.frames++;
  if (advice.hint) tally.hints++;
  tally.delaysMs.push(performance.timeOrigin + performance.now() - capturedAtMs);
  onResult();
});
await running.cab.obey({ name: 'saveMachine', machineName: 'Loop', geometry: DEMO_GEOMETRY });
await running.cab.obey({ name: 'setPreferences', preferences: { noticeRead: true } });
process.on('message', () =>
  process.send?.({ ...tally, delaysMs: tally.delaysMs.splice(0), warnings: running.cab.status.warnings }),
);
process.on('disconnect', () => void running.close().finally(() => process.exit()));
process.send?.(running.url);
