import { decode, encode } from '@msgpack/msgpack';
import type { WebSocket } from 'ws';
import { checked } from '../contract/checked.ts';
import { causeOf } from '../contract/errors.ts';
import {
  MAX_COMMAND_BYTES,
  STALE_AFTER_MS,
  clientMessageSchema,
  commandSchema,
  nowMs,
  type FrameMessage,
  type ServerMessage,
} from '../contract/messages.ts';
import type { JobProgress } from '../contract/teaching.ts';
import type { CabConsole } from './cab-console.ts';
import type { Teacher } from './teacher.ts';

/** No finger taps this far ahead of the answers. */
const MAX_UNANSWERED_COMMANDS = 64;
const POLICY_VIOLATION = 1008;

/** Joins one screen to the console. A screen gets a frame only once it has drawn the last, so none ever queue. */
export function linkScreen(socket: WebSocket, cab: CabConsole, teacher: Teacher): void {
  let drawing = false;
  let askedAtMs = nowMs();
  let newest: FrameMessage | undefined;
  let unanswered = 0;

  const send = (message: ServerMessage): void => socket.send(encode(message, { ignoreUndefined: true }));
  const sendStatus = (): void => {
    const { status } = cab;
    if (status.outage) newest = undefined;
    send({ type: 'status', status });
  };
  const sendTeaching = (): void => send({ type: 'teaching', teaching: teacher.state });
  const sendProgress = (job: JobProgress): void => send({ type: 'progress', job });
  const offer = (frame: FrameMessage | undefined): void => {
    newest = drawing ? frame : undefined;
    if (drawing || !frame || nowMs() - frame.capturedAtMs > STALE_AFTER_MS) return;
    drawing = true;
    send({ type: 'frame', frame, afterAskMs: frame.capturedAtMs - askedAtMs });
  };

  async function receive(data: Uint8Array): Promise<void> {
    let id: number | undefined;
    try {
      const message = checked(clientMessageSchema, decode(data, { maxArrayLength: MAX_COMMAND_BYTES }));
      if (message.type === 'drawn') {
        drawing = false;
        askedAtMs = nowMs();
        offer(newest);
        return;
      }
      id = message.id;
      const command = checked(commandSchema, message.command);
      send({
        type: 'reply',
        id,
        ...(command.name === 'teach' ? await teacher.obey(command.order) : await cab.obey(command)),
      });
    } catch (error) {
      send({ type: 'reply', id, fault: causeOf(error) });
    }
  }

  socket.on('message', (data: Buffer) => {
    if (++unanswered > MAX_UNANSWERED_COMMANDS) socket.close(POLICY_VIOLATION, 'too many commands');
    else void receive(data).then(() => unanswered--);
  });
  // `ws` closes a socket that breaks the protocol or the size limit; the error needs only to be heard.
  socket.on('error', () => undefined);
  socket.on('close', () => {
    cab.off('frame', offer).off('status', sendStatus);
    teacher.off('change', sendTeaching).off('progress', sendProgress);
  });
  cab.on('frame', offer).on('status', sendStatus);
  teacher.on('change', sendTeaching).on('progress', sendProgress);
  sendStatus();
  sendTeaching();
}
