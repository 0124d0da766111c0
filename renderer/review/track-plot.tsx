// The run from above, with no map under it, coloured by offset.
import { useMemo, type PointerEvent, type ReactNode } from 'react';
import type { TrackPoint } from '../../src/contract/review.ts';
import { formatDistance, type Units } from '../../src/contract/units.ts';
import { REVIEW_TEXT } from '../../src/text/review.ts';
import { placeOf } from '../shared/live-picture.tsx';
import { sizeWords } from './format.ts';

const TEXT = REVIEW_TEXT.run;
const SIDE = 1000;
const MIN_EXTENT_M = 20;
/** Blue, orange and red are told apart with any colour vision, and the worse lines are the wider. */
const BANDS = [
  { fromM: -Infinity, colour: '#9aa297', width: 5 },
  { fromM: 0, colour: '#2b7bba', width: 9 },
  { fromM: 0.1, colour: '#f0a020', width: 13 },
  { fromM: 0.25, colour: '#d0201a', width: 17 },
];

function laidOut(track: readonly TrackPoint[]): { extentM: number; places: [number, number][]; paths: string[] } {
  const [east, north] = (['eastM', 'northM'] as const).map((axis) => {
    const values = track.map((point) => point[axis]).toSorted((first, second) => first - second);
    const [low, high] = [values[0], values[values.length - 1]];
    return { middleM: (low + high) / 2, spanM: high - low };
  });
  const extentM = 1.1 * Math.max(MIN_EXTENT_M, east.spanM, north.spanM);
  const scaled = (lengthM: number): number => Math.round(SIDE * (0.5 + lengthM / extentM));
  const places = track.map(({ eastM, northM }): [number, number] => [
    scaled(eastM - east.middleM),
    scaled(north.middleM - northM),
  ]);
  const paths = BANDS.map(() => '');
  for (const [index, { offsetM, joined }] of track.entries()) {
    const band = offsetM === null ? 0 : BANDS.findLastIndex(({ fromM }) => Math.abs(offsetM) >= fromM);
    paths[band] += `M${places[joined ? index - 1 : index].join()}L${places[index].join()}`;
  }
  return { extentM, places, paths };
}

interface TrackProps {
  readonly track: readonly TrackPoint[];
  readonly units: Units;
  readonly timeMs?: number;
  readonly onSeek?: (timeMs: number) => void;
}

export function TrackPlot({ track, units, timeMs = -1, onSeek }: TrackProps): ReactNode {
  const { extentM, places, paths } = useMemo(() => laidOut(track), [track]);
  const now = places[track.findLastIndex((point) => point.timeMs <= timeMs)];
  const seekNearest = (event: PointerEvent): void => {
    const { x, y } = placeOf(event);
    const distances = places.map(([placeX, placeY]) => Math.hypot(placeX - SIDE * x, placeY - SIDE * y));
    onSeek?.(track[distances.indexOf(distances.reduce((least, distance) => Math.min(least, distance)))].timeMs);
  };
  return (
    <figure className="track">
      <svg viewBox={`0 0 ${SIDE} ${SIDE}`} fill="none" strokeLinecap="round" onPointerDown={seekNearest} aria-hidden>
        {BANDS.map(({ colour, width }, band) => (
          <path key={colour} d={paths[band]} stroke={colour} strokeWidth={width} />
        ))}
        {now && <circle cx={now[0]} cy={now[1]} r={24} stroke="var(--ink)" strokeWidth={10} />}
      </svg>
      <figcaption>
        <span>{TEXT.track(formatDistance(extentM, units))}</span>
        {BANDS.map(({ fromM, colour }) => (
          <span key={colour}>
            <i style={{ background: colour }} />
            {fromM < 0 ? TEXT.unguided : fromM === 0 ? TEXT.onLine : TEXT.atLeast(sizeWords(fromM, units))}
          </span>
        ))}
      </figcaption>
    </figure>
  );
}
