import type { Fix } from '../capture/nmea.ts';
import { listen, type Hearing } from '../capture/receiver.ts';
import { nowMs, type RecordingStatus } from '../contract/messages.ts';
import type { Receiver } from '../contract/settings.ts';

const SILENT_AFTER_MS = 3000;

/** Follows whichever receiver the settings name. */
export class PositionFeed {
  readonly #onFix: (fix: Fix) => void;
  #receiverJson: string | undefined;
  #stopper = new AbortController();
  #fault: string | undefined;
  #heardAtMs = -Infinity;
  #fixAtMs = -Infinity;

  constructor(onFix: (fix: Fix) => void) {
    this.#onFix = onFix;
  }

  get status(): RecordingStatus['receiver'] {
    if (!this.#receiverJson) return undefined;
    if (this.#fault) return { state: 'fault', fault: this.#fault };
    if (nowMs() - this.#fixAtMs < SILENT_AFTER_MS) return { state: 'fix' };
    return { state: nowMs() - this.#heardAtMs < SILENT_AFTER_MS ? 'no-fix' : 'silent' };
  }

  use(receiver: Receiver | undefined): void {
    if (JSON.stringify(receiver) === this.#receiverJson) return;
    this.#receiverJson = JSON.stringify(receiver);
    this.#stopper.abort();
    this.#stopper = new AbortController();
    this.#fault = undefined;
    this.#heardAtMs = this.#fixAtMs = -Infinity;
    if (receiver) void listen(receiver, (hearing, fix) => this.#hear(hearing, fix), this.#stopper.signal);
  }

  #hear({ sentences, fault }: Hearing, fix?: Fix): void {
    this.#fault = fault;
    if (sentences > 0) this.#heardAtMs = nowMs();
    if (!fix) return;
    this.#fixAtMs = nowMs();
    this.#onFix(fix);
  }
}
