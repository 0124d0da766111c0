import type { Picture, Size } from '../contract/picture.ts';
import { scramble } from '../contract/random.ts';
import type { Session, Tensors } from '../contract/session.ts';

/** A known answer holds every value of a short output, and a long one's at this step. */
const KNOWN_ANSWER_STEP = 61;

/** Grain beside stripes. Stored known answers depend on every byte of it. */
export function knownPicture({ width, height }: Size): Picture {
  const rgb = new Uint8Array(width * height * 3);
  for (let pixel = 0; pixel < width * height; pixel++) {
    const column = pixel % width;
    const level = scramble(column < width / 2 ? pixel : column) & 63;
    rgb[3 * pixel] = 160 + level;
    rgb[3 * pixel + 1] = 120 + level;
    rgb[3 * pixel + 2] = 60 + level;
  }
  return { width, height, rgb };
}

/** One picture's way through a network. The next pass may write over the inputs. */
export interface Pass {
  readonly picture: Picture;
  readonly inputs: Tensors;
  readonly outputs: Tensors;
}

export type InputMaker = (picture: Picture) => Tensors;

/** A network on one back end, in this process. */
export class Network {
  /** Of the pictures that it takes. */
  readonly size: Size;
  /** The back end's share of the last run. */
  networkMs = 0;
  readonly #session: Session;
  readonly #inputsFor: InputMaker;

  constructor(session: Session, size: Size, inputsFor: InputMaker) {
    this.#session = session;
    this.size = size;
    this.#inputsFor = inputsFor;
  }

  async run(picture: Picture): Promise<Pass> {
    const inputs = this.#inputsFor(picture);
    const startMs = performance.now();
    const outputs = await this.#session.run(inputs);
    this.networkMs = performance.now() - startMs;
    let total = 0;
    for (const { data } of Object.values(outputs)) for (let at = 0; at < data.length; at++) total += data[at];
    if (!Number.isFinite(total)) throw new Error('it gave scores that are not numbers');
    return { picture, inputs, outputs };
  }

  /** From each output, in the order of their names. */
  async knownAnswer(): Promise<number[]> {
    const { outputs } = await this.run(knownPicture(this.size));
    return Object.keys(outputs)
      .toSorted()
      .flatMap((name) =>
        [...outputs[name].data].filter((_, at, all) => all.length < KNOWN_ANSWER_STEP || at % KNOWN_ANSWER_STEP === 0),
      );
  }

  release(): Promise<void> {
    return this.#session.release();
  }
}
