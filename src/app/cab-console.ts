// The application: a source, a model, guidance and the log, and the commands that change them. It knows no host.
import { EventEmitter } from 'node:events';
import { cameraSource } from '../capture/cameras.ts';
import { DemoSource } from '../capture/demo-source.ts';
import type { FrameSource } from '../capture/frame-source.ts';
import type { Backend, BackendChoice, BackendTrial } from '../contract/backends.ts';
import { nowMs, type CabCommand, type FrameMessage, type Reply, type Status } from '../contract/messages.ts';
import type { Machine, Settings, Trims } from '../contract/settings.ts';
import { rememberedTrials, runTrials } from '../engine/backend-trials.ts';
import { Turns } from '../contract/turns.ts';
import { readModel, type Model } from '../engine/model-file.ts';
import { Perception } from '../engine/perception.ts';
import type { GuideSetup } from '../guidance/guide.ts';
import { RunLog } from '../runs/run-log.ts';
import { DEMO_FIELD, DEMO_GEOMETRY } from '../sim/demo.ts';
import { cameraPreviews } from './camera-previews.ts';
import {
  machineFor,
  withField,
  withMachine,
  withMachineInUse,
  withMachineOf,
  withOperator,
  withTrims,
  type View,
} from './edits.ts';
import { firstPerception } from './first-perception.ts';
import { LiveLoop, type LiveResult } from './live-loop.ts';
import { listModels, modelPathFor } from './model-library.ts';
import { SettingsStore } from './settings-store.ts';
import { openSource } from './sources.ts';

export interface ConsoleOptions {
  readonly dataDir: string;
  /** As `--source` gives it, or a source of the caller's own. */
  readonly source?: string | FrameSource;
  /** These two hold for this launch, in place of what the settings say. */
  readonly model?: string;
  readonly backend?: BackendChoice;
}

/** The demonstration's own machine and field. Changes to them are never stored. */
const DEMO_SETTINGS: Pick<Settings, 'machines' | 'fields'> = {
  machines: [{ name: 'Simulated combine', sourceKey: 'demo', geometry: DEMO_GEOMETRY, trims: {} }],
  fields: [{ name: 'Simulated field', crop: 'Wheat', cropHeightM: DEMO_FIELD.layout.cropHeightM }],
};

export class CabConsole extends EventEmitter<{ frame: [FrameMessage]; result: [LiveResult]; status: [] }> {
  readonly #options: ConsoleOptions;
  readonly #store: SettingsStore;
  readonly #log: RunLog;
  #source: FrameSource;
  #loop!: LiveLoop;
  #backendChoice: BackendChoice;
  #demoSettings = DEMO_SETTINGS;
  /** "Zero here" before any set-up, which lasts until the source changes. */
  #looseTrims: Trims = {};
  #paused = false;
  /** From `--model`, until the user chooses another. */
  #modelOverride: string | undefined;
  #models: string[] = [];
  #trials: BackendTrial[] = [];
  #modelWarning: string | undefined;
  #latest: LiveResult | undefined;
  #frameCount = 0;
  readonly #turns = new Turns();

  private constructor(options: ConsoleOptions, store: SettingsStore, source: FrameSource) {
    super();
    this.#options = options;
    this.#modelOverride = options.model;
    this.#store = store;
    this.#source = source;
    this.#backendChoice = options.backend ?? store.current.backend;
    this.#log = new RunLog(options.dataDir, () => this.emit('status'));
  }

  static async start(options: ConsoleOptions): Promise<CabConsole> {
    const store = await SettingsStore.open(options.dataDir);
    const source =
      typeof options.source === 'object' ? options.source : await openSource(options.source, store.current);
    store.current = withMachineOf(store.current, source.key);
    const cab = new CabConsole(options, store, source);
    try {
      const { perception, backendChoice, warning } = await firstPerception(
        cab.#modelPath(cab.#settings),
        cab.#backendChoice,
        options,
      );
      cab.#backendChoice = backendChoice;
      cab.#modelWarning = warning;
      cab.#startLoop(perception);
    } catch (error) {
      cab.#log.close();
      throw error;
    }
    await cab.refreshLists();
    return cab;
  }

