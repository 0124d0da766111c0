// Row mode's second camera, in a lane under the canopy. It has a model, a set-up and guidance of its own.
import type { FrameSource } from '../capture/frame-source.ts';
import type { BackendChoice } from '../contract/backends.ts';
import type { Machine } from '../contract/settings.ts';
import { chosenModel } from '../engine/model-choice.ts';
import { Perception } from '../engine/perception.ts';
import type { GuideSetup } from '../guidance/guide.ts';
import type { ActiveSettings } from './active-settings.ts';
import { lowMachineFor } from './edits.ts';
import { LiveLoop, type LiveListener, type LiveResult } from './live-loop.ts';

export class LowCamera {
  readonly loop: LiveLoop;
  latest: LiveResult | undefined;
  readonly #active: ActiveSettings;

  private constructor(source: FrameSource, perception: Perception, active: ActiveSettings, listener: LiveListener) {
    this.#active = active;
    const result = (seen: LiveResult): void => {
      this.latest = seen;
      this.loop.guide.configure(this.guideSetup);
      listener.result(seen);
    };
    this.loop = new LiveLoop(source, perception, active.guideSetup, { ...listener, result });
  }

  static async start(
    source: FrameSource,
    backend: BackendChoice,
    active: ActiveSettings,
    listener: LiveListener,
  ): Promise<LowCamera> {
    const perception = await Perception.start(await chosenModel({ target: 'lane' }), backend);
    return new LowCamera(source, perception, active, listener);
  }

  get machine(): Machine | undefined {
    const size = this.latest?.frame.sourceSize;
    return lowMachineFor(this.#active.current, {
      sourceKey: this.loop.source.key,
      aspect: size && size.height / size.width,
    });
  }

  get guideSetup(): GuideSetup {
    const { machine } = this;
    return { ...this.#active.guideSetup, target: 'lane', geometry: machine?.geometry, trims: machine?.trims ?? {} };
  }
}
