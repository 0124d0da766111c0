// A plain-text account of starts, faults and changes, for whoever is asked for help. It holds no picture or position.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { createStream } from 'rotating-file-stream';

const LOG_NAME = 'cutline.log';
const OLDER_LOGS = 4;
const MAX_LINE_LENGTH = 2000;

/** Newest first. */
export function logPaths(dataDir: string): string[] {
  const endings = Array.from({ length: OLDER_LOGS + 1 }, (_, age) => (age > 0 ? `.${age}` : ''));
  return endings.map((ending) => join(dataDir, 'logs', LOG_NAME + ending));
}

/** A name from a camera or a file cannot start a line of its own. */
function lineOf(text: string): string {
  return `${new Date().toISOString()} ${text.slice(0, MAX_LINE_LENGTH).replaceAll(/\p{Cc}+/gu, ' ')}\n`;
}

/** A disk that refuses the log stops nothing, and is tried again with the next line. */
export class SupportLog {
  readonly #dataDir: string;
  #stream: Writable | undefined;

  /** The process is about to end, and the stream would be too late. */
  readonly #noteCrash = (error: Error): void => {
    try {
      appendFileSync(logPaths(this.#dataDir)[0], lineOf(`crash: ${error.stack}`));
    } catch {
      // The crash itself is still reported on standard error.
    }
  };

  constructor(dataDir: string) {
    this.#dataDir = dataDir;
    process.on('uncaughtExceptionMonitor', this.#noteCrash);
  }

  /** Resolves once the line is in the file, or has been refused. */
  note(text: string): Promise<unknown> {
    if (!this.#stream?.writable) {
      const options = { path: join(this.#dataDir, 'logs'), size: '1M', rotate: OLDER_LOGS } as const;
      this.#stream = createStream(LOG_NAME, options) as Writable;
      this.#stream.on('error', () => undefined);
    }
    return new Promise((written) => this.#stream?.write(lineOf(text), written));
  }

  async close(): Promise<void> {
    process.off('uncaughtExceptionMonitor', this.#noteCrash);
    if (this.#stream) await finished(this.#stream.end()).catch(() => undefined);
  }
}
