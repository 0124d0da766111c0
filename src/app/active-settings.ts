// The settings as they hold for the source in use, and what guidance and the log take from them.
import type { FrameSource } from '../capture/frame-source.ts';
import { rowTargetOf, type Target } from '../contract/card.ts';
import type { Size } from '../contract/picture.ts';
import type { Machine, Settings, Trims } from '../contract/settings.ts';
import type { GuideSetup } from '../guidance/guide.ts';
import type { RunFacts } from '../runs/run-log.ts';
import { demonstrationOf } from '../sim/demonstrations.ts';
import { machineFor, withTrims, type View } from './edits.ts';
import type { SettingsStore } from './settings-store.ts';

/** The demonstration's own machine and field. Changes to them are never stored. */
function demoSettingsFor(target: Target): Pick<Settings, 'machines' | 'fields'> {
  const { geometry, crop } = demonstrationOf(target);
  return {
    machines: [{ name: 'Simulated combine', sourceKey: 'demo', geometry, trims: {} }],
    fields: [{ name: 'Simulated field', ...crop, target: rowTargetOf(target) }],
  };
}

export class ActiveSettings {
  readonly store: SettingsStore;
  /** Of the source's pictures, once one has come. */
  pictureSize: Size | undefined;
  paused = false;
  #target: Target = 'edge';
  #source: FrameSource;
  #demoTarget: Target = 'edge';
  #demoSettings = demoSettingsFor('edge');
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

  /** Of the model in use. */
  get target(): Target {
    return this.#target;
  }

  set target(target: Target) {
    this.#target = target;
    if (this.#source.kind !== 'demo' || target === this.#demoTarget) return;
    const { machines, fields } = demoSettingsFor((this.#demoTarget = target));
    this.#demoSettings = { machines, fields: [{ ...this.#demoSettings.fields[0], ...fields[0] }] };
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
    return machineFor(this.current, this.view, this.#target);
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
  logged(setup: GuideSetup): object {
    return { ...setup, lightSense: this.current.preferences.lightSense };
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
