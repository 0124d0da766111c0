// With two cameras, which one to guide by.
import type { Sighting } from '../contract/sighting.ts';

/** A camera's merit is its confidence over about this long, counting frames without a line as nought. */
const MEMORY_MS = 600;
/** The other camera must be this much better, so that the picture does not flick between two equals. */
const MARGIN = 0.15;
/** A camera that has given no frame for this long sees nothing. */
const SILENT_MS = 300;

export class CameraChoice {
  /** The first camera is preferred until the other proves better. */
  chosen = 0;
  readonly #merits: { value: number; atMs: number }[] = [];

  update(camera: number, { edge, confidence }: Pick<Sighting, 'edge' | 'confidence'>, atMs: number): void {
    const seen = edge ? confidence : 0;
    const kept = camera in this.#merits ? Math.exp((this.#merits[camera].atMs - atMs) / MEMORY_MS) : 0;
    this.#merits[camera] = { value: seen + kept * ((this.#merits[camera]?.value ?? 0) - seen), atMs };
    const inUse = this.#merits.at(this.chosen);
    const isSilent = !inUse || atMs - inUse.atMs > SILENT_MS;
    if (isSilent || this.#merits[camera].value > inUse.value + MARGIN) this.chosen = camera;
  }
}