  get status(): Status {
    const { kind, key, name } = this.#source;
    const logWarning = this.#log.fault && `Not recording: ${this.#log.fault}`;
    return {
      settings: this.#settings,
      source: { kind, key, name },
      machineIsSetUp: this.#machine !== undefined,
      outage: this.#loop.outage,
      paused: this.#paused,
      warnings: [logWarning, this.#modelWarning, this.#store.warning].filter((warning) => warning !== undefined),
      models: this.#models,
      modelId: this.model.id,
      backendChoice: this.#backendChoice,
      backendTrials: this.#trials,
    };
  }

  get model(): Model {
    return this.#loop.perception.model;
  }

  get backend(): Backend {
    return this.#loop.perception.backend;
  }

  /** Changes are made one at a time. One that fails throws its reason and leaves everything as it was. */
  async obey(command: CabCommand): Promise<Reply> {
    if (command.name === 'previewCameras')
      return { cameras: await cameraPreviews({ key: this.#source.key, jpeg: this.#latest?.jpeg }) };
    await this.#inTurn(() => this.#change(command));
    return {};
  }

  /** A camera serves one program at a time, so guidance waits while another has it. */
  withSourceStopped<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#inTurn(async () => {
      await this.#loop.stop();
      return work().finally(() => this.#startLoop(this.#loop.perception));
    });
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#turns.take(async () => {
      const result = await work();
      this.#loop.guide.configure(this.#guideSetup);
      await this.refreshLists();
      return result;
    });
  }

  async close(): Promise<void> {
    await this.#turns.finished();
    const stopped = this.#loop.stop();
    this.#loop.perception.close();
    await stopped;
    this.#log.close();
  }

