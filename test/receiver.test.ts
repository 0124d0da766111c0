// Positions from an NMEA receiver.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { NmeaReader } from '../src/capture/nmea.ts';
import { checkReceiver } from '../src/capture/receiver.ts';
import { scratchDir, writeFile } from './support/files.ts';
import { query } from './support/runs.ts';
import { recording } from './support/recorder.ts';

const sentence = (body: string) =>
  `$${body}*${Buffer.from(body)
    .reduce((sum, byte) => sum ^ byte, 0)
    .toString(16)
    .padStart(2, '0')}\r\n`;
const RMC = sentence('GNRMC,101500.00,A,5230.00000000,N,00115.00000000,W,3.888,,310727,,,D,V');
const read = (text: string) => new NmeaReader().push(Buffer.from(text, 'latin1'));

test('reads each kind of position, and takes no empty field or lost fix for one', () => {
  expect(read(RMC)).toEqual([
    { latitudeDeg: 52.5, longitudeDeg: -1.25, speedMPerS: expect.closeTo(2, 3), timeOfDayMs: 36_900_000 },
  ]);
  const gns = sentence('GNGNS,101500.00,3330.0,S,15115.0,E,RRNN,12,0.6,10.0,20.0,1.0,0000');
  expect(read(sentence('GPVTG,,T,,M,1.944,N,3.6,K,A') + gns)).toMatchObject([
    { latitudeDeg: -33.5, longitudeDeg: 151.25, speedMPerS: expect.closeTo(1, 3) },
  ]);
  expect(read(sentence('GPVTG,,T,,M,,N,,K,A') + gns)[0].speedMPerS).toBeUndefined();
  const none = [
    'GPGGA,,,,,,0,,,,M,,M,,',
    'GPGGA,101500,,,,,1,,,,M,,M,,',
    'GPRMC,101500,V,5230.0,N,00115.0,W,0,,310727,,,N',
    'GNGNS,101500,5230.0,N,00115.0,W,NN,0,,,,,',
  ];
  expect(read(none.map(sentence).join('') + RMC.replace('5230', '5231'))).toEqual([]);
});

test('finds its sentences among any noise, however the stream is cut, and gives only real places', async () => {
  const field = fc.oneof(
    fc.constantFrom('', 'A', 'N', 'E', '1', '5230.5', '99999.9', '-1', '1e9', '.'),
    fc.stringMatching(/^[\w.]{0,6}$/),
  );
  await fc.assert(
    fc.property(
      fc.uint8Array(),
      fc.integer({ min: 1, max: 90 }),
      fc.constantFrom('GGA', 'RMC', 'GNS', 'GLL', 'VTG'),
      fc.array(field, { maxLength: 15 }),
      (noise, step, kind, fields) => {
        const stream = Buffer.concat([
          noise,
          Buffer.from(RMC),
          noise,
          Buffer.from(sentence([`GP${kind}`, ...fields].join())),
        ]);
        const reader = new NmeaReader();
        const fixes = Array.from({ length: stream.length }, (_, piece) =>
          reader.push(stream.subarray(piece * step, (piece + 1) * step)),
        ).flat();
        expect(fixes[0].latitudeDeg).toBe(52.5);
        expect(fixes.length).toBeLessThan(3);
        expect(fixes.every((fix) => Math.abs(fix.latitudeDeg) <= 90 && Math.abs(fix.longitudeDeg) <= 180)).toBe(true);
      },
    ),
  );
});

test('is checked from a file, and names a port that is not there', async () => {
  const path = writeFile(join(scratchDir(), 'süd feld.nmea'), `# a comment\n${RMC}`);
  expect(await checkReceiver({ kind: 'file', path }, 30_000)).toMatchObject({ fix: { latitudeDeg: 52.5 } });
  expect((await checkReceiver({ kind: 'serial', path: `${path}.absent`, baudRate: 9600 }, 30_000)).fault).toContain(
    '.absent',
  );
});

test('gives a run its positions by UDP, and is never answered', async () => {
  const [finder, sender] = [createSocket('udp4').bind(0, '127.0.0.1'), createSocket('udp4')];
  await once(finder, 'listening');
  const { port } = finder.address();
  finder.close();
  const answers: unknown[] = [];
  sender.on('message', (message) => answers.push(message));
  const { recorder, dataDir } = recording(scratchDir(), { quotaGb: 1, receiver: { kind: 'udp', port } });
  const timer = setInterval(() => sender.send(RMC, port, '127.0.0.1'), 100);
  onTestFinished(() => {
    clearInterval(timer);
    sender.close();
  });
  await expect
    .poll(() => query(dataDir, 'SELECT DISTINCT latitude_deg, longitude_deg FROM positions'))
    .toEqual([[52.5, -1.25]]);
  expect([recorder.status.receiver, answers]).toEqual([{ state: 'fix' }, []]);
});
