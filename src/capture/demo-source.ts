import { fork, type ChildProcess } from 'node:child_process';
import type { Target } from '../contract/card.ts';
import type { Size } from '../contract/picture.ts';
import { builtPath } from '../engine/paths.ts';
import { demonstrationOf } from '../sim/demonstrations.ts';
import { Decoder } from './decoder.ts';
import type { FrameSink, FrameSource } from './frame-source.ts';
import { keepOpen } from './reopening.ts';

/** The simulated field, through the same decoder as a camera. */
export class DemoSource implements FrameSource {
  readonly kind = 'demo';
  readonly key = 'demo';
  readonly name = 'Simulated field';
  /** Set before it is run. */
  target: Target = 'edge';
  #camera: ChildProcess | undefined;

  run(size: Size, sink: FrameSink, signal: AbortSignal): Promise<void> {
    return keepOpen(() => this.#open(size), sink, signal);
  }

  steer(direction: number): void {
    if (this.#camera?.connected) this.#camera.send(direction);
  }

  #open(size: Size): Decoder {
    const { width, height } = demonstrationOf(this.target).size;
    const raw = ['-probesize', '32', '-f', 'rawvideo', '-pixel_format', 'rgb24', '-video_size', `${width}x${height}`];
    const decoder = new Decoder({ args: [...raw, '-i', 'pipe:0'] }, { size, copy: 'jpeg' });
    if (decoder.ffmpeg.stdin.destroyed) return decoder;
    const camera = fork(builtPath('capture', 'demo-camera.js'), [this.target], {
      execArgv: [],
      stdio: ['ignore', decoder.ffmpeg.stdin, 'ignore', 'ipc'],
    });
    camera.on('error', () => decoder.close());
    void decoder.ffmpeg.ended.then(() => camera.kill('SIGKILL'));
    this.#camera = camera;
    return decoder;
  }
}
