// The application: a source, a model, guidance and the log, and the commands that change them. It knows no host.
import { EventEmitter } from 'node:events';
import { cameraSource } from '../capture/cameras.ts';
import { DemoSource } from '../capture/demo-source.ts';
import type { FrameSource } from '../capture/frame-source.ts';
import type { Backend, BackendChoice, BackendTrial } from '../contract/backends.ts';
import { rowTargetOf } from '../contract/card.ts';
import type { CabCommand, Reply, Status } from '../contract/messages.ts';
import type { Settings } from '../contract/settings.ts';
import { rememberedTrials, runTrials } from '../engine/backend-trials.ts';
import { Turns } from '../contract/turns.ts';
import { chosenModel, shippedModelPath, wantedTarget, type ModeChoice } from '../engine/model-choice.ts';
import { readModel, type Model } from '../engine/model-file.ts';
import { Perception } from '../engine/perception.ts';
import { Recorder } from '../runs/recorder.ts';
import { ActiveSettings } from './active-settings.ts';
import { cameraPreviews } from './camera-previews.ts';
import { withField, withMachine, withMachineInUse, withMachineOf, withOperator } from './edits.ts';
import { firstPerception } from './first-perception.ts';
import { Lookout, type LookoutEvents } from './lookout.ts';
import { cautionFor, listModels, modelPathFor, withModelsTarget } from './model-library.ts';
import { SettingsStore } from './settings-store.ts';
import { lowSourceFor, openSource } from './sources.ts';

/** Mode, target, model and back end hold for this launch, in place of what the settings say. */
export interface ConsoleOptions extends ModeChoice {
  readonly dataDir: string;
  /** As `--source` gives it, or a source of the caller's own. */
  readonly source?: string | FrameSource;
  readonly lowSource?: string | FrameSource;
  readonly model?: string;
  readonly backend?: BackendChoice;
}

type OpenedOptions = ConsoleOptions & { readonly lowSource?: FrameSource };

export class CabConsole extends EventEmitter<LookoutEvents> {
  readonly #options: OpenedOptions;
  readonly #active: ActiveSettings;
  readonly #recorder: Recorder;
  readonly #lookout: Lookout;
  #backendChoice: BackendChoice;
  /** From `--model`, `--mode` or `--target`, until the user chooses another. */
  #modelOverride: string | undefined;
  #models: string[] = [];
  #trials: BackendTrial[] = [];
  #modelWarning: string | undefined;
  readonly #turns = new Turns();

