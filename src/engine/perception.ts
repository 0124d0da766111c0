import type { Backend, BackendChoice } from '../contract/backends.ts';
import { aboutFile, causeOf } from '../contract/errors.ts';
import type { Picture } from '../contract/picture.ts';
import type { Sighting } from '../contract/sighting.ts';
import type { ReadingAids } from '../vision/read-edge.ts';
import { rememberedTrials, runTrials } from './backend-trials.ts';
import { HelperProcess } from './helper-process.ts';
import type { Model } from './model-file.ts';

export interface Perceived {
  readonly sighting: Sighting;
  readonly backend: Backend;
  /** From decoded frame to line. */
  readonly ms: number;
}

/** A model running in a helper, which is restarted if it fails: on the next back end, unless one was named. */
export class Perception {
  readonly model: Model;
  /** The one in use comes first. */
  readonly #backends: Backend[];
  #helper: HelperProcess | undefined;
  #closed = false;

  private constructor(model: Model, backends: Backend[]) {
    this.model = model;
    this.#backends = backends;
  }

  static async start(model: Model, choice: BackendChoice): Promise<Perception> {
    let backends: Backend[];
    if (choice === 'auto') {
      const trials = (await rememberedTrials(model)) ?? (await runTrials(model));
      backends = trials.filter(({ fault }) => !fault).map(({ backend }) => backend);
      if (backends.length === 0) throw new Error(`${model.path}: no back end can run it: ${trials[0].fault}`);
    } else {
      backends = [choice];
    }
    const perception = new Perception(model, backends);
    // With `auto`, every back end has failed on it, which points at the model.
    await (choice === 'auto' ? aboutFile(model.path, () => perception.#openHelper()) : perception.#openHelper());
    return perception;
  }

  get backend(): Backend {
    return this.#backends[0];
  }

  get helperPid(): number | undefined {
    return this.#helper?.pid;
  }

  /** One frame at a time. A frame whose helper fails is tried once more on a new one. */
  async see(picture: Picture, aids: ReadingAids = {}): Promise<Perceived> {
    for (let attempt = 1; ; attempt++) {
      const helper = this.#helper ?? (await this.#openHelper());
      try {
        return { ...(await helper.see(picture, aids)), backend: helper.backend };
      } catch (error) {
        const fault = this.#giveUpOn(helper, error);
        if (attempt === 2) throw new Error(fault, { cause: error });
      }
    }
  }

  close(): void {
    this.#closed = true;
    this.#helper?.close();
  }

  #giveUpOn(helper: HelperProcess, error: unknown): string {
    this.#helper = undefined;
    this.#backends.push(...this.#backends.splice(0, 1));
    return `the ${helper.backend} back end cannot run: ${causeOf(error)}`;
  }

  async #openHelper(): Promise<HelperProcess> {
    const faults: string[] = [];
    while (faults.length < this.#backends.length && !this.#closed) {
      const helper = new HelperProcess(this.backend);
      this.#helper = helper;
      try {
        await helper.open(this.model);
        return helper;
      } catch (error) {
        faults.push(this.#giveUpOn(helper, error));
      }
    }
    throw new Error(faults.join('; ') || 'perception has stopped');
  }
}
