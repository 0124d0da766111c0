// Takes the newest frame, and only that, through perception, and notices when frames stop.
import type { DecodedFrame } from '../capture/decoder.ts';
import type { FrameSink, FrameSource } from '../capture/frame-source.ts';
import type { Advice } from '../contract/advice.ts';
import { causeOf } from '../contract/errors.ts';
import { STALE_AFTER_MS, nowMs, type Outage } from '../contract/messages.ts';
import type { Perception } from '../engine/perception.ts';
import { Guide, type GuideSetup } from '../guidance/guide.ts';
import type { FrameResult } from '../runs/run-log.ts';
import { CONSOLE_TEXT } from '../text/console.ts';
import { EdgeTracker } from '../vision/edge-tracker.ts';

const RATE_WINDOW_MS = 2000;

export interface LiveResult extends FrameResult {
  readonly frame: DecodedFrame;
  readonly framesPerS: number;
  /** Too old to show by the time it was ready. */
  readonly stale: boolean;
}

export interface LiveListener {
  result(result: LiveResult): void;
  outageChanged(): void;
}

interface Captured {
  readonly id: number;
  readonly capturedAtMs: number;
  readonly frame: DecodedFrame;
}

export class LiveLoop {
  readonly source: FrameSource;
  readonly perception: Perception;
  readonly guide: Guide;
  outage: Outage | undefined = { kind: 'starting', detail: '' };
  readonly #listener: LiveListener;
  readonly #tracker = new EdgeTracker();
  readonly #stopper = new AbortController();
  readonly #sourceDone: Promise<void>;
  #draining: Promise<void> | undefined;
  #newest: Captured | undefined;
  #frames = 0;
  #lastCapturedMs = 0;
  /** Why the source has stopped, until it gives another frame. */
  #sourceOutage: Outage | undefined;
  #watchdog: NodeJS.Timeout | undefined;
  #finishedAtMs: number[] = [];
  #aspect: number | undefined;
  #wallLeadMs = Date.now() - nowMs();
  #wokeAtMs = -Infinity;

  constructor(source: FrameSource, perception: Perception, setup: GuideSetup, listener: LiveListener) {
    this.source = source;
    this.perception = perception;
    this.guide = new Guide(setup);
    this.#listener = listener;
    const stopped = (outage: Outage): void => this.#setOutage((this.#sourceOutage = outage));
    const sink: FrameSink = {
      frame: (frame) => {
        this.#sourceOutage = undefined;
        const captured = { id: this.#frames++, capturedAtMs: (this.#lastCapturedMs = nowMs()), frame };
        if (this.#mayPredateSleep(captured.capturedAtMs)) return;
        this.#newest = captured;
        this.#draining ??= this.#drain();
      },
      lost: (detail) => stopped({ kind: 'camera-lost', detail }),
      ended: () => stopped({ kind: 'video-ended', detail: source.name }),
    };
    // A source may fail at once, and its listener must not hear of that before it holds this loop.
    this.#sourceDone = Promise.resolve().then(() =>
      source.run(perception.model.card.input, sink, this.#stopper.signal),
    );
  }

  /** Resolves once the source and perception are free for another loop. */
  async stop(): Promise<void> {
    this.#stopper.abort();
    this.#newest = undefined;
    await Promise.all([this.#sourceDone, this.#draining]);
    clearTimeout(this.#watchdog);
  }

  /** Ends its perception too, so that a frame in hand is not waited for. */
  async close(): Promise<void> {
    const stopped = this.stop();
    this.perception.close();
    await stopped;
  }

  async #drain(): Promise<void> {
    while (this.#newest) {
      const captured = this.#newest;
      this.#newest = undefined;
      await this.#process(captured).catch((error: unknown) =>
        this.#setOutage({ kind: 'cannot-see', detail: causeOf(error) }),
      );
    }
    this.#draining = undefined;
  }

  async #process({ id, capturedAtMs, frame }: Captured): Promise<void> {
    const { picture, sourceSize, copy = new Uint8Array() } = frame;
    const { sighting: seen, backend, ms } = await this.perception.see(picture, this.guide.aids(capturedAtMs));
    if (this.#mayPredateSleep(capturedAtMs)) return;
    const sighting = this.#tracker.update(seen, capturedAtMs);
    const aspect = sourceSize.height / sourceSize.width;
    const stepped = this.guide.step({ sighting, picture, aspect, atMs: capturedAtMs });
    // The guide hears only after this frame that its set-up was for pictures of another shape.
    const advice: Advice = stepped.hint && aspect !== this.#aspect ? { state: 'searching' } : stepped;
    this.#aspect = aspect;

    const finishedMs = nowMs();
    this.#finishedAtMs = [...this.#finishedAtMs.filter((atMs) => finishedMs - atMs < RATE_WINDOW_MS), finishedMs];
    const framesPerS = (1000 * (this.#finishedAtMs.length - 1)) / Math.max(1, finishedMs - this.#finishedAtMs[0]);
    const freshForMs = capturedAtMs + STALE_AFTER_MS - finishedMs;
    if (freshForMs > 0 && !this.#sourceOutage) this.#setOutage(undefined);
    clearTimeout(this.#watchdog);
    this.#watchdog = setTimeout(() => this.#onSilence(), Math.max(0, freshForMs));
    this.#listener.result({
      id,
      capturedAtMs,
      sighting,
      advice,
      backend,
      ms,
      jpeg: copy,
      frame,
      framesPerS,
      stale: freshForMs <= 0,
    });
  }

  /**
   * The steady clock may stand still through a sleep, which then shows only as a leap of the wall clock. Frames are
   * left out for a moment after one: the pipes still hold old pictures, and the gap makes the filters start afresh.
   */
  #mayPredateSleep(capturedAtMs: number): boolean {
    const leadMs = Date.now() - nowMs();
    if (leadMs - this.#wallLeadMs > STALE_AFTER_MS) {
      this.#wokeAtMs = nowMs();
      clearTimeout(this.#watchdog);
      this.#watchdog = setTimeout(() => this.#onSilence(), 2 * STALE_AFTER_MS);
      this.#setOutage(this.#sourceOutage ?? { kind: 'starting', detail: CONSOLE_TEXT.outages.slept });
    }
    this.#wallLeadMs = leadMs;
    return capturedAtMs - this.#wokeAtMs < STALE_AFTER_MS;
  }

  #onSilence(): void {
    const framesAreComing = nowMs() - this.#lastCapturedMs < STALE_AFTER_MS / 2;
    this.#setOutage(
      this.#sourceOutage ??
        (framesAreComing
          ? { kind: 'cannot-see', detail: CONSOLE_TEXT.outages.tooSlow(this.perception.backend) }
          : { kind: 'camera-lost', detail: CONSOLE_TEXT.outages.silent }),
    );
  }

  #setOutage(outage: Outage | undefined): void {
    if (this.#stopper.signal.aborted || (outage?.kind === this.outage?.kind && outage?.detail === this.outage?.detail))
      return;
    this.outage = outage;
    this.#listener.outageChanged();
  }
}
