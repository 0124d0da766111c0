// With two cameras, which one to guide by.
import type { Sighting } from '../contract/sighting.ts';

/** A camera's merit is its confidence over about this long, counting frames without a line as nought. */
const MEMORY_MS = 600;
/** The second camera takes over once it leads by this much, and hands back once by less than that. */
const LEAD = { toTakeOver: 0.15, toKeep: 0.03 };
/** A camera that has given no frame for this long sees nothing. */
const SILENT_MS = 300;

export class CameraChoice {
  /** 0 for the first camera, and 1 for the second. */
  chosen = 0;
  readonly #merits: { value: number; atMs: number }[] = [];

  update(camera: number, { edge, confidence }: Pick<Sighting, 'edge' | 'confidence'>, atMs: number): void {
    const seen = edge ? confidence : 0;
    const kept = camera in this.#merits ? Math.exp((this.#merits[camera].atMs - atMs) / MEMORY_MS) : 0;
    this.#merits[camera] = { value: seen + kept * ((this.#merits[camera]?.value ?? 0) - seen), atMs };
    const [first, second] = [0, 1].map((index) =>
      index in this.#merits && atMs - this.#merits[index].atMs <= SILENT_MS ? this.#merits[index].value : -1,
    );
    this.chosen = Number(second - first > (this.chosen === 0 ? LEAD.toTakeOver : LEAD.toKeep));
  }
}
