// The screen's end of the socket: the latest status and frame, and commands with their answers.
import { decode, encode } from '@msgpack/msgpack';
import { z } from 'zod';
import {
  STALE_AFTER_MS,
  serverMessageSchema,
  type ClientMessage,
  type Command,
  type FrameMessage,
  type Reply,
  type Status,
} from '../../src/contract/messages.ts';
import type { Teaching } from '../../src/contract/teaching.ts';
import { COMMON_TEXT } from '../../src/text/common.ts';
import { Observable, useObserved } from './observable.ts';
import { showToast } from './toast.tsx';

// The page's security policy forbids the code generation that zod would otherwise try.
z.config({ jitless: true });

const RECONNECT_MS = 1000;
const STALE_CHECK_MS = 50;
const NOT_CONNECTED: Reply = { fault: COMMON_TEXT.notAnswering };

/** A frame with its picture decoded, so that the two are always drawn together. */
export interface LiveFrame extends FrameMessage {
  readonly picture: ImageBitmap;
  /** By this page's `performance.now()`. A recorded frame never goes stale. */
  readonly staleAtMs?: number;
}

const status = new Observable<Status | undefined>(undefined);
/** Empty whenever there is no picture of the present. */
export const liveFrame = new Observable<LiveFrame | undefined>(undefined);
const teaching = new Observable<Teaching | undefined>(undefined);
const answers = new Map<number, (reply: Reply) => void>();
let socket: WebSocket;
let lastCommandId = 0;
let staleTimer: ReturnType<typeof setInterval> | undefined;
/** When a frame was last asked for. The wall clock counts a sleep, and the steady one cannot be set back. */
let asked = { wallMs: 0, steadyMs: 0 };

export const useStatus = (): Status | undefined => useObserved(status);
export const useTeaching = (): Teaching | undefined => useObserved(teaching);
export const useLiveFrame = (): LiveFrame | undefined => useObserved(liveFrame);

function send(message: ClientMessage): void {
  if (socket.readyState === WebSocket.OPEN) socket.send(encode(message, { ignoreUndefined: true }));
}

function noteAsking(): void {
  asked = { wallMs: Date.now(), steadyMs: performance.now() };
}

function show(frame: LiveFrame | undefined): void {
  const old = liveFrame.get();
  liveFrame.set(frame);
  // React draws in a microtask, and after that has no use for the old picture.
  setTimeout(() => old?.picture.close());
  clearInterval(staleTimer);
}

/** Needs no word from the main process to blank the hints: its silence is enough. */
async function receiveFrame(frame: FrameMessage, afterAskMs: number): Promise<void> {
  const staleAtMs = asked.steadyMs + afterAskMs + STALE_AFTER_MS;
  const staleAtWallMs = asked.wallMs + afterAskMs + STALE_AFTER_MS;
  const isFresh = (): boolean => performance.now() < staleAtMs && Date.now() < staleAtWallMs;
  const picture = await createImageBitmap(new Blob([frame.jpeg.slice()])).catch(() => undefined);
  if (picture && isFresh() && !status.get()?.outage) {
    show({ ...frame, picture, staleAtMs });
    staleTimer = setInterval(() => isFresh() || show(undefined), STALE_CHECK_MS);
  } else {
    picture?.close();
  }
  // Teach and Review show no live picture, and have better use for the time.
  liveFrame.whenFollowed(() => {
    noteAsking();
    send({ type: 'drawn' });
  });
}

export function connect(): void {
  noteAsking();
  socket = new WebSocket(`ws://${location.host}/${location.search}`);
  socket.binaryType = 'arraybuffer';
  socket.addEventListener('message', ({ data }: MessageEvent<ArrayBuffer>) => {
    const message = serverMessageSchema.parse(decode(data));
    if (message.type === 'frame') {
      void receiveFrame(message.frame, message.afterAskMs);
    } else if (message.type === 'status') {
      if (message.status.outage) show(undefined);
      status.set(message.status);
    } else if (message.type === 'teaching') {
      const [before, { news }] = [teaching.get(), message.teaching];
      if (before && news?.number !== before.news?.number) showToast(news?.text);
      teaching.set(message.teaching);
    } else if (message.type === 'progress') {
      const before = teaching.get();
      teaching.set(before && { ...before, job: message.job });
    } else if (message.id !== undefined) {
      answers.get(message.id)?.(message);
      answers.delete(message.id);
    }
  });
  socket.addEventListener('close', () => {
    show(undefined);
    liveFrame.whenFollowed(undefined);
    for (const answer of answers.values()) answer(NOT_CONNECTED);
    answers.clear();
    setTimeout(connect, RECONNECT_MS);
  });
}

export function ask(command: Command): Promise<Reply> {
  if (socket.readyState !== WebSocket.OPEN) return Promise.resolve(NOT_CONNECTED);
  const id = ++lastCommandId;
  send({ type: 'command', id, command });
  return new Promise((answer) => answers.set(id, answer));
}

/** Gives a command, and tells the user if it was refused, or in these words that it was done. */
export function tell(command: Command, done?: string): void {
  void ask(command).then(({ fault }) => showToast(fault ?? done));
}
