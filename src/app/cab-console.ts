// The application: a source, a model, guidance and the log, and the commands that change them. It knows no host.
import { EventEmitter } from 'node:events';
import { cameraSource } from '../capture/cameras.ts';
import { DemoSource } from '../capture/demo-source.ts';
import type { FrameSource } from '../capture/frame-source.ts';
import type { Backend, BackendChoice, BackendTrial } from '../contract/backends.ts';
import { targetOf } from '../contract/card.ts';
import { nowMs, type CabCommand, type FrameMessage, type Reply, type Status } from '../contract/messages.ts';
import type { Settings } from '../contract/settings.ts';
import { rememberedTrials, runTrials } from '../engine/backend-trials.ts';
import { Turns } from '../contract/turns.ts';
import { readModel, type Model } from '../engine/model-file.ts';
import { Perception } from '../engine/perception.ts';
import { Recorder } from '../runs/recorder.ts';
import { ActiveSettings } from './active-settings.ts';
import { cameraPreviews } from './camera-previews.ts';
import { withField, withMachine, withMachineInUse, withMachineOf, withOperator } from './edits.ts';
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

export class CabConsole extends EventEmitter<{ frame: [FrameMessage]; result: [LiveResult]; status: [] }> {
  readonly #options: ConsoleOptions;
  readonly #active: ActiveSettings;
  readonly #recorder: Recorder;
  #loop!: LiveLoop;
  #backendChoice: BackendChoice;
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
    this.#active = new ActiveSettings(store, source);
    this.#backendChoice = options.backend ?? store.current.backend;
    this.#recorder = new Recorder(
      options.dataDir,
      () => store.current.recording,
      () => this.emit('status'),
    );
  }

  static async start(options: ConsoleOptions): Promise<CabConsole> {
    const store = await SettingsStore.open(options.dataDir);
    const source =
      typeof options.source === 'object' ? options.source : await openSource(options.source, store.current);
    store.current = withMachineOf(store.current, source.key);
    const cab = new CabConsole(options, store, source);
    try {
      const { perception, backendChoice, warning } = await firstPerception(
        cab.#modelPath(cab.#active.current),
        cab.#backendChoice,
        options,
      );
      cab.#backendChoice = backendChoice;
      cab.#modelWarning = warning;
      cab.#startLoop(perception);
    } catch (error) {
      await cab.#recorder.close();
      throw error;
    }
    await cab.refreshLists();
    return cab;
  }

  get status(): Status {
    const { kind, key, name } = this.#active.source;
    const otherWarnings = [this.#modelWarning, this.#active.store.warning].filter((warning) => warning !== undefined);
    return {
      settings: this.#active.current,
      source: { kind, key, name },
      machineIsSetUp: this.#active.machine !== undefined,
      outage: this.#loop.outage,
      paused: this.#active.paused,
      recording: this.#recorder.status,
      warnings: [...this.#recorder.warnings, ...otherWarnings],
      models: this.#models,
      modelId: this.model.id,
      target: this.#active.target,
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
      return { cameras: await cameraPreviews({ key: this.#active.source.key, jpeg: this.#latest?.jpeg }) };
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
      this.#loop.guide.configure(this.#active.guideSetup);
      await this.refreshLists();
      return result;
    });
  }

  async close(): Promise<void> {
    await this.#turns.finished();
    const stopped = this.#loop.stop();
    this.#loop.perception.close();
    await stopped;
    await this.#recorder.close();
  }

  async #change(command: Exclude<CabCommand, { name: 'previewCameras' }>): Promise<void> {
    const settings = this.#active.current;
    switch (command.name) {
      case 'useCamera': {
        const source = cameraSource(command.camera);
        const stored = withMachineOf({ ...this.#active.store.current, camera: command.camera }, source.key);
        return this.#switchTo(source, stored, this.#backendChoice, () => this.#active.store.save(stored));
      }
      case 'useDemo':
        return this.#switchTo(new DemoSource(), this.#active.forDemo, this.#backendChoice);
      case 'useBackend':
        return this.#switchTo(this.#active.source, settings, command.backend, () =>
          this.#active.save({ ...settings, backend: command.backend }),
        );
      case 'useField': {
        const changed = withField(settings, command.field);
        return this.#switchTo(this.#active.source, changed, this.#backendChoice, () => this.#active.save(changed));
      }
      case 'timeBackends':
        this.#trials = await runTrials(this.#loop.perception.model);
        return undefined;
      case 'setPreferences':
        return this.#active.save({ ...settings, preferences: { ...settings.preferences, ...command.preferences } });
      case 'setRecording':
        return this.#active.save({ ...settings, recording: command.recording });
      case 'saveMachine':
        return this.#active.save(withMachine(settings, command.machineName, this.#active.view, command.geometry));
      case 'useMachine':
        return this.#active.save(withMachineInUse(settings, command.machineName));
      case 'useOperator':
        return this.#active.save(withOperator(settings, command.operator));
      case 'zeroHere': {
        const { cropSide, trim } = this.#loop.guide.zero(nowMs());
        return this.#active.setTrims({ ...this.#active.guideSetup.trims, [cropSide ?? 'row']: trim });
      }
      case 'clearZero':
        return this.#active.setTrims({});
      case 'pause':
        this.#active.paused = command.paused;
        return undefined;
      case 'flag':
        return this.#recorder.flag();
      case 'steerDemo':
        if (this.#active.source instanceof DemoSource) this.#active.source.steer(command.direction);
        return undefined;
    }
  }

  #modelPath({ fields }: Settings): string {
    const overridden = fields[0].model === this.#active.current.fields[0].model ? this.#modelOverride : undefined;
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
    const kept = modelPath === this.#modelPath(this.#active.current) && backend === this.#backendChoice;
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
    this.#active.source = source;
    this.#backendChoice = backend;
    this.#startLoop(perception);
  }

  #startLoop(perception: Perception): void {
    this.#latest = this.#active.pictureSize = undefined;
    this.#active.target = targetOf(perception.model.card);
    const listener = {
      result: (result: LiveResult) => this.#onResult(result),
      outageChanged: () => {
        if (this.#loop?.outage) this.#recorder.outage(this.#loop.outage);
        this.emit('status');
      },
    };
    this.#loop = new LiveLoop(
      this.#active.source,
      perception,
      this.#active.guideSetup,
      listener,
      () => this.#frameCount++,
    );
  }

  #onResult(result: LiveResult): void {
    const { id, capturedAtMs, jpeg, sighting, advice, backend, framesPerS } = result;
    const machineBefore = this.#active.machine;
    this.#latest = result;
    this.#active.pictureSize = result.frame.sourceSize;
    if (this.#active.machine !== machineBefore) {
      this.#loop.guide.configure(this.#active.guideSetup);
      this.emit('status');
    }
    const isShown = !result.stale && !this.#loop.outage;
    this.#recorder.frame(this.#active.runFacts(this.model.id), this.#active.loggedSetup, result, isShown);
    if (!isShown) return;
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
