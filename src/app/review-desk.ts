// The main process's end of Review: it hands every job to a helper, and passes bytes to and fro.
import { fork, type ChildProcessByStdio } from 'node:child_process';
import { once } from 'node:events';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import type { Export, Question } from '../contract/review.ts';
import { builtPath } from '../engine/paths.ts';
import { CONSOLE_TEXT } from '../text/console.ts';
import type { JobEnd, JobOrder } from './review-helper.ts';
import type { Job } from './review-jobs.ts';

/** Its memory is given back once nobody has been reviewing for this long. */
const IDLE_MS = 120_000;
/** Well clear of the launch, when the operator is waiting for the first hint. */
const TIDY_AFTER_MS = 60_000;

class Helper {
  readonly child: ChildProcessByStdio<Writable, null, null>;
  readonly gone: Promise<void>;
  readonly #waiting = new Map<number, (end: JobEnd) => void>();
  #lastId = 0;

  constructor() {
    this.child = fork(builtPath('app', 'review-helper.js'), {
      serialization: 'advanced',
      execArgv: [],
      stdio: ['pipe', 'ignore', 'ignore', 'pipe', 'ipc'],
    }) as Helper['child'];
    this.child.stdin.on('error', () => undefined);
    this.child.on('message', (end: JobEnd) => this.#waiting.get(end.id)?.(end));
    this.gone = new Promise<void>((settle) => this.child.on('exit', () => settle()).on('error', () => settle())).then(
      () => this.#waiting.forEach((tell, id) => tell({ id, fault: CONSOLE_TEXT.runs.helperEnded })),
    );
  }

  get isBusy(): boolean {
    return this.#waiting.size > 0;
  }

  async do(dataDir: string, job: Job): Promise<Uint8Array> {
    const id = ++this.#lastId;
    const end = await new Promise<JobEnd>((tell) => {
      this.#waiting.set(id, tell);
      this.child.send({ id, dataDir, job } satisfies JobOrder);
    });
    this.#waiting.delete(id);
    if (end.fault !== undefined) throw new Error(end.fault);
    return end.answer;
  }

  /** Not a kill, so that it ends its own children. */
  close(): Promise<void> {
    if (this.child.connected) this.child.disconnect();
    return this.gone;
  }
}

export class ReviewDesk {
  readonly #dataDir: string;
  readonly #helpers = new Set<Helper>();
  readonly #tidyTimer: NodeJS.Timeout;
  #answerer: Helper | undefined;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(dataDir: string) {
    this.#dataDir = dataDir;
    // A fault here is met again, and told, when Review is opened.
    this.#tidyTimer = setTimeout(() => void this.alone({ kind: 'tidy' }).catch(() => undefined), TIDY_AFTER_MS);
  }

  ask(question: Question): Promise<Uint8Array> {
    const helper = this.#answerer?.child.connected ? this.#answerer : (this.#answerer = this.#start());
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => void (helper.isBusy ? this.#idleTimer?.refresh() : helper.close()), IDLE_MS);
    return helper.do(this.#dataDir, { kind: 'question', question });
  }

  /** A long job, in a helper of its own. */
  alone(job: Job, input?: Readable): Promise<Uint8Array> {
    const helper = this.#start();
    input?.on('error', () => helper.child.stdin.end()).pipe(helper.child.stdin);
    return helper.do(this.#dataDir, job).finally(() => helper.close());
  }

  /** Fails if the export does so before its first byte. After that the stream fails, so that no part passes for the whole. */
  async export(order: Export): Promise<Readable> {
    const helper = this.#start();
    const written = helper.child.stdio[3] as Readable;
    const output = written
      .on('error', () => undefined)
      .pipe(new PassThrough(), { end: false })
      .on('close', () => {
        void helper.close();
        written.destroy();
      });
    const read = new Promise((settle) => written.once('close', settle));
    helper.do(this.#dataDir, { kind: 'export', order }).then(
      () => read.then(() => output.end()),
      (error: Error) => output.destroy(error),
    );
    await once(output, 'readable');
    return output;
  }

  async close(): Promise<void> {
    clearTimeout(this.#tidyTimer);
    clearTimeout(this.#idleTimer);
    await Promise.all([...this.#helpers].map((helper) => helper.close()));
  }

  #start(): Helper {
    const helper = new Helper();
    this.#helpers.add(helper);
    void helper.gone.then(() => this.#helpers.delete(helper));
    return helper;
  }
}
