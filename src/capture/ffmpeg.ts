// The only module that starts ffmpeg. Arguments are always an array: no shell sees them.
import { spawn, type ChildProcess } from 'node:child_process';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';

export interface Ffmpeg {
  readonly stdin: Writable;
  /** `pipe:1` */
  readonly stdout: Readable;
  /** `pipe:3` */
  readonly secondOutput: Readable;
  /** Resolves once it has gone, with the cause if it failed. Never rejects. */
  readonly ended: Promise<string | undefined>;
  /** The first error that it logged, even if it went on. */
  readonly complaint: string | undefined;
  kill(): void;
}

const running = new Set<ChildProcess>();
process.on('exit', () => running.forEach((child) => child.kill('SIGKILL')));

/** A path as ffmpeg must get it, so that a name with a colon or a leading dash is no protocol or option. */
export function fileUrl(path: string): string {
  return `file:${resolve(path)}`;
}

/** Reads one local file, and never follows a playlist in it to the network. */
export function fileInput(path: string): string[] {
  return ['-protocol_whitelist', 'file', '-i', fileUrl(path)];
}

/** Such as `5.1.9`. Fails if it cannot run, is too old, or lacks the encoder for recording. */
export async function ffmpegVersion(): Promise<string> {
  const trial = startFfmpeg([
    '-f',
    'lavfi',
    '-i',
    'nullsrc=d=0.04',
    '-fps_mode',
    'cfr',
    '-c:v',
    'libx264',
    '-f',
    'null',
    '-',
  ]);
  const cause = await trial.ended;
  if (cause) throw new Error(cause);
  return /version (\S+)/.exec(await text(startFfmpeg(['-version']).stdout))?.[1] ?? 'of unknown version';
}

export function startFfmpeg(args: readonly string[], onLogLine?: (line: string) => void): Ffmpeg {
  const child = spawn('ffmpeg', ['-hide_banner', '-nostdin', '-nostats', '-loglevel', 'level+info', ...args], {
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    windowsHide: true,
  });
  running.add(child);
  let firstError: string | undefined;
  createInterface({ input: child.stderr }).on('line', (line) => {
    firstError ??= /\[(?:error|fatal)\] (.+)/.exec(line)?.[1].replace(/^file:.*: /, '');
    onLogLine?.(line);
  });
  // A write after ffmpeg has gone fails with EPIPE; `ended` carries the real cause.
  child.stdin.on('error', () => undefined);
  const ended = new Promise<string | undefined>((settle) => {
    child.on('error', (error: NodeJS.ErrnoException) =>
      settle(error.code === 'ENOENT' ? 'ffmpeg is not installed' : `ffmpeg could not start: ${error.message}`),
    );
    child.on('close', (code, signal) => {
      running.delete(child);
      if (firstError?.includes('fps_mode')) settle('ffmpeg 5.1 or later is needed');
      else settle(code === 0 ? undefined : (firstError ?? `ffmpeg ended with ${signal ?? `code ${code}`}`));
    });
  });
  const secondOutput = child.stdio[3] as Readable;
  return {
    stdin: child.stdin,
    stdout: child.stdout,
    secondOutput,
    ended,
    get complaint() {
      return firstError;
    },
    kill: () => {
      child.kill('SIGKILL');
      child.stdout.destroy();
      secondOutput.destroy();
    },
  };
}
