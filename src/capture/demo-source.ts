import { fork, type ChildProcess } from 'node:child_process';
import type { Size } from '../contract/picture.ts';
import { builtPath } from '../engine/paths.ts';
import { DEMO_SIZE } from '../sim/demo.ts';
import { Decoder } from './decoder.ts';
import type { FrameSink, FrameSource } from './frame-source.ts';
import { keepOpen } from './reopening.ts';

const RAW_INPUT = [
  '-probesize',
  '32',
  '-f',
  'rawvideo',
  '-pixel_format',
  'rgb24',
  '-video_size',
  `${DEMO_SIZE.width}x${DEMO_SIZE.height}`,
];

/** The simulated field, through the same decoder as a camera. */
export class DemoSource implements FrameSource {
  readonly kind = 'demo';
  readonly key = 'demo';
  readonly name = 'Simulated field';
  #camera: ChildProcess | undefined;

  run(size: Size, sink: FrameSink, signal: AbortSignal): Promise<void> {
    return keepOpen(() => this.#open(size), sink, signal);
  }

  steer(direction: number): void {
    if (this.#camera?.connected) this.#camera.send(direction);
  }

  #open(size: Size): Decoder {
    const decoder = new Decoder({ args: [...RAW_INPUT, '-i', 'pipe:0'] }, { size, copy: 'jpeg' });
    if (decoder.ffmpeg.stdin.destroyed) return decoder;
    const camera = fork(builtPath('capture', 'demo-camera.js'), {
      execArgv: [],
      stdio: ['ignore', decoder.ffmpeg.stdin, 'ignore', 'ipc'],
    });
    camera.on('error', () => decoder.close());
    void decoder.ffmpeg.ended.then(() => camera.kill('SIGKILL'));
    this.#camera = camera;
    return decoder;
  }
}
