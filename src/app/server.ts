// The local server: the screen's files and its socket, for this machine alone and only with the launch token.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { WebSocketServer } from 'ws';
import { causeOf } from '../contract/errors.ts';
import { MAX_COMMAND_BYTES } from '../contract/messages.ts';
import { CONSOLE_TEXT } from '../text/console.ts';
import { CabConsole, type ConsoleOptions } from './cab-console.ts';
import { Health } from './health.ts';
import { ReviewDesk } from './review-desk.ts';
import { answer, refuse } from './routes.ts';
import { linkScreen } from './screen-link.ts';
import { Teacher } from './teacher.ts';

export interface RunningConsole {
  /** With the token. */
  readonly url: string;
  readonly cab: CabConsole;
  readonly teacher: Teacher;
  close(): Promise<void>;
}

/** The address asked for, if the request may be served. A foreign Host is DNS rebinding; a foreign Origin, another site. */
function admitted({ headers, url = '', socket }: IncomingMessage, token: string): URL | undefined {
  const origins = ['127.0.0.1', 'localhost'].map((name) => new URL(`http://${name}:${socket.localPort}`).origin);
  if (
    !origins.includes(`http://${headers.host}`) ||
    (headers.origin !== undefined && !origins.includes(headers.origin))
  )
    return undefined;
  const address = URL.parse(url, origins[0]);
  const given = Buffer.from(address?.searchParams.get('token') ?? '');
  return given.length === token.length && timingSafeEqual(given, Buffer.from(token))
    ? (address ?? undefined)
    : undefined;
}

export async function startConsole(options: ConsoleOptions & { readonly port?: number }): Promise<RunningConsole> {
  const token = randomBytes(24).toString('base64url');
  // No time limit: a day's bundle may take many minutes to come off a stick.
  const server = createServer({ requestTimeout: 0 });
  await once(server.listen(options.port ?? 0, '127.0.0.1'), 'listening').catch((error: NodeJS.ErrnoException) => {
    throw new Error(`port ${options.port}: ${error.code === 'EADDRINUSE' ? 'already in use' : causeOf(error)}`);
  });
  const cab = await CabConsole.start(options).catch((error: unknown) => {
    server.close();
    throw error;
  });

  const teacher = new Teacher(cab, options.dataDir);
  const desk = new ReviewDesk(options.dataDir);
  const health = new Health(cab, options.dataDir);
  server.on('request', (request, response) => {
    const address = admitted(request, token);
    if (address) void answer({ request, response, address, teacher, desk, health });
    else refuse(response, 403, CONSOLE_TEXT.refusals.wrongAddress);
  });
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_COMMAND_BYTES });
  server.on('upgrade', (request, socket, head) => {
    if (admitted(request, token) === undefined)
      socket.on('error', () => undefined).end('HTTP/1.1 403 Forbidden\r\n\r\n');
    else sockets.handleUpgrade(request, socket, head, (screen) => linkScreen(screen, cab, teacher));
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`,
    cab,
    teacher,
    async close() {
      for (const screen of sockets.clients) screen.terminate();
      server.close().closeAllConnections();
      await Promise.all([teacher.close(), desk.close()]);
      await cab.close();
      await health.close();
    },
  };
}
