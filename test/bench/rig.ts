// A console and a browser, each measured from outside. Linux only.
import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Page } from 'playwright-core';
import { WebSocket } from 'ws';
import { findProgram } from '../../src/launcher/system.mjs';
import { TABLET } from '../support/browser.ts';
import { writeDemoVideo } from '../support/files.ts';
import type { Tally } from './looping-console.ts';

/** Four simulated seconds of 720p MJPEG. */
export function cameraClip(dir: string) {
  const path = join(dir, 'camera.avi');
  return existsSync(path) ? path : writeDemoVideo(path, 120, 30, { width: 1280, height: 720 });
}

export async function loopingConsole(
  dir: string,
  pace: 'real-time' | 'full-speed',
  dataDir = mkdtempSync(join(dir, 'data-')),
) {
  const child = fork(join(import.meta.dirname, 'looping-console.ts'), [pace, cameraClip(dir), dataDir]);
  const ended = new AbortController();
  child.on('exit', () => ended.abort(new Error('the console ended')));
  const answer = async () => (await once(child, 'message', { signal: ended.signal }))[0];
  return {
    url: String(await answer()),
    pid: child.pid ?? NaN,
    dataDir,
    tally: (): Promise<Tally> => (child.send('tally'), answer()),
    stop: () => (child.disconnect(), once(child, 'exit')),
  };
}

/** Not through Playwright, which has the browser copy and keep every message on the page's socket. */
export async function plainBrowser(dir: string, url: string) {
  const flags = [
    '--headless',
    '--no-sandbox',
    '--disable-gpu',
    '--disable-quic',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    '--no-first-run',
    '--remote-debugging-port=0',
    `--window-size=${TABLET.width},${TABLET.height}`,
    `--user-data-dir=${mkdtempSync(join(dir, 'browser-'))}`,
    // Nothing but the console can be reached.
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  ];
  const child = spawn(findProgram('chromium') ?? 'chromium', [...flags, url], { stdio: ['ignore', 'ignore', 'pipe'] });
  process.on('exit', () => child.kill());
  let host: string | undefined;
  for await (const line of createInterface({ input: child.stderr }))
    if ((host = /listening on ws:\/\/([^/]+)/.exec(line)?.[1])) break;
  child.stderr.resume();

  async function evaluate<Result>(code: () => Promise<Result>): Promise<Result> {
    const targets: { type: string; webSocketDebuggerUrl: string }[] = await (await fetch(`http://${host}/json`)).json();
    const socket = new WebSocket(targets.filter(({ type }) => type === 'page')[0].webSocketDebuggerUrl);
    await once(socket, 'open');
    const params = { expression: `(${String(code)})()`, awaitPromise: true, returnByValue: true };
    socket.send(JSON.stringify({ id: 1, method: 'Runtime.evaluate', params }));
    const [reply] = await once(socket, 'message');
    socket.close();
    return JSON.parse(String(reply)).result.result.value;
  }

  return {
    pid: child.pid ?? NaN,
    /** For a second: each frame's age when the browser comes to paint it. */
    paintDelaysMs: () =>
      evaluate(async () => {
        const delaysMs = new Map<number, number>();
        for (const endMs = performance.now() + 1000; performance.now() < endMs;) {
          await new Promise(requestAnimationFrame);
          const capturedAtMs = Number(document.querySelector<HTMLElement>('.picture')?.dataset.capturedAt);
          if (capturedAtMs && !delaysMs.has(capturedAtMs))
            delaysMs.set(capturedAtMs, performance.timeOrigin + performance.now() - capturedAtMs);
        }
        return [...delaysMs.values()].slice(1);
      }),
    stop: () => (child.kill(), once(child, 'exit')),
  };
}

/** Playwright's own waits look ever less often, which would be counted. */
export function painted(page: Page, selector: string) {
  return page.evaluate(async (wanted) => {
    while (!document.querySelector(wanted)) await new Promise(requestAnimationFrame);
  }, selector);
}
