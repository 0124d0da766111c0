import { fork, type ChildProcess } from 'node:child_process';
import type { Backend } from '../contract/backends.ts';
import type { Picture } from '../contract/picture.ts';
import type { ReadingAids } from '../vision/read-edge.ts';
import type { HelperCalls, HelperRequest } from './helper.ts';
import type { Model } from './model-file.ts';
import { builtPath } from './paths.ts';

/** Long enough for a software WebGPU adapter to compile its shaders. */
const OPEN_TIMEOUT_MS = 120_000;
/** A frame that takes this long, and twenty times its usual time, has hung. */
const MIN_FRAME_TIMEOUT_MS = 3000;

type Reply<Answer> = { answer: Answer; fault?: undefined } | { fault: string };

/** The parent's end of a perception helper. It takes one call at a time. */
export class HelperProcess {
  readonly backend: Backend;
  msPerFrame = 0;
  readonly #child: ChildProcess;
  #fault: string | undefined;
  #reject: (error: Error) => void = () => undefined;

  constructor(backend: Backend) {
    this.backend = backend;
    this.#child = fork(builtPath('engine', 'helper.js'), {
      serialization: 'advanced',
      // Left alone, V8 keeps enlarging its room for young objects through the first minutes of a shift.
      execArgv: ['--max-semi-space-size=4'],
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    this.#child.on('exit', (code, signal) => this.close(`its helper ended with ${signal ?? `code ${code}`}`));
    this.#child.on('error', (error) => this.close(`its helper failed: ${error.message}`));
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  async open(model: Model, timeoutMs = OPEN_TIMEOUT_MS): Promise<void> {
    const opened: ReturnType<HelperCalls['open']> = this.#call(
      { call: 'open', model, backend: this.backend },
      timeoutMs,
    );
    this.msPerFrame = (await opened).msPerFrame;
  }

  see(picture: Picture, aids: ReadingAids): ReturnType<HelperCalls['see']> {
    return this.#call({ call: 'see', picture, aids }, Math.max(MIN_FRAME_TIMEOUT_MS, 20 * this.msPerFrame));
  }

  close(fault = 'it was closed'): void {
    this.#fault ??= fault;
    this.#child.kill('SIGKILL');
    this.#reject(new Error(this.#fault));
  }

  async #call<Answer>(request: HelperRequest, timeoutMs: number): Promise<Answer> {
    if (this.#fault) throw new Error(this.#fault);
    const timer = setTimeout(() => this.close(`it gave no answer in ${timeoutMs / 1000} s`), timeoutMs);
    try {
      return await new Promise((resolve, reject) => {
        this.#reject = reject;
        this.#child.once('message', (reply: Reply<Answer>) => {
          if (reply.fault === undefined) resolve(reply.answer);
          else this.close(reply.fault);
        });
        this.#child.send(request);
      });
    } finally {
      clearTimeout(timer);
    }
  }
}
