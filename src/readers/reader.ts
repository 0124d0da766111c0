import { quantile } from '../contract/numbers.ts';
import type { Picture } from '../contract/picture.ts';
import type { Session } from '../contract/session.ts';
import type { Sighting } from '../contract/sighting.ts';
import type { Interpreter } from '../vision/interpreter.ts';
import { Network, knownPicture } from '../vision/network.ts';
import type { ReadingAids } from '../vision/read-edge.ts';
import { interpreterFor, type ModelCard } from './model-card.ts';

const KNOWN_ANSWER_TOLERANCE = 0.02;
const TIMED_FRAMES = 12;
const MAX_TIMING_MS = 150;

/** A model of any kind, from picture to sighting. */
export class Reader {
  readonly network: Network;
  readonly interpreter: Interpreter;
  readonly #knownAnswer: readonly number[];

  private constructor(session: Session, card: ModelCard) {
    this.#knownAnswer = card.knownAnswer;
    this.interpreter = interpreterFor(card);
    this.network = new Network(session, card.input, this.interpreter.inputsFor);
  }

  /** Fails unless the back end gives the model's known answer. */
  static async checked(session: Session, card: ModelCard): Promise<Reader> {
    const reader = new Reader(session, card);
    await reader.verify();
    return reader;
  }

  async verify(): Promise<void> {
    const answer = await this.network.knownAnswer();
    const right = this.#knownAnswer.every((known, index) => Math.abs(answer[index] - known) <= KNOWN_ANSWER_TOLERANCE);
    if (!right) throw new Error("it did not give the model's known answer");
  }

  async see(picture: Picture, aids: ReadingAids = {}): Promise<Sighting> {
    return this.interpreter.sightingFrom(await this.network.run(picture), aids);
  }

  /** The back end's median time for a frame. It also warms the code up, so that the first real frame is as quick as the rest. */
  async msPerFrame(): Promise<number> {
    const picture = knownPicture(this.network.size);
    const timesMs: number[] = [];
    const endMs = performance.now() + MAX_TIMING_MS;
    while (timesMs.length < TIMED_FRAMES && performance.now() < endMs) {
      await this.see(picture);
      timesMs.push(this.network.networkMs);
    }
    return quantile(timesMs, 0.5);
  }

  release(): Promise<void> {
    return this.network.release();
  }
}
