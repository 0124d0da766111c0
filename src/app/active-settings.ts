// The settings as they hold for the source in use, and what guidance and the log take from them.
import type { FrameSource } from '../capture/frame-source.ts';
import type { Target } from '../contract/card.ts';
import type { Size } from '../contract/picture.ts';
import type { Machine, Settings, Trims } from '../contract/settings.ts';
import type { GuideSetup } from '../guidance/guide.ts';
import type { RunFacts } from '../runs/run-log.ts';
import { DEMO_FIELD, DEMO_GEOMETRY } from '../sim/demo.ts';
import { machineFor, withTrims, type View } from './edits.ts';
import type { SettingsStore } from './settings-store.ts';

/** The demonstration's own machine and field. Changes to them are never stored. */
const DEMO_SETTINGS: Pick<Settings, 'machines' | 'fields'> = {
  machines: [{ name: 'Simulated combine', sourceKey: 'demo', geometry: DEMO_GEOMETRY, trims: {} }],
  fields: [{ name: 'Simulated field', crop: 'Wheat', cropHeightM: DEMO_FIELD.layout.cropHeightM }],
};

export class ActiveSettings {
  readonly store: SettingsStore;
  /** Of the source's pictures, once one has come. */
  pictureSize: Size | undefined;
  paused = false;
  /** Of the model in use. */
  target: Target = 'edge';
  #source: FrameSource;
  #demoSettings = DEMO_SETTINGS;
  /** "Zero here" before any set-up, which lasts until the source changes. */
  #looseTrims: Trims = {};

  constructor(store: SettingsStore, source: FrameSource) {
    this.store = store;
    this.#source = source;
  }

  get source(): FrameSource {
    return this.#source;
  }

  set source(source: FrameSource) {
    if (source.key !== this.#source.key) this.#looseTrims = {};
    this.#source = source;
  }

  get current(): Settings {
    return this.#source.kind === 'demo' ? this.forDemo : this.store.current;
  }

  get forDemo(): Settings {
    return { ...this.store.current, ...this.#demoSettings };
  }

  get view(): View {
    const size = this.pictureSize;
    return { sourceKey: this.#source.key, aspect: size && size.height / size.width };
  }

  get machine(): Machine | undefined {
    return machineFor(this.current, this.view);
  }

  get guideSetup(): GuideSetup {
    const { preferences, fields } = this.current;
    return {
      geometry: this.machine?.geometry,
      trims: this.machine?.trims ?? this.#looseTrims,
      cropHeightM: fields[0].cropHeightM,
      sideLock: preferences.sideLock,
      lightStepM: preferences.lightStepM,
      paused: this.paused,
      target: this.target,
    };
  }

  /** All that a replay needs to draw a frame as it was drawn. */
  get loggedSetup(): object {
    return { ...this.guideSetup, lightSense: this.current.preferences.lightSense };
  }

  runFacts(modelId: string): RunFacts {
    const { operators, fields } = this.current;
    return {
      source: this.#source.name,
      simulated: this.#source.kind === 'demo',
      modelId,
      target: this.target,
      machine: this.machine?.name,
      operator: operators.at(0),
      field: fields[0].name,
      crop: fields[0].crop,
    };
  }

  async save(settings: Settings): Promise<void> {
    if (this.#source.kind !== 'demo') return this.store.save(settings);
    const { machines, fields } = this.store.current;
    await this.store.save({ ...settings, machines, fields });
    this.#demoSettings = { machines: settings.machines, fields: settings.fields };
  }

  async setTrims(trims: Trims): Promise<void> {
    if (this.machine) await this.save(withTrims(this.current, this.machine, trims));
    else this.#looseTrims = trims;
  }
}
