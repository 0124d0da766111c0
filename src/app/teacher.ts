// Teaching from the console: the present field's frames and marks, one training job at a time, and its result.
import { EventEmitter } from 'node:events';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { listCameras } from '../capture/cameras.ts';
import { inspectMedia } from '../capture/media-files.ts';
import { inScratchDir } from '../capture/scratch.ts';
import { takeStill } from '../capture/stills.ts';
import { TARGETS } from '../contract/card.ts';
import { causeOf } from '../contract/errors.ts';
import { nowMs, type Reply } from '../contract/messages.ts';
import type { CropSide } from '../contract/sighting.ts';
import {
  MODEL_IN_USE,
  NEW_MODEL,
  shippedModelName,
  type JobProgress,
  type MomentOrigin,
  type TeachCommand,
  type Teaching,
} from '../contract/teaching.ts';
import { Turns } from '../contract/turns.ts';
import { shippedModelPath } from '../engine/model-choice.ts';
import { parseModel, readModel, type Model } from '../engine/model-file.ts';
import { Perception } from '../engine/perception.ts';
import { momentsOf } from '../runs/run-list.ts';
import { CONSOLE_TEXT } from '../text/console.ts';
import { areNeighbours, suggestFrames } from '../training/frame-choice.ts';
import { readArchive } from '../training/label-archive.ts';
import { LabelStore, type NewFrame } from '../training/label-store.ts';
import type { CabConsole } from './cab-console.ts';
import { FrameIntake } from './frame-intake.ts';
import { CAMERA_CLIP, LiveSamples } from './live-samples.ts';
import { addModel, listModels, modelPathFor } from './model-library.ts';
import { TeachingJob, type Candidate } from './teaching-job.ts';

const FRAMES_AT_A_TIME = 6;
const TEXT = CONSOLE_TEXT.teaching;

export class Teacher extends EventEmitter<{ change: []; progress: [JobProgress] }> {
  readonly #cab: CabConsole;
  readonly #dataDir: string;
  readonly #live: LiveSamples;
  #place = '';
  #store: LabelStore | undefined;
  #storeFault: string | undefined;
  #job: TeachingJob | undefined;
  #candidate: Candidate | undefined;
  #news: Teaching['news'];
  readonly #turns = new Turns();