  get #settings(): Settings {
    return this.#source.kind === 'demo' ? { ...this.#store.current, ...this.#demoSettings } : this.#store.current;
  }

  get #view(): View {
    const size = this.#latest?.frame.sourceSize;
    return { sourceKey: this.#source.key, aspect: size && size.height / size.width };
  }

  get #machine(): Machine | undefined {
    return machineFor(this.#settings, this.#view);
  }

  get #guideSetup(): GuideSetup {
    const { preferences, fields } = this.#settings;
    return {
      geometry: this.#machine?.geometry,
      trims: this.#machine?.trims ?? this.#looseTrims,
      cropHeightM: fields[0].cropHeightM,
      sideLock: preferences.sideLock,
      lightStepM: preferences.lightStepM,
      paused: this.#paused,
    };
  }

  async #change(command: Exclude<CabCommand, { name: 'previewCameras' }>): Promise<void> {
    const settings = this.#settings;
    switch (command.name) {
      case 'useCamera': {
        const source = cameraSource(command.camera);
        const stored = withMachineOf({ ...this.#store.current, camera: command.camera }, source.key);
        return this.#switchTo(source, stored, this.#backendChoice, () => this.#store.save(stored));
      }
      case 'useDemo':
        return this.#switchTo(new DemoSource(), { ...settings, ...this.#demoSettings }, this.#backendChoice);
      case 'useBackend':
        return this.#switchTo(this.#source, settings, command.backend, () =>
          this.#save({ ...settings, backend: command.backend }),
        );
      case 'useField': {
        const changed = withField(settings, command.field);
        return this.#switchTo(this.#source, changed, this.#backendChoice, () => this.#save(changed));
      }
      case 'timeBackends':
        this.#trials = await runTrials(this.#loop.perception.model);
        return undefined;
      case 'setPreferences':
        return this.#save({ ...settings, preferences: { ...settings.preferences, ...command.preferences } });
      case 'saveMachine':
        return this.#save(withMachine(settings, command.machineName, this.#view, command.geometry));
      case 'useMachine':
        return this.#save(withMachineInUse(settings, command.machineName));
      case 'useOperator':
        return this.#save(withOperator(settings, command.operator));
      case 'zeroHere': {
        const { cropSide, trim } = this.#loop.guide.zero(nowMs());
        return this.#setTrims({ ...this.#guideSetup.trims, [cropSide ?? 'row']: trim });
      }
      case 'clearZero':
        return this.#setTrims({});
      case 'pause':
        this.#paused = command.paused;
        return undefined;
      case 'flag':
        if (this.#log.fault || !this.#log.event('flag', nowMs())) throw new Error('Nothing is being recorded.');
        return undefined;
      case 'steerDemo':
        if (this.#source instanceof DemoSource) this.#source.steer(command.direction);
        return undefined;
    }
  }

  async #save(settings: Settings): Promise<void> {
    if (this.#source.kind !== 'demo') return this.#store.save(settings);
    const { machines, fields } = this.#store.current;
    await this.#store.save({ ...settings, machines, fields });
    this.#demoSettings = { machines: settings.machines, fields: settings.fields };
  }

  async #setTrims(trims: Trims): Promise<void> {
    if (this.#machine) await this.#save(withTrims(this.#settings, this.#machine, trims));
    else this.#looseTrims = trims;
  }

  #modelPath({ fields }: Settings): string {
    const overridden = fields[0].model === this.#settings.fields[0].model ? this.#modelOverride : undefined;
    return overridden ?? modelPathFor(fields[0].model, this.#options.dataDir);
  }

  /** Starts whatever is new before it stops what is old, so that a failure changes nothing. */
  async #switchTo(
    source: FrameSource,
    settings: Settings,
    backend: BackendChoice,
    save?: () => Promise<void>,
  ): Promise<void> {
    const old = this.#loop;
    const modelPath = this.#modelPath(settings);
    const kept = modelPath === this.#modelPath(this.#settings) && backend === this.#backendChoice;
    const perception = kept ? old.perception : await Perception.start(await readModel(modelPath), backend);
    await save?.().catch((error: unknown) => {
      if (!kept) perception.close();
      throw error;
    });
    if (kept && source === old.source) return;
    await old.stop();
    if (!kept) {
      old.perception.close();
      this.#modelWarning = undefined;
      if (modelPath !== this.#modelOverride) this.#modelOverride = undefined;
    }
    if (source.key !== old.source.key) this.#looseTrims = {};
    this.#source = source;
    this.#backendChoice = backend;
    this.#startLoop(perception);
  }

  #startLoop(perception: Perception): void {
    this.#latest = undefined;
    const listener = {
      result: (result: LiveResult) => this.#onResult(result),
      outageChanged: () => {
        if (this.#loop?.outage) this.#log.event('outage', nowMs(), this.#loop.outage);
        this.emit('status');
      },
    };
    this.#loop = new LiveLoop(this.#source, perception, this.#guideSetup, listener, () => this.#frameCount++);
  }

  #onResult(result: LiveResult): void {
    const { id, capturedAtMs, jpeg, sighting, advice, backend, framesPerS } = result;
    const machineBefore = this.#machine;
    this.#latest = result;
    if (this.#machine !== machineBefore) {
      this.#loop.guide.configure(this.#guideSetup);
      this.emit('status');
    }
    const { source, perception, outage } = this.#loop;
    const { operators, fields } = this.#settings;
    const facts = {
      source: source.name,
      simulated: source.kind === 'demo',
      modelId: perception.model.id,
      machine: this.#machine?.name,
      operator: operators.at(0),
      field: fields[0].name,
      crop: fields[0].crop,
    };
    this.#log.frame(facts, this.#guideSetup, result);
    if (result.stale || outage) return;
    this.emit('result', result);
    const { mask, edge, confidence } = sighting;
    this.emit('frame', { id, capturedAtMs, jpeg, mask, edge, confidence, advice, backend, framesPerS });
  }

  async refreshLists(): Promise<void> {
    this.#models = await listModels(this.#options.dataDir);
    this.#trials = (await rememberedTrials(this.#loop.perception.model)) ?? this.#trials;
    this.emit('status');
  }
}
