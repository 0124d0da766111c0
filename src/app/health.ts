// Watches a running console: keeps its support log, and gives Setup its check-up without disturbing guidance.
import type { Finding } from '../contract/check-up.ts';
import { FINDINGS_TEXT as TEXT } from '../text/findings.ts';
import type { CabConsole } from './cab-console.ts';
import {
  backendsFinding,
  cameraFinding,
  diskFinding,
  ffmpegFinding,
  receiverFinding,
  type CameraState,
} from './findings.ts';
import type { LiveResult } from './live-loop.ts';
import { SYSTEM, supportBundle } from './support-bundle.ts';
import { SupportLog } from './support-log.ts';

export class Health {
  readonly #cab: CabConsole;
  readonly #dataDir: string;
  readonly #log: SupportLog;
  #noted: readonly string[] = [];
  #latest: LiveResult | undefined;

  constructor(cab: CabConsole, dataDir: string) {
    this.#cab = cab;
    this.#dataDir = dataDir;
    this.#log = new SupportLog(dataDir);
    void this.#log.note(`started: ${SYSTEM}`);
    this.#noteChanges();
    cab.on('status', () => this.#noteChanges());
    cab.on('result', (result) => {
      if (result.backend !== this.#latest?.backend) this.#noteChanges();
      this.#latest = result;
    });
  }

  async checkUp(): Promise<Finding[]> {
    const [ffmpeg, disk] = await Promise.all([ffmpegFinding(), diskFinding(this.#dataDir)]);
    const { backendTrials, recording } = this.#cab.status;
    return [
      cameraFinding(this.#camera),
      ffmpeg,
      backendsFinding(backendTrials),
      disk,
      receiverFinding(recording.receiver),
    ];
  }

  async supportBundle(): Promise<Uint8Array> {
    await this.#log.note('support bundle made');
    return supportBundle(this.#dataDir, await this.checkUp(), this.#cab.status.settings);
  }

  async close(): Promise<void> {
    await this.#log.note('closed');
    await this.#log.close();
  }

  get #camera(): CameraState {
    const { source, outage } = this.#cab.status;
    if (source.kind !== 'camera') return { kind: 'none', instead: TEXT.camera.standIn(source.name) };
    if (!this.#latest || outage?.kind === 'camera-lost')
      return { kind: 'lost', name: source.name, cause: outage?.detail || TEXT.camera.noPicture };
    const { frame, framesPerS } = this.#latest;
    return { kind: 'streaming', name: source.name, size: frame.sourceSize, framesPerS };
  }

  #noteChanges(): void {
    const { source, outage, warnings, modelId, recording } = this.#cab.status;
    const lines = [
      `source: ${source.kind}, ${source.name}`,
      `model: ${modelId} on ${this.#cab.backend}`,
      outage ? `${outage.kind}: ${outage.detail}` : 'pictures are coming',
      `receiver: ${receiverFinding(recording.receiver).found}`,
      ...warnings.map((warning) => `warning: ${warning}`),
    ];
    for (const line of lines) if (!this.#noted.includes(line)) void this.#log.note(line);
    this.#noted = lines;
  }
}
