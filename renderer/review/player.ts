// Replays a run. A picture is only ever shown with the overlay that was recorded for that very frame.
import { STALE_AFTER_MS } from '../../src/contract/messages.ts';
import { clamp } from '../../src/contract/numbers.ts';
import { VIDEO_FRAMES_PER_S, type RunSummary, type ShownFrame, type Stretch } from '../../src/contract/review.ts';
import { REVIEW_TEXT } from '../../src/text/review.ts';
import type { LiveFrame } from '../shared/connection.ts';
import { Observable } from '../shared/observable.ts';
import { askReview, toastFault } from './api.ts';

const KEPT_STRETCHES = 3;
/** After a wait for the disk, playing goes on from where it was. */
const MAX_STEP_MS = 250;
/** H.264's High profile. */
const CODEC = 'avc1.64001f';
const BLANK = { width: 640, height: 360 };

export interface ReplayFrame extends LiveFrame {
  readonly hasPicture: boolean;
}

/** One key frame and the pictures that follow from it, by their place in the segment. */
async function decodeGroup(pictures: readonly Uint8Array[], first: number): Promise<Map<number, VideoFrame>> {
  if (!(await globalThis.VideoDecoder?.isConfigSupported({ codec: CODEC }))?.supported)
    throw new Error(REVIEW_TEXT.run.cannotDecode);
  const decoded = new Map<number, VideoFrame>();
  const decoder = new VideoDecoder({ output: (frame) => decoded.set(frame.timestamp, frame), error: () => undefined });
  try {
    // A hardware decoder stalls while its few frames are held.
    decoder.configure({ codec: CODEC, hardwareAcceleration: 'prefer-software', optimizeForLatency: true });
    for (const [index, data] of pictures.slice(first, first + VIDEO_FRAMES_PER_S).entries())
      decoder.decode(new EncodedVideoChunk({ type: index === 0 ? 'key' : 'delta', timestamp: first + index, data }));
    await decoder.flush();
    decoder.close();
  } catch {
    // Damaged video: those pictures are missing, and their overlays are shown without them.
  }
  return decoded;
}

export class Player {
  readonly timeMs = new Observable(0);
  /** 0 while paused. */
  readonly speed = new Observable(0);
  /** No `frame` where the operator had no picture. */
  readonly shown = new Observable<{ timeMs: number; frame?: ReplayFrame } | undefined>(undefined);
  /** As it was when opened: a live run goes on growing. */
  readonly run: RunSummary;
  #stretches: Stretch[] = [];
  #fetching: Promise<unknown> | undefined;
  #group: { stretch: Stretch; first: number; decoded: Map<number, VideoFrame> } | undefined;
  #isBusy = false;
  #isOpen = false;

  constructor(run: RunSummary) {
    this.run = run;
  }

  /** Gives the function that ends it. */
  open(): () => void {
    this.#isOpen = true;
    void this.#follow();
    return () => {
      this.#isOpen = false;
      this.#dropGroup();
    };
  }

  readonly seek = (timeMs: number): void => {
    this.timeMs.set(clamp(timeMs, 0, this.run.durationMs));
    void this.#follow();
  };

  play(speed: number): void {
    this.speed.set(speed);
    this.seek(speed > 0 && this.timeMs.get() >= this.run.durationMs ? 0 : this.timeMs.get());
  }

  /** One moment at a time, and always the latest wanted, so that scrubbing never queues. */
  async #follow(): Promise<void> {
    if (this.#isBusy) return;
    this.#isBusy = true;
    try {
      while (this.#isOpen && (this.speed.get() > 0 || this.shown.get()?.timeMs !== this.timeMs.get())) {
        const [startMs, timeMs] = [performance.now(), this.timeMs.get()];
        await this.#show(timeMs);
        if (this.speed.get() === 0) continue;
        await new Promise(requestAnimationFrame);
        const stepMs = this.speed.get() * Math.min(MAX_STEP_MS, performance.now() - startMs);
        if (this.timeMs.get() === timeMs) this.timeMs.set(Math.min(this.run.durationMs, timeMs + stepMs));
        if (this.timeMs.get() === this.run.durationMs) this.speed.set(0);
      }
    } catch (error) {
      this.speed.set(0);
      toastFault(error);
    }
    this.#isBusy = false;
    if (!this.#isOpen) this.#dropGroup();
  }

  async #show(timeMs: number): Promise<void> {
    if (!this.#held(timeMs)) await this.#fetching;
    const stretch = this.#held(timeMs) ?? (await this.#fetch(timeMs));
    if (this.speed.get() > 0 && stretch.toMs <= this.run.durationMs && !this.#held(stretch.toMs))
      this.#fetching ??= this.#fetch(stretch.toMs)
        .catch(() => undefined)
        .finally(() => (this.#fetching = undefined));
    const latest = stretch.frames.findLast((frame) => frame.timeMs <= timeMs);
    const recorded =
      latest && timeMs - latest.timeMs <= STALE_AFTER_MS + 1000 / VIDEO_FRAMES_PER_S ? latest : undefined;
    const old = this.shown.get()?.frame;
    const frame = recorded && (recorded.id === old?.id ? old : await this.#withPicture(recorded, stretch));
    this.shown.set({ timeMs, frame });
    if (frame !== old) setTimeout(() => old?.picture.close(), MAX_STEP_MS);
  }

  #held(timeMs: number): Stretch | undefined {
    return this.#stretches.find(({ fromMs, toMs }) => timeMs >= fromMs && timeMs < toMs);
  }

  async #fetch(timeMs: number): Promise<Stretch> {
    const stretch = await askReview({ name: 'stretch', runId: this.run.id, timeMs });
    this.#stretches = [stretch, ...this.#stretches].slice(0, KEPT_STRETCHES);
    return stretch;
  }

  async #withPicture(frame: ShownFrame, stretch: Stretch): Promise<ReplayFrame> {
    const source = frame.jpeg ? new Blob([frame.jpeg.slice()]) : await this.#decoded(frame, stretch);
    const real = source && (await createImageBitmap(source).catch(() => undefined));
    const picture = real ?? (await createImageBitmap(new ImageData(BLANK.width, BLANK.height)));
    const unshown = { jpeg: new Uint8Array(), backend: 'wasm', framesPerS: 0 } as const;
    return { ...frame, ...unshown, capturedAtMs: frame.timeMs, picture, hasPicture: real !== undefined };
  }

  async #decoded({ picture }: ShownFrame, stretch: Stretch): Promise<VideoFrame | undefined> {
    if (picture === undefined) return undefined;
    const first = picture - (picture % VIDEO_FRAMES_PER_S);
    if (this.#group?.stretch !== stretch || this.#group.first !== first) {
      this.#dropGroup();
      this.#group = { stretch, first, decoded: await decodeGroup(stretch.pictures, first) };
    }
    return this.#group.decoded.get(picture);
  }

  #dropGroup(): void {
    for (const frame of this.#group?.decoded.values() ?? []) frame.close();
    this.#group = undefined;
  }
}