  private constructor(options: OpenedOptions, store: SettingsStore, source: FrameSource) {
    super();
    this.#options = options;
    this.#active = new ActiveSettings(store, source);
    this.#backendChoice = options.backend ?? store.current.backend;
    this.#recorder = new Recorder(
      options.dataDir,
      () => store.current.recording,
      () => this.emit('status'),
    );
    this.#lookout = new Lookout(this.#active, this.#recorder, this);
  }

  static async start(options: ConsoleOptions): Promise<CabConsole> {
    const store = await SettingsStore.open(options.dataDir);
    const source = await openSource(options.source, store.current);
    store.current = withMachineOf(store.current, source.key);
    const lowSource = options.lowSource ? await openSource(options.lowSource, store.current) : undefined;
    const cab = new CabConsole({ ...options, lowSource }, store, source);
    try {
      const { target = 'edge' } = cab.#active.current.fields[0];
      // A field that follows what is asked for keeps its own model.
      const isOther = options.target
        ? options.target !== target
        : options.mode && (options.mode === 'edge') !== (target === 'edge');
      if (options.model || isOther) cab.#modelOverride = (await chosenModel(options)).path;
      const { perception, backendChoice, warning } = await firstPerception(
        cab.#modelPath(cab.#active.current),
        shippedModelPath(options.mode || options.target ? wantedTarget(options) : target),
        cab.#backendChoice,
        options,
      );
      cab.#backendChoice = backendChoice;
      cab.#modelWarning = warning;
      cab.#lookout.start(perception);
    } catch (error) {
      await cab.#recorder.close();
      throw error;
    }
    await cab.#settle();
    return cab;
  }

  get status(): Status {
    const { kind, key, name } = this.#active.source;
    const otherWarnings = [
      this.#modelWarning,
      cautionFor(this.model),
      this.#lookout.warning,
      this.#active.store.warning,
    ];
    return {
      settings: this.#active.current,
      source: { kind, key, name },
      machineIsSetUp: this.#active.machine !== undefined,
      outage: this.#lookout.shownLoop.outage,
      paused: this.#active.paused,
      recording: this.#recorder.status,
      warnings: [...this.#recorder.warnings, ...otherWarnings.filter((warning) => warning !== undefined)],
      models: this.#models,
      modelId: this.model.id,
      modelMethod: this.model.card.method,
      target: this.#active.target,
      backendChoice: this.#backendChoice,
      backendTrials: this.#trials,
    };
  }

  get model(): Model {
    return this.#lookout.loop.perception.model;
  }

  get backend(): Backend {
    return this.#lookout.loop.perception.backend;
  }

  /** Changes are made one at a time. One that fails throws its reason and leaves everything as it was. */
  async obey(command: CabCommand): Promise<Reply> {
    if (command.name === 'previewCameras') return { cameras: await cameraPreviews(this.#lookout.streams) };
    await this.#inTurn(() => this.#change(command));
    return {};
  }

  /** A camera serves one program at a time, so guidance waits while another has it. */
  withSourceStopped<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#inTurn(async () => {
      await this.#lookout.loop.stop();
      return work().finally(() => this.#lookout.start(this.#lookout.loop.perception));
    });
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#turns.take(async () => {
      const result = await work();
      await this.#settle();
      return result;
    });
  }

  /** Brings guidance, the second camera and the lists into line with the settings. */
  async #settle(): Promise<void> {
    this.#lookout.loop.guide.configure(this.#active.guideSetup);
    await this.#lookout.useLow(lowSourceFor(this.#options.lowSource, this.#active), this.#backendChoice);
    await this.refreshLists();
  }

  async close(): Promise<void> {
    await this.#turns.finished();
    await this.#lookout.close();
    await this.#recorder.close();
  }

  async #change(command: Exclude<CabCommand, { name: 'previewCameras' }>): Promise<void> {
    const settings = this.#active.current;
    switch (command.name) {
      case 'useCamera': {
        const source = cameraSource(command.camera);
        const stored = withMachineOf({ ...this.#active.store.current, camera: command.camera }, source.key);
        return this.#switchTo(source, this.#modelPath(stored), this.#backendChoice, () =>
          this.#active.store.save(stored),
        );
      }
      case 'useLowCamera':
        return this.#active.save({ ...settings, lowCamera: command.camera });
      case 'useDemo':
        return this.#switchTo(new DemoSource(), this.#modelPath(this.#active.forDemo), this.#backendChoice);
      case 'useBackend':
        return this.#switchTo(this.#active.source, this.#modelPath(settings), command.backend, () =>
          this.#active.save({ ...settings, backend: command.backend }),
        );
      case 'useField': {
        const isSameModel = command.field.model === settings.fields[0].model;
        const field = isSameModel ? command.field : await withModelsTarget(command.field, this.#options.dataDir);
        const changed = withField(settings, field);
        return this.#switchTo(this.#active.source, this.#modelPath(changed), this.#backendChoice, () =>
          this.#active.save(changed),
        );
      }
      case 'follow': {
        const target = rowTargetOf(command.target);
        const changed = withField(settings, { ...settings.fields[0], target, model: undefined });
        return this.#switchTo(this.#active.source, shippedModelPath(command.target), this.#backendChoice, () =>
          this.#active.save(changed),
        );
      }
      case 'timeBackends':
        this.#trials = await runTrials(this.#lookout.loop.perception.model);
        return undefined;
      case 'setPreferences':
        return this.#active.save({ ...settings, preferences: { ...settings.preferences, ...command.preferences } });
      case 'setRecording':
        return this.#active.save({ ...settings, recording: command.recording });
      case 'saveMachine':
        return this.#active.save(
          withMachine(settings, command.machineName, this.#active.view, command.geometry, this.#active.target),
        );
      case 'useMachine':
        return this.#active.save(withMachineInUse(settings, command.machineName));
      case 'useOperator':
        return this.#active.save(withOperator(settings, command.operator));
      case 'zeroHere':
        return this.#lookout.zero();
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

  #modelPath({ fields: [{ model, target }] }: Settings): string {
    const [present] = this.#active.current.fields;
    const overridden = model === present.model && target === present.target ? this.#modelOverride : undefined;
    return overridden ?? modelPathFor(model, this.#options.dataDir, target);
  }

  /** Starts whatever is new before it stops what is old, so that a failure changes nothing. */
  async #switchTo(
    source: FrameSource,
    modelPath: string,
    backend: BackendChoice,
    save?: () => Promise<void>,
  ): Promise<void> {
    const old = this.#lookout.loop;

    const kept = modelPath === this.#modelPath(this.#active.current) && backend === this.#backendChoice;
    const perception = kept ? old.perception : await Perception.start(await readModel(modelPath), backend);
    await save?.().catch((error: unknown) => {
      if (!kept) perception.close();
      throw error;
    });
    if (kept && source === old.source) return;
    await old.stop();
    // The second camera may be about to become the first.
    await this.#lookout.useLow(undefined, backend);
    if (!kept) {
      old.perception.close();
      this.#modelWarning = undefined;
      if (modelPath !== this.#modelOverride) this.#modelOverride = undefined;
    }
    this.#active.source = source;
    this.#backendChoice = backend;
    this.#lookout.start(perception);
  }

  async refreshLists(): Promise<void> {
    this.#models = await listModels(this.#options.dataDir);
    this.#trials = (await rememberedTrials(this.#lookout.loop.perception.model)) ?? this.#trials;
    this.emit('status');
  }
}
