// The one camera, or row mode's two, each with its loop. Of their results it makes the stream that is shown and logged.
import type { EventEmitter } from 'node:events';
import { DemoSource } from '../capture/demo-source.ts';
import type { FrameSource } from '../capture/frame-source.ts';
import type { BackendChoice } from '../contract/backends.ts';
import { targetOf } from '../contract/card.ts';
import { causeOf } from '../contract/errors.ts';
import { nowMs, type FrameMessage } from '../contract/messages.ts';
import type { Perception } from '../engine/perception.ts';
import { CameraChoice } from '../guidance/camera-choice.ts';
import type { Recorder } from '../runs/recorder.ts';
import { CONSOLE_TEXT } from '../text/console.ts';
import type { ActiveSettings } from './active-settings.ts';
import { withTrims } from './edits.ts';
import { LiveLoop, type LiveListener, type LiveResult } from './live-loop.ts';
import { LowCamera } from './low-camera.ts';

/** `frame` is from whichever camera sees better; `result` is always the first camera's. */
export interface LookoutEvents {
  frame: [FrameMessage];
  result: [LiveResult];
  status: [];
}

export class Lookout {
  /** The first camera's. */
  loop!: LiveLoop;
  readonly #active: ActiveSettings;
  readonly #recorder: Recorder;
  readonly #events: EventEmitter<LookoutEvents>;
  #latest: LiveResult | undefined;
  #low: LowCamera | undefined;
  #lowFault: string | undefined;
  #choice = new CameraChoice();
  /** Each loop's last frame: the gap to its next is what it dropped. */
  readonly #lastIds = new WeakMap<LiveLoop, number>();
  #shown = { id: -1, capturedAtMs: -Infinity };

  constructor(active: ActiveSettings, recorder: Recorder, events: EventEmitter<LookoutEvents>) {
    this.#active = active;
    this.#recorder = recorder;
    this.#events = events;
  }

  get shownLoop(): LiveLoop {
    return (this.#choice.chosen === 1 && this.#low?.loop) || this.loop;
  }

  /** With two cameras, guidance goes on when one fails, and so would not show it. */
  get warning(): string | undefined {
    const idle = this.shownLoop === this.loop ? this.#low?.loop : this.loop;
    return idle?.outage && idle.outage.kind !== 'starting'
      ? CONSOLE_TEXT.warnings.noPictureFrom(idle.source.name)
      : this.#lowFault;
  }

  get streams(): { key: string; jpeg?: Uint8Array }[] {
    const low = this.#low ? [{ key: this.#low.loop.source.key, jpeg: this.#low.latest?.jpeg }] : [];
    return [{ key: this.loop.source.key, jpeg: this.#latest?.jpeg }, ...low];
  }

  /** On the source in use. Any earlier loop must have stopped. */
  start(perception: Perception): void {
    this.#latest = this.#active.pictureSize = undefined;
    this.#active.target = targetOf(perception.model.card);
    const { source, guideSetup, target } = this.#active;
    if (source instanceof DemoSource) source.target = target;
    this.loop = new LiveLoop(source, perception, guideSetup, this.#listener(false));
  }

  /** Starts, changes or stops the second camera. Its failure to start is only a warning. */
  async useLow(source: FrameSource | undefined, backend: BackendChoice): Promise<void> {
    if (source && source.key === this.#low?.loop.source.key) return;
    await this.#low?.loop.close();
    this.#low = this.#lowFault = undefined;
    this.#choice = new CameraChoice();
    if (!source) return;
    this.#low = await LowCamera.start(source, backend, this.#active, this.#listener(true)).catch(
      (error: unknown) => void (this.#lowFault = CONSOLE_TEXT.warnings.lowCameraUnused(causeOf(error))),
    );
  }

  /** Of the camera that is being guided by. */
  zero(): Promise<void> {
    const { cropSide, trim } = this.shownLoop.guide.zero(nowMs());
    const active = this.#active;
    if (this.shownLoop === this.loop) return active.setTrims({ ...active.guideSetup.trims, [cropSide ?? 'row']: trim });
    if (!this.#low?.machine) throw new Error(CONSOLE_TEXT.refusals.lowCameraNotSetUp);
    return active.save(withTrims(active.current, this.#low.machine, { row: trim }));
  }

  async close(): Promise<void> {
    await Promise.all([this.loop.close(), this.#low?.loop.close()]);
  }

  #listener(isLow: boolean): LiveListener {
    return {
      result: (result) => {
        if (!isLow) this.#onFirstCamera(result);
        this.#show(result, isLow ? this.#low : undefined);
      },
      outageChanged: () => {
        const { outage } = this.shownLoop;
        if (outage && isLow === (this.shownLoop !== this.loop)) this.#recorder.outage(outage);
        this.#events.emit('status');
      },
    };
  }

  #onFirstCamera(result: LiveResult): void {
    const machineBefore = this.#active.machine;
    this.#latest = result;
    this.#active.pictureSize = result.frame.sourceSize;
    if (this.#active.machine !== machineBefore) {
      this.loop.guide.configure(this.#active.guideSetup);
      this.#events.emit('status');
    }
    if (!result.stale && !this.loop.outage) this.#events.emit('result', result);
  }

  #show(result: LiveResult, low: LowCamera | undefined): void {
    const { capturedAtMs, jpeg, sighting, advice, backend, framesPerS } = result;
    const [loop, shownBefore] = [low?.loop ?? this.loop, this.shownLoop];
    const id = this.#shown.id + result.id - (this.#lastIds.get(loop) ?? -1);
    this.#lastIds.set(loop, result.id);
    const isFresh = !result.stale && !loop.outage;
    if (isFresh) this.#choice.update(low ? 1 : 0, sighting, capturedAtMs);
    if (this.shownLoop !== shownBefore) this.#events.emit('status');
    if (loop !== this.shownLoop || capturedAtMs < this.#shown.capturedAtMs) return;
    this.#shown = { id, capturedAtMs };
    const setup = this.#active.logged((low ?? this.#active).guideSetup);
    this.#recorder.frame(this.#active.runFacts(this.loop.perception.model.id), setup, { ...result, id }, isFresh);
    if (!isFresh) return;
    const { mask, edge, confidence } = sighting;
    const isLow = low && true;
    this.#events.emit('frame', { id, capturedAtMs, jpeg, mask, edge, confidence, advice, backend, framesPerS, isLow });
  }
}
