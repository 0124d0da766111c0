// The local server: the screen's files and its socket, for this machine alone and only with the launch token.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { WebSocketServer } from 'ws';
import { aboutFile, causeOf } from '../contract/errors.ts';
import { MAX_COMMAND_BYTES } from '../contract/messages.ts';
import { builtPath } from '../engine/paths.ts';
import { CabConsole, type ConsoleOptions } from './cab-console.ts';
import { linkScreen } from './screen-link.ts';

const HEADERS = {
  'Content-Security-Policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src blob: data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
  'Cache-Control': 'no-store',
};

export interface RunningConsole {
  /** With the token. */
  readonly url: string;
  readonly cab: CabConsole;
  close(): Promise<void>;
}

/** The token goes in each address, not in a cookie, which a browser would send to every other port of this machine. */
async function screenFiles(token: string): Promise<Map<string, { type: string; body: string }>> {
  const read = (name: string): Promise<string> =>
    aboutFile(builtPath('renderer', name), () => readFile(builtPath('renderer', name), 'utf8'));
  const page = (await read('index.html')).replaceAll(/\/console\.(?:js|css)/g, `$&?token=${token}`);
  return new Map([
    ['/', { type: 'text/html', body: page }],
    ['/console.js', { type: 'text/javascript', body: await read('console.js') }],
    ['/console.css', { type: 'text/css', body: await read('console.css') }],
  ]);
}

/** The path asked for, if the request may be served. A foreign Host is DNS rebinding; a foreign Origin, another site. */
function admittedPath({ headers, url = '', socket }: IncomingMessage, token: string): string | undefined {
  const origins = ['127.0.0.1', 'localhost'].map((name) => new URL(`http://${name}:${socket.localPort}`).origin);
  if (
    !origins.includes(`http://${headers.host}`) ||
    (headers.origin !== undefined && !origins.includes(headers.origin))
  )
    return undefined;
  const address = URL.parse(url, origins[0]);
  const given = Buffer.from(address?.searchParams.get('token') ?? '');
  return given.length === token.length && timingSafeEqual(given, Buffer.from(token)) ? address?.pathname : undefined;
}

export async function startConsole(options: ConsoleOptions & { readonly port?: number }): Promise<RunningConsole> {
  const token = randomBytes(24).toString('base64url');
  const files = await screenFiles(token);
  const server = createServer((request, response) => {
    const path = admittedPath(request, token);
    const file = path === undefined ? undefined : files.get(path);
    response.writeHead(file ? 200 : path ? 404 : 403, {
      ...HEADERS,
      'Content-Type': `${file?.type ?? 'text/plain'}; charset=utf-8`,
    });
    response.end(
      file?.body ??
        (path ? 'Not found.\n' : 'Open the address that Cutline printed when it started, token included.\n'),
    );
  });
  await once(server.listen(options.port ?? 0, '127.0.0.1'), 'listening').catch((error: NodeJS.ErrnoException) => {
    throw new Error(`port ${options.port}: ${error.code === 'EADDRINUSE' ? 'already in use' : causeOf(error)}`);
  });
  const cab = await CabConsole.start(options).catch((error: unknown) => {
    server.close();
    throw error;
  });

  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_COMMAND_BYTES });
  server.on('upgrade', (request, socket, head) => {
    if (admittedPath(request, token) === undefined)
      socket.on('error', () => undefined).end('HTTP/1.1 403 Forbidden\r\n\r\n');
    else sockets.handleUpgrade(request, socket, head, (screen) => linkScreen(screen, cab));
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`,
    cab,
    async close() {
      for (const screen of sockets.clients) screen.terminate();
      server.close().closeAllConnections();
      await cab.close();
    },
  };
}
