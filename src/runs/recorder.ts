// Starts and ends runs, and gets them onto the disk. Its faults are warnings: they stop the recording, not the guidance.
import { causeOf } from '../contract/errors.ts';
import { nowMs, type Outage, type RecordingStatus } from '../contract/messages.ts';
import { rounded } from '../contract/numbers.ts';
import type { RecordingSettings } from '../contract/settings.ts';
import { CONSOLE_TEXT } from '../text/console.ts';
import { hasCode, openDatabase, takeLock, type RunDatabase } from './database.ts';
import { PositionFeed } from './position-feed.ts';
import { RunLog, type FrameResult, type RunFacts } from './run-log.ts';
import { keepQuota, liveRunIds, mend, setAside, spareBytes, usedBytes } from './storage.ts';

/** A power cut loses this much, and the third of a second that the encoder holds. */
const COMMIT_EVERY_MS = 1000;
/** Commits happen on the thread that guides, so another writer is not waited for long. */
const BUSY_TIMEOUT_MS = 60;
const BUSY_TRIES_BEFORE_WARNING = 3;
/** A gap in the frames, or a leap of the wall clock, ends a run if it is this long: it may be another day by now. */
const RUN_BREAK_MS = 300_000;
const MIN_NOTED_CLOCK_JUMP_MS = 5000;
const MAX_UNWRITTEN_RUNS = 20;

export class Recorder {
  readonly #dataDir: string;
  readonly #settings: () => RecordingSettings;
  readonly #timer: NodeJS.Timeout;
  readonly #feed = new PositionFeed((fix) => this.#run?.facts.simulated === false && this.#run.position(fix, nowMs()));
  #lock: ReturnType<typeof takeLock>;
  #database: RunDatabase | undefined;
  #run: RunLog | undefined;
  /** The present run, and those before it that are not yet all on the disk. */
  #unstored: RunLog[] = [];
  #cutRunIds: string[] = [];
  #upkeep: Promise<void> | undefined;
  /** Why the last batch could not be written. It is tried again with the next. */
  #fault: string | undefined;
  #upkeepFault: string | undefined;
  #damageNote: string | undefined;
  #busyTries = 0;
  #diskIsFull = false;
  #usedBytes = 0;
  #dropsVideo = false;
  #clockGapMs = Date.now() - nowMs();

