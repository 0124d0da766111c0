import { memo, type PointerEvent, type ReactNode } from 'react';
import { Area, AreaChart, Bar, BarChart, ReferenceLine, XAxis, YAxis } from 'recharts';
import { RAD_PER_DEG } from '../../src/contract/numbers.ts';
import type { ChartPoint, RunView, Span } from '../../src/contract/review.ts';
import { formatLength, type Units } from '../../src/contract/units.ts';
import { REVIEW_TEXT } from '../../src/text/review.ts';
import { placeOf } from '../shared/live-picture.tsx';
import { useObserved } from '../shared/observable.ts';
import { useAnswer } from './api.ts';
import { clockWords, sizeWords } from './format.ts';
import type { Player } from './player.ts';

const TEXT = REVIEW_TEXT.run;
/** The style sheet leaves the same room, so that the playhead lies on the charts' own time axis. */
const AXIS_PX = 76;
const AXIS_STYLE = { stroke: 'var(--line)', tick: { fill: 'var(--soft-ink)', fontSize: 14 } };
type Series = keyof typeof TEXT.charts;

/** Even about zero, in whole steps, and wide enough for every peak. */
function evenRange(points: readonly ChartPoint[], series: Series, step: number): [number, number] {
  const peak = Math.max(step, ...points.flatMap((point) => point[series] ?? []).map(Math.abs));
  const bound = step * Math.ceil(peak / step);
  return [-bound, bound];
}

/** Each is a band from the lowest value to the highest, which thins to a line as it is zoomed. */
export const TimeCharts = memo(function TimeCharts({
  runId,
  fromMs,
  toMs,
  units,
}: Span & { runId: string; units: Units }): ReactNode {
  const { answer: points = [] } = useAnswer({ name: 'charts', runId, fromMs, toMs });
  const charts: [Series, [number, number], (value: number) => string][] = [
    ['offsetM', evenRange(points, 'offsetM', 0.1), (offsetM) => formatLength(offsetM, units, 'small')],
    ['headingRad', evenRange(points, 'headingRad', RAD_PER_DEG), (rad) => `${Math.round(rad / RAD_PER_DEG)}°`],
    ['confidence', [0, 1], (share) => `${100 * share} %`],
  ];
  return charts.map(([series, domain, words]) => (
    <figure key={series} className={`time-chart ${series}`}>
      <figcaption>{TEXT.charts[series]}</figcaption>
      <AreaChart responsive data={points} accessibilityLayer={false} margin={{ top: 8, right: 0, bottom: 8, left: 0 }}>
        <XAxis
          dataKey="timeMs"
          type="number"
          domain={[fromMs, toMs]}
          allowDataOverflow
          hide={series !== 'confidence'}
          ticks={[0.1, 0.3, 0.5, 0.7, 0.9].map((share) => fromMs + share * (toMs - fromMs))}
          tickFormatter={clockWords}
          height={16}
          {...AXIS_STYLE}
        />
        <YAxis domain={domain} ticks={domain} interval={0} tickFormatter={words} width={AXIS_PX} {...AXIS_STYLE} />
        {series !== 'confidence' && <ReferenceLine y={0} stroke="var(--line)" />}
        <Area
          dataKey={series}
          stroke="var(--ink)"
          fill="var(--ink)"
          strokeWidth={1.5}
          activeDot={false}
          isAnimationActive={false}
        />
      </AreaChart>
    </figure>
  ));
});

/** Lies over the charts, and takes a finger to any moment of them. */
export function Playhead({
  player,
  span: { fromMs, toMs },
  view,
}: {
  player: Player;
  span: Span;
  view: RunView;
}): ReactNode {
  const leftOf = (timeMs: number): { left: string } => ({ left: `${(100 * (timeMs - fromMs)) / (toMs - fromMs)}%` });
  const scrub = (event: PointerEvent): void => {
    if (event.buttons > 0) player.seek(fromMs + placeOf(event).x * (toMs - fromMs));
  };
  return (
    <div className="playhead" onPointerDown={scrub} onPointerMove={scrub} aria-hidden>
      {view.events.map(({ kind, timeMs }, index) => kind === 'flag' && <b key={index} style={leftOf(timeMs)} />)}
      <i style={leftOf(useObserved(player.timeMs))} />
    </div>
  );
}

export function Histogram({ bars, units }: { bars: RunView['histogram']; units: Units }): ReactNode {
  const words = (offsetM: number): string =>
    offsetM === 0 ? '0' : `${sizeWords(offsetM, units)} ${offsetM > 0 ? TEXT.left : TEXT.right}`;
  return (
    <figure className="histogram">
      <figcaption>{TEXT.histogram}</figcaption>
      <BarChart responsive data={bars.toReversed()} accessibilityLayer={false} barCategoryGap={1}>
        <XAxis
          dataKey="offsetM"
          ticks={[3, 10, 17].map((bar) => bars[bar].offsetM)}
          interval={0}
          tickFormatter={words}
          {...AXIS_STYLE}
        />
        <YAxis allowDecimals={false} width="auto" {...AXIS_STYLE} />
        <Bar dataKey="seconds" fill="var(--ink)" isAnimationActive={false} />
      </BarChart>
    </figure>
  );
}