  constructor(cab: CabConsole, dataDir: string) {
    super();
    this.#cab = cab;
    this.#dataDir = dataDir;
    this.#live = new LiveSamples(cab);
    cab.on('status', () => this.#followField());
    this.#followField();
  }

  get state(): Teaching {
    return {
      field: this.#cab.status.settings.fields[0].name,
      frames: [...(this.#store?.frames ?? [])],
      job: this.#job?.progress,
      comparison: this.#candidate?.comparison,
      news: this.#news,
      fault: this.#storeFault,
    };
  }

  get store(): LabelStore {
    if (!this.#store) throw new Error(this.#storeFault ?? TEXT.stillReading);
    return this.#store;
  }

  /** By its name in the library, or one of the contract's names; the empty name is the one shipped for the target in use. */
  async model(name: string): Promise<Model> {
    if (name === MODEL_IN_USE) return this.#cab.model;
    if (name === NEW_MODEL && this.#candidate) return this.#candidate.model;
    const target = TARGETS.find((each) => shippedModelName(each) === name);
    if (target) return readModel(shippedModelPath(target));
    if (name && !(await listModels(this.#dataDir)).includes(name)) throw new Error(TEXT.noSuchModel);
    return readModel(modelPathFor(name, this.#dataDir, this.#cab.status.target));
  }

  async obey(command: TeachCommand): Promise<Reply> {
    if (command.name === 'cancel') this.#job?.cancel();
    await this.#inTurn(() => this.#change(command));
    return {};
  }

  /** A model, a zip of labels, a picture or a video. Gives words for what was done. */
  importFile(path: string, name: string): Promise<string> {
    return this.#inTurn(async () => {
      if (/\.onnx$/i.test(name)) {
        const model = parseModel(name, await readFile(path));
        (await Perception.start(model, this.#cab.backend)).close();
        const added = await addModel(model, name, this.#dataDir);
        await this.#cab.refreshLists();
        return TEXT.inLibrary(added);
      }
      const count = await this.#withIntake(async (intake) => {
        if (/\.zip$/i.test(name)) return this.store.add(intake.archived(await readArchive(await readFile(path))));
        const file = await inspectMedia(path);
        if (file.kind === 'still') return this.store.add([await intake.still(await readFile(path))]);
        return this.store.add(suggestFrames(await intake.videoSamples(file), this.store.frames, FRAMES_AT_A_TIME));
      });
      return count === 0 ? TEXT.nothingNew(name) : TEXT.added(count, name);
    });
  }

  /** A picture from a run goes to that run's field, whichever is in use. */
  addMoment(jpeg: Uint8Array, { field, simulated, target, timeMs }: MomentOrigin): Promise<void> {
    return this.#inTurn(async () => {
      const folder = LabelStore.folderFor(this.#dataDir, field, simulated, target);
      const store = this.#store?.folder === folder ? this.#store : await LabelStore.open(folder);
      await store.add([
        await this.#withIntake((intake) => intake.still(jpeg, { origin: 'run', clip: CAMERA_CLIP, timeMs })),
      ]);
    });
  }

  async close(): Promise<void> {
    this.#job?.cancel();
    await this.#turns.finished();
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#turns.take(() => work().finally(() => this.emit('change')));
  }

  /** A job and its result belong to the field, and the camera, that they were begun in. */
  #followField(): void {
    const { settings, source, target } = this.#cab.status;
    const folder = LabelStore.folderFor(this.#dataDir, settings.fields[0].name, source.kind === 'demo', target);
    if (this.#place === folder + source.key) return;
    this.#place = folder + source.key;
    this.#job?.cancel();
    this.#live.forget();
    void this.#inTurn(async () => {
      this.#candidate = this.#store = this.#storeFault = undefined;
      this.#store = await LabelStore.open(folder).catch((error: unknown) => void (this.#storeFault = causeOf(error)));
    });
  }

  async #change(command: TeachCommand): Promise<void> {
    switch (command.name) {
      case 'addFrames':
        if ((await this.store.add(await this.#framesFrom(command.from))) === 0) throw new Error(TEXT.noNewFrames);
        return undefined;
      case 'mark':
        return this.store.mark(command.frameId, command.marks);
      case 'removeFrame':
        if (this.#job ?? this.#candidate) throw new Error(TEXT.finishFirst);
        return this.store.remove(command.frameId);
      case 'train':
        return this.#startJob();
      case 'learn':
        if (this.#cab.status.target !== 'edge') throw new Error(TEXT.rowsByMarking);
        if (!this.#cab.status.machineIsSetUp) throw new Error(TEXT.needsSetUp);
        return this.#startJob(command.cropSide);
      case 'cancel':
        this.#candidate = undefined;
        return undefined;
      case 'activate':
        return this.#activateChecked(command.despiteCheck);
    }
  }

  async #framesFrom(from: 'camera' | 'runs' | 'still'): Promise<NewFrame[]> {
    const { settings, source } = this.#cab.status;
    if (from === 'camera') return suggestFrames(this.#live.recent(), this.store.frames, FRAMES_AT_A_TIME);
    return this.#withIntake(async (intake) => {
      if (from === 'still') {
        if (source.kind !== 'camera') throw new Error(TEXT.needsCamera);
        const id = source.key.replace('camera:', '');
        const position = (await listCameras()).findIndex((camera) => camera.id === id);
        const jpeg = await this.#cab.withSourceStopped(() => takeStill(id, position, { width: 1280, height: 720 }));
        return jpeg ? [await intake.still(jpeg, { origin: 'camera', clip: CAMERA_CLIP, timeMs: nowMs() })] : [];
      }
      const frames: NewFrame[] = [];
      for (const { jpeg, kind, timeMs } of momentsOf(this.#dataDir, settings.fields[0].name, source.kind === 'demo')) {
        const provenance = { origin: kind === 'flagged' ? 'flagged' : 'run', clip: CAMERA_CLIP, timeMs } as const;
        // An ordinary frame nearby is no reason to leave a flagged one out.
        const rivals = [...this.store.frames, ...frames].filter(
          ({ origin }) => kind !== 'flagged' || origin === 'flagged',
        );
        if (!rivals.some((other) => areNeighbours({ ...other, ...provenance }, other)))
          frames.push(await intake.still(jpeg, provenance));
        if (frames.length === FRAMES_AT_A_TIME) break;
      }
      return frames;
    });
  }

  /** With a helper of its own, so that guidance is not held up. */
  async #withIntake<Result>(work: (intake: FrameIntake) => Promise<Result>): Promise<Result> {
    const perception = await Perception.start(this.#cab.model, this.#cab.backend);
    return inScratchDir((folder) => work(new FrameIntake(perception, folder))).finally(() => perception.close());
  }

  #startJob(learningSide?: CropSide): void {
    if (this.#job) throw new Error(TEXT.underWay);
    const { store } = this;
    const job = new TeachingJob(learningSide ? 'watching' : 'training', (progress) => this.emit('progress', progress));
    this.#job = job;
    this.#candidate = undefined;
    void this.#runJob(job, store, learningSide)
      .catch((error: unknown) => job.signal.aborted || this.#tell(TEXT.notLearnt(causeOf(error))))
      .finally(() => {
        this.#job = undefined;
        this.emit('change');
      });
  }

  async #runJob(job: TeachingJob, store: LabelStore, learningSide?: CropSide): Promise<void> {
    const { model, backend } = this.#cab;
    if (!learningSide) {
      this.#candidate = await job.train(store, store.frames, model, backend);
      return;
    }
    // No person looks at these marks, so they join the field's only once they have given a good model.
    const clip = await this.#live.watch(learningSide, job.signal);
    const candidate = await inScratchDir(async (folder) => {
      const onTrial = await LabelStore.open(folder);
      await onTrial.add(clip);
      const frames = onTrial.frames.map((frame) => ({ ...frame, image: join(folder, frame.image) }));
      return job.train(store, [...store.frames, ...frames], model, backend);
    });
    if (candidate.comparison.verdict !== 'good') throw new Error(TEXT.causes.failedCheck);
    await this.#inTurn(async () => {
      job.signal.throwIfAborted();
      await store.add(clip);
      await this.#activate(candidate);
    });
    this.#tell(TEXT.learnt);
  }

  async #activateChecked(despiteCheck: boolean): Promise<void> {
    if (!this.#candidate) throw new Error(TEXT.noNewModel);
    const { verdict } = this.#candidate.comparison;
    if (verdict === 'collapsed') throw new Error(TEXT.collapsed);
    if (verdict !== 'good' && !despiteCheck) throw new Error(TEXT.failedCheck);
    await this.#activate(this.#candidate);
  }

  async #activate({ model }: Candidate): Promise<void> {
    const [field] = this.#cab.status.settings.fields;
    const name = await addModel(model, `${field.name} ${new Date().toLocaleDateString('sv')}.onnx`, this.#dataDir);
    await this.#cab.obey({ name: 'useField', field: { ...field, model: name } });
    this.#candidate = undefined;
  }

  #tell(text: string): void {
    this.#news = { number: (this.#news?.number ?? 0) + 1, text };
  }
}
