import { useState, type ReactNode } from 'react';
import type { Hint } from '../../src/contract/advice.ts';
import type { Status } from '../../src/contract/messages.ts';
import { RAD_PER_DEG } from '../../src/contract/numbers.ts';
import type { CropSide } from '../../src/contract/sighting.ts';
import { formatDistance, formatLength, lengthParts } from '../../src/contract/units.ts';
import { missedM } from '../../src/guidance/steering.ts';
import { DRIVE_TEXT } from '../../src/text/drive.ts';
import type { LiveFrame } from '../shared/connection.ts';
import { outageWords, stateWords } from '../shared/words.ts';

/** Digits that change with every frame cannot be read. */
const DIGITS_EVERY_MS = 300;

/** Less is within the camera's error, and its side would flicker. */
const MIN_HEADING_DEG = 0.5;
const TEXT = DRIVE_TEXT.hint;

const sideOf = (rightward: number): CropSide => (rightward < 0 ? 'left' : 'right');

function cropEndWords(cropEndM: number, { settings }: Status): string {
  return TEXT.cropEnds(formatDistance(cropEndM, settings.preferences.units));
}

function headingWords(headingRad: number): string {
  const degrees = Math.abs(headingRad / RAD_PER_DEG);
  return degrees < MIN_HEADING_DEG ? TEXT.parallel : TEXT.heading(degrees.toFixed(1), sideOf(-headingRad));
}

function Sign({ lights }: { lights: number }): ReactNode {
  const arrow = lights < 0 ? 'M4 40 48 2v23h68v30H48v23z' : 'M116 40 72 2v23H4v30h68v23z';
  return (
    <svg viewBox="0 0 120 80" aria-hidden>
      <path d={lights === 0 ? 'M60 2 100 44H74v34H46V44H20z' : arrow} fill="currentColor" />
    </svg>
  );
}

function Guiding({ frame, hint, status }: { frame: LiveFrame; hint: Hint; status: Status }): ReactNode {
  const [shown, setShown] = useState({ hint, atMs: frame.capturedAtMs });
  const turned =
    Math.sign(hint.lights) !== Math.sign(shown.hint.lights) ||
    hint.cropSide !== shown.hint.cropSide ||
    hint.basis !== shown.hint.basis;
  if (turned || Math.abs(frame.capturedAtMs - shown.atMs) > DIGITS_EVERY_MS)
    setShown({ hint, atMs: frame.capturedAtMs });
  const { lights, measures, cropSide, basis } = shown.hint;
  const { preferences, machines } = status.settings;
  const small = (lengthM: number): string => formatLength(Math.abs(lengthM), preferences.units, 'small');
  const size =
    measures && lights !== 0 ? lengthParts(Math.abs(measures.steerM), preferences.units, 'small') : undefined;
  const missed = measures && cropSide && machines.length > 0 ? missedM(measures, cropSide, machines[0].geometry) : 0;
  const { cropEndM } = frame.advice;
  const [held, turning] = basis === 'recent' ? [TEXT.steady, TEXT.ease] : [TEXT.onLine, TEXT.steer];
  const words = lights === 0 ? held : turning(sideOf(lights));
  return (
    <section className="hint" data-state="guiding">
      <div className={`verdict ${lights === 0 ? 'good' : 'steer'}`}>
        <h1>{words}</h1>
        <Sign lights={lights} />
        {size && (
          <p className="number">
            {size.number}
            <span>{size.unit}</span>
          </p>
        )}
      </div>
      <ul className="details">
        {basis !== 'set-up' && <li>{TEXT.basis[basis]}</li>}
        {measures && cropSide && (
          <li className={missed > 0.005 ? 'urgent' : ''}>
            {missed > 0.005 ? TEXT.missing(small(missed)) : TEXT.overlap(small(missed))}
          </li>
        )}
        {measures && !cropSide && <li>{TEXT.off(small(measures.offsetM), sideOf(-measures.offsetM))}</li>}
        {measures && cropEndM === undefined && <li>{headingWords(measures.headingRad)}</li>}
        {cropEndM !== undefined && <li className="urgent">{cropEndWords(cropEndM, status)}</li>}
      </ul>
    </section>
  );
}

export function HintCard({ frame, status }: { frame: LiveFrame | undefined; status: Status }): ReactNode {
  const advice = frame?.advice;
  if (frame && advice?.hint) return <Guiding frame={frame} hint={advice.hint} status={status} />;
  const { title, detail, isFault } =
    advice && advice.state !== 'guiding' ? stateWords(advice.state, status.target) : outageWords(status.outage);
  return (
    <section className="hint" data-state={advice?.state ?? status.outage?.kind ?? 'no-signal'}>
      <div className={`verdict words${isFault ? ' fault' : ''}`} role="alert">
        <h1>{title}</h1>
        <p>{advice?.cropEndM === undefined ? detail : cropEndWords(advice.cropEndM, status)}</p>
      </div>
    </section>
  );
}
