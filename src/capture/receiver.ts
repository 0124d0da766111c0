// Listens to a satellite receiver. Nothing is ever sent: some messages on these wires move the steering.
import { createSocket } from 'node:dgram';
import { on } from 'node:events';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { causeOf } from '../contract/errors.ts';
import { clamp } from '../contract/numbers.ts';
import type { Receiver } from '../contract/settings.ts';
import { NmeaReader, type Fix } from './nmea.ts';

const RETRY_MS = 2000;
const MAX_REPLAY_GAP_MS = 2000;

export interface Hearing {
  readonly sentences: number;
  /** The latest. */
  readonly fix?: Fix;
  /** Why nothing can be heard. */
  readonly fault?: string;
}

export async function listSerialPorts(): Promise<string[]> {
  const { SerialPort } = await import('serialport');
  // Without a `pnpId`, it is one of the dozens of ports that Linux lists and no machine has.
  return (await SerialPort.list()).filter(({ pnpId, vendorId }) => pnpId ?? vendorId).map(({ path }) => path);
}

async function* chunksFrom(receiver: Receiver, signal: AbortSignal): AsyncGenerator<Buffer> {
  if (receiver.kind === 'file') {
    if (!(await stat(receiver.path)).isFile()) throw new Error('is not a file');
    yield* createReadStream(receiver.path, { signal });
  } else if (receiver.kind === 'udp') {
    const socket = createSocket({ type: 'udp4', reuseAddr: true }).bind(receiver.port);
    try {
      for await (const [chunk] of on(socket, 'message', { signal })) yield chunk;
    } finally {
      socket.on('error', () => undefined).close();
    }
  } else {
    const { SerialPort } = await import('serialport');
    const port = new SerialPort({ path: receiver.path, baudRate: receiver.baudRate }).on('error', () => undefined);
    try {
      for await (const [chunk] of on(port, 'data', { signal, close: ['close'] })) yield chunk;
      throw new Error('it was unplugged');
    } finally {
      if (port.isOpen) port.close();
      else port.once('open', () => port.close());
    }
  }
}

/** Until the signal aborts. A port that fails is tried again; a file is played once, at the pace of its own clock. */
export async function listen(
  receiver: Receiver,
  onChange: (hearing: Hearing, newFix?: Fix) => void,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    const reader = new NmeaReader();
    let latest: Fix | undefined;
    try {
      for await (const chunk of chunksFrom(receiver, signal)) {
        for (const fix of reader.push(chunk)) {
          if (receiver.kind === 'file' && latest)
            await sleep(clamp(fix.timeOfDayMs - latest.timeOfDayMs, 0, MAX_REPLAY_GAP_MS), undefined, { signal });
          latest = fix;
          onChange({ sentences: reader.sentences, fix }, fix);
        }
        onChange({ sentences: reader.sentences, fix: latest });
      }
      return;
    } catch (error) {
      if (signal.aborted) return;
      const name = receiver.kind === 'udp' ? `UDP port ${receiver.port}` : receiver.path;
      onChange({ sentences: 0, fault: `${name}: ${causeOf(error).replaceAll(/^Error:? |, cannot open .*/g, '')}` });
      await sleep(RETRY_MS, undefined, { signal }).catch(() => undefined);
    }
  }
}

/** Listens until the first position or fault, or for this long, and says what it heard. */
export async function checkReceiver(receiver: Receiver, forMs = 3000): Promise<Hearing> {
  const stopper = new AbortController();
  const timer = setTimeout(() => stopper.abort(), forMs);
  let heard: Hearing = { sentences: 0 };
  const onChange = (hearing: Hearing): void => {
    heard = hearing;
    if (hearing.fix ?? hearing.fault) stopper.abort();
  };
  await listen(receiver, onChange, stopper.signal);
  clearTimeout(timer);
  return heard;
}
