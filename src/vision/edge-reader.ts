import { quantile } from '../contract/numbers.ts';
import type { Picture, Size } from '../contract/picture.ts';
import { scramble } from '../contract/random.ts';
import type { Sighting } from '../contract/sighting.ts';
import { readEdge, type NetworkOutput, type ReadingAids } from './read-edge.ts';
import { TEXTURE_PLANES, TextureReader } from './texture.ts';
import type { Session } from '../contract/session.ts';
import type { ModelCard } from './model-card.ts';

const KNOWN_ANSWER_STEP = 61;
const KNOWN_ANSWER_TOLERANCE = 0.02;
const TIMED_FRAMES = 12;
const MAX_TIMING_MS = 150;

/** Grain beside stripes. Stored known answers depend on every byte of it. */
function knownPicture({ width, height }: Size): Picture {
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

/** An edge network on one back end, in this process. */
export class EdgeNetworkRunner {
  /** The back end's share of the last run. */
  networkMs = 0;
  readonly #session: Session;
  readonly #size: Size;
  readonly #texture: TextureReader;
  readonly #planes: Float32Array<ArrayBuffer>;

  constructor(session: Session, size: Size) {
    this.#session = session;
    this.#size = size;
    this.#texture = new TextureReader(size.width, size.height);
    this.#planes = new Float32Array(TEXTURE_PLANES * this.#texture.rows * this.#texture.columns);
  }

  async run(picture: Picture): Promise<NetworkOutput> {
    const { rows, columns } = this.#texture;
    const texture = { data: this.#texture.read(picture, this.#planes), dims: [1, TEXTURE_PLANES, rows, columns] };
    const startMs = performance.now();
    const { scores } = await this.#session.run({ texture });
    this.networkMs = performance.now() - startMs;
    let total = 0;
    for (let at = 0; at < scores.data.length; at++) total += scores.data[at];
    if (!Number.isFinite(total)) throw new Error('it gave scores that are not numbers');
    return { picture, size: { width: columns, height: rows }, texture: texture.data, scores: scores.data };
  }

  async knownAnswer(): Promise<number[]> {
    const { scores } = await this.run(knownPicture(this.#size));
    return [...scores].filter((_, index) => index % KNOWN_ANSWER_STEP === 0);
  }

  release(): Promise<void> {
    return this.#session.release();
  }
}

/** A model, from picture to sighting. */
export class EdgeReader {
  readonly #card: ModelCard;
  readonly runner: EdgeNetworkRunner;

  private constructor(card: ModelCard, runner: EdgeNetworkRunner) {
    this.#card = card;
    this.runner = runner;
  }

  /** Fails unless the back end gives the model's known answer. */
  static async checked(session: Session, card: ModelCard): Promise<EdgeReader> {
    const runner = new EdgeNetworkRunner(session, card.input);
    const answer = await runner.knownAnswer();
    const right = card.knownAnswer.every((known, index) => Math.abs(answer[index] - known) <= KNOWN_ANSWER_TOLERANCE);
    if (!right) throw new Error("it did not give the model's known answer");
    return new EdgeReader(card, runner);
  }

  async see(picture: Picture, aids?: ReadingAids): Promise<Sighting> {
    return readEdge(await this.runner.run(picture), this.#card.caution, aids);
  }

  /** The back end's median time for a frame. It also warms the code up, so that the first real frame is as quick as the rest. */
  async msPerFrame(): Promise<number> {
    const picture = knownPicture(this.#card.input);
    const timesMs: number[] = [];
    const endMs = performance.now() + MAX_TIMING_MS;
    while (timesMs.length < TIMED_FRAMES && performance.now() < endMs) {
      await this.see(picture);
      timesMs.push(this.runner.networkMs);
    }
    return quantile(timesMs, 0.5);
  }

  release(): Promise<void> {
    return this.runner.release();
  }
}
