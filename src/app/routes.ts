// What the local server answers, once a request has been admitted.
import { createWriteStream } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createRequire } from 'node:module';
import { dirname, extname, join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { listSerialPorts } from '../capture/receiver.ts';
import { inScratchDir } from '../capture/scratch.ts';
import { checked } from '../contract/checked.ts';
import { aboutFile, causeOf } from '../contract/errors.ts';
import { MAX_COMMAND_BYTES } from '../contract/messages.ts';
import { MAX_BUNDLE_BYTES, exportSchema, questionSchema } from '../contract/review.ts';
import { momentOriginSchema } from '../contract/teaching.ts';
import { checkSize } from '../engine/files.ts';
import { MAX_MODEL_BYTES } from '../engine/model-file.ts';
import { builtPath } from '../engine/paths.ts';
import { MAX_ARCHIVE_BYTES, exportLabels } from '../training/label-archive.ts';
import type { Health } from './health.ts';
import type { ReviewDesk } from './review-desk.ts';
import type { Teacher } from './teacher.ts';

const MAX_VIDEO_BYTES = 8_000_000_000;
const MAX_MOMENT_BYTES = 20_000_000;
const HEADERS = {
  'Content-Security-Policy':
    "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self' blob: data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
  'Cache-Control': 'no-store',
};
const TEXT = 'text/plain; charset=utf-8';
const SCRIPT = 'text/javascript; charset=utf-8';
const MSGPACK = 'application/msgpack';
const EXPORT_TYPES = {
  csv: 'text/csv; charset=utf-8',
  table: 'text/csv; charset=utf-8',
  geojson: 'application/geo+json',
  clip: 'video/mp4',
  bundle: 'application/zip',
};

export interface Exchange {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  readonly address: URL;
  readonly teacher: Teacher;
  readonly desk: ReviewDesk;
  readonly health: Health;
}

type Route = (exchange: Exchange, name: string) => Promise<[type: string, body: Uint8Array | string | Readable]>;

const runtimeFile = (name: string): Promise<Buffer> =>
  readFile(join(dirname(createRequire(import.meta.url).resolve('onnxruntime-web')), name));

/** Node reads no more of a body than its stated length. */
function lengthWithin({ headers }: IncomingMessage, limitBytes: number): number {
  const bytes = Number(headers['content-length']);
  checkSize(bytes, limitBytes);
  return bytes;
}

function bodyWithin(request: IncomingMessage, limitBytes: number): Promise<Buffer> {
  lengthWithin(request, limitBytes);
  return buffer(request);
}

async function receiveFile({ request, teacher }: Exchange, name: string): Promise<string> {
  const limitBytes = /\.onnx$/i.test(name)
    ? MAX_MODEL_BYTES
    : /\.zip$/i.test(name)
      ? MAX_ARCHIVE_BYTES
      : MAX_VIDEO_BYTES;
  lengthWithin(request, limitBytes);
  return inScratchDir(async (folder) => {
    const path = join(
      folder,
      `import${extname(name)
        .replaceAll(/[^.\w]/g, '')
        .slice(0, 8)}`,
    );
    await pipeline(request, createWriteStream(path));
    return await teacher.importFile(path, name);
  });
}

/** `name` comes from the query. */
const ROUTES: Partial<Record<string, Route>> = {
  // The token goes in each address, not in a cookie, which a browser would send to every other port of this machine.
  'GET /': async ({ address }) => {
    const page = await readFile(builtPath('renderer', 'index.html'), 'utf8');
    return [
      'text/html; charset=utf-8',
      page.replaceAll(/\/console\.(?:js|css)/g, `$&?token=${address.searchParams.get('token')}`),
    ];
  },
  'GET /console.js': async () => [SCRIPT, await readFile(builtPath('renderer', 'console.js'))],
  'GET /console.css': async () => ['text/css; charset=utf-8', await readFile(builtPath('renderer', 'console.css'))],
  'GET /runtime.js': async () => [SCRIPT, await runtimeFile('ort.webgpu.bundle.min.mjs')],
  'GET /runtime.wasm': async () => ['application/wasm', await runtimeFile('ort-wasm-simd-threaded.asyncify.wasm')],
  'GET /frame': async ({ teacher: { store } }, id) => [
    'image/jpeg',
    await readFile(join(store.folder, 'images', `${store.frame(id).id}.jpg`)),
  ],
  'GET /model': async ({ teacher }, name) => ['application/octet-stream', (await teacher.model(name)).bytes],
  'GET /card': async ({ teacher }, name) => ['application/json', JSON.stringify((await teacher.model(name)).card)],
  'GET /labels': async ({ teacher }) => ['application/zip', await exportLabels(teacher.store)],
  'GET /check-up': async ({ health }) => ['application/json', JSON.stringify(await health.checkUp())],
  'GET /support': async ({ health }) => ['application/zip', await health.supportBundle()],
  'POST /import': async (exchange, name) => [TEXT, await aboutFile(name, () => receiveFile(exchange, name))],
  'GET /serial-ports': async () => ['application/json', JSON.stringify(await listSerialPorts().catch(() => []))],
  'POST /review': async ({ request, desk }) => {
    const question: unknown = JSON.parse(String(await bodyWithin(request, MAX_COMMAND_BYTES)));
    return [MSGPACK, await desk.ask(checked(questionSchema, question))];
  },
  'GET /review/export': async ({ desk }, json) => {
    const order = checked(exportSchema, JSON.parse(json));
    return [EXPORT_TYPES[order.name], await desk.export(order)];
  },
  'POST /review/import': async ({ request, desk }, name) => [
    MSGPACK,
    await aboutFile(name, () =>
      desk.alone({ kind: 'import', bytes: lengthWithin(request, MAX_BUNDLE_BYTES) }, request),
    ),
  ],
  'POST /review/sample': async ({ desk }, index) => [
    MSGPACK,
    await desk.alone({ kind: 'sample', index: Number.parseInt(index, 10) || 0 }),
  ],
  'POST /review/teach': async ({ request, teacher }, json) => {
    await teacher.addMoment(await bodyWithin(request, MAX_MOMENT_BYTES), checked(momentOriginSchema, JSON.parse(json)));
    return [TEXT, ''];
  },
};

export function refuse(response: ServerResponse, status: number, reason: string): void {
  response.writeHead(status, { ...HEADERS, 'Content-Type': TEXT }).end(reason);
}

export async function answer(exchange: Exchange): Promise<void> {
  const { request, response, address } = exchange;
  const route = ROUTES[`${request.method} ${address.pathname}`];
  if (!route) return refuse(response, 404, 'Not found.');
  try {
    const [type, body] = await route(exchange, address.searchParams.get('name') ?? '');
    response.writeHead(200, { ...HEADERS, 'Content-Type': type });
    // A stream that fails breaks the connection, so that the browser keeps no part of a file as the whole.
    if (body instanceof Readable) await pipeline(body, response).catch(() => undefined);
    else response.end(body);
  } catch (error) {
    refuse(response, 422, causeOf(error));
    request.unpipe().resume();
  }
}