  constructor(dataDir: string, settings: () => RecordingSettings, onChange: () => void) {
    this.#dataDir = dataDir;
    this.#settings = settings;
    this.#tick();
    let told = '';
    this.#timer = setInterval(() => {
      this.#tick();
      const news = JSON.stringify([this.status, this.warnings]);
      if (news !== told) onChange();
      told = news;
    }, COMMIT_EVERY_MS);
  }

  get status(): RecordingStatus {
    return {
      state: this.#fault ? 'off' : this.#videoFault ? 'results' : 'video',
      usedGb: rounded(this.#usedBytes / 1e9, 1),
      dropsVideo: this.#dropsVideo,
      receiver: this.#feed.status,
    };
  }

  get warnings(): string[] {
    const videoWarning = this.#videoFault && CONSOLE_TEXT.warnings.noVideo(this.#videoFault);
    const warning = this.#fault ? CONSOLE_TEXT.warnings.notRecording(this.#fault) : (videoWarning ?? this.#upkeepFault);
    return [warning, this.#damageNote].filter((text) => text !== undefined);
  }

  get #videoFault(): string | undefined {
    return this.#diskIsFull ? 'the disk is full' : this.#run?.videoFault;
  }

  /** A new run starts whenever the facts change. */
  frame(facts: RunFacts, setup: object, result: FrameResult, wasShown: boolean): void {
    if (JSON.stringify(facts) !== JSON.stringify(this.#run?.facts)) this.#endRun();
    if (!this.#run) {
      if (this.#unstored.length >= MAX_UNWRITTEN_RUNS) return;
      this.#run = new RunLog(this.#dataDir, facts, result, new Date());
      this.#unstored.push(this.#run);
    }
    this.#run.frame(setup, result);
    if (this.#fault ?? this.#diskIsFull) this.#run.stopFilming();
    else if (wasShown) this.#run.film(result);
  }

  outage(outage: Outage): void {
    this.#run?.event('outage', nowMs(), outage);
  }

  flag(atMs = nowMs()): void {
    if (this.#fault || !this.#run) throw new Error(CONSOLE_TEXT.refusals.nothingRecorded);
    this.#run.event('flag', atMs);
    // The driver is told that it is flagged, and may look for it, or switch off, at once.
    this.#commit();
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    this.#feed.use(undefined);
    await Promise.all([this.#upkeep, ...this.#unstored.map((run) => run.end())]);
    // Nothing is being guided now, so the last commit can wait its turn.
    this.#database?.pragma('busy_timeout = 5000');
    if (this.#unstored.length > 0) this.#commit();
    this.#database?.close();
    this.#lock?.close();
    this.#database = this.#lock = this.#run = undefined;
    this.#unstored = [];
  }

  #endRun(): void {
    void this.#run?.end();
    this.#run = undefined;
  }

  #tick(): void {
    const jumpMs = Date.now() - nowMs() - this.#clockGapMs;
    this.#clockGapMs += jumpMs;
    if (Math.abs(jumpMs) >= MIN_NOTED_CLOCK_JUMP_MS)
      this.#run?.event('clock', nowMs(), { jumpS: Math.round(jumpMs / 1000) });
    if (Math.max(Math.abs(jumpMs), nowMs() - (this.#run?.latest.capturedAtMs ?? 0)) >= RUN_BREAK_MS) this.#endRun();
    this.#feed.use(this.#settings().receiver);
    for (const run of this.#unstored) void run.flushVideo();
    this.#commit();
    this.#upkeep ??= this.#keepUp().finally(() => (this.#upkeep = undefined));
  }

  #commit(): void {
    try {
      const database = (this.#database ??= this.#open());
      for (const run of this.#unstored) run.commit(database);
      this.#fault = undefined;
      this.#busyTries = 0;
    } catch (error) {
      if (hasCode(error, /^SQLITE_BUSY/) && ++this.#busyTries < BUSY_TRIES_BEFORE_WARNING) return;
      this.#fault = hasCode(error, /^SQLITE_FULL/) ? 'the disk is full' : causeOf(error);
      if (this.#lock && hasCode(error, /^SQLITE_(?:CORRUPT|NOTADB)/)) this.#startAfresh();
    } finally {
      this.#unstored = this.#unstored.filter((run) => !run.isStored);
    }
  }

  /** With the lock held, no other recorder is alive: a run that is marked as live was cut off. */
  #open(): RunDatabase {
    this.#lock ??= takeLock(this.#dataDir, 'recorder');
    if (!this.#lock) throw new Error(CONSOLE_TEXT.warnings.folderTaken);
    const database = openDatabase(this.#dataDir, BUSY_TIMEOUT_MS);
    try {
      this.#cutRunIds = liveRunIds(database);
      this.#usedBytes = usedBytes(database);
      return database;
    } catch (error) {
      database.close();
      throw error;
    }
  }

  #startAfresh(): void {
    this.#endRun();
    this.#unstored = [];
    try {
      this.#database?.close();
      this.#database = undefined;
      this.#damageNote = CONSOLE_TEXT.warnings.logSetAside(setAside(this.#dataDir));
    } catch (error) {
      this.#fault = CONSOLE_TEXT.warnings.logStuck(causeOf(error));
    }
  }

  async #keepUp(): Promise<void> {
    if (!this.#database) return;
    const archive = { database: this.#database, dataDir: this.#dataDir };
    try {
      this.#diskIsFull = (await spareBytes(this.#dataDir)) < 0;
      for (; this.#cutRunIds.length > 0; this.#cutRunIds.shift()) await mend(archive, this.#cutRunIds[0]);
      if (await keepQuota(archive, 1e9 * this.#settings().quotaGb)) this.#dropsVideo = true;
      this.#usedBytes = usedBytes(archive.database);
      this.#upkeepFault = undefined;
    } catch (error) {
      if (!hasCode(error, /^SQLITE_BUSY/)) this.#upkeepFault = CONSOLE_TEXT.warnings.notTidied(causeOf(error));
    }
  }
}
