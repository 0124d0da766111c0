// What goes on paper.
import type { ReactNode } from 'react';
import type { FleetFilter, RunView } from '../../src/contract/review.ts';
import type { Units } from '../../src/contract/units.ts';
import { REVIEW_TEXT } from '../../src/text/review.ts';
import { useAnswer } from './api.ts';
import { Histogram, TimeCharts } from './charts.tsx';
import { FigureList, FleetTable, Footnotes, anyUnzeroed } from './fleet-table.tsx';
import { clockWords, runDetails, runNames } from './format.ts';
import { momentLists } from './moments.ts';
import { TrackPlot } from './track-plot.tsx';

export function FleetReport({ filter, units }: { filter: FleetFilter; units: Units }): ReactNode {
  const { answer: fleet, fault } = useAnswer({ name: 'fleet', filter, maxRows: Number.MAX_SAFE_INTEGER });
  if (!fleet) return <p>{fault ?? REVIEW_TEXT.loading}</p>;
  return (
    <>
      <h1>{[REVIEW_TEXT.exports.reportTitle, ...(filter.simulated ? [REVIEW_TEXT.simulated] : [])].join(' · ')}</h1>
      <FleetTable fleet={fleet} simulated={filter.simulated} units={units} />
      <Footnotes isUnzeroed={anyUnzeroed(fleet)} />
    </>
  );
}

export function RunReport({ view, units }: { view: RunView; units: Units }): ReactNode {
  const { run, figures, histogram, track } = view;
  const lists = momentLists(view, units);
  return (
    <>
      <h1>{runNames(run)}</h1>
      <p>{runDetails(run)}</p>
      <FigureList figures={figures} units={units} />
      <Footnotes isUnzeroed={figures.unzeroed} />
      <TimeCharts runId={run.id} fromMs={0} toMs={run.durationMs} units={units} />
      <div className="side-by-side">
        <Histogram bars={histogram} units={units} />
        {track.length > 0 && <TrackPlot track={track} units={units} />}
      </div>
      {(['worst', 'notes', 'events', 'passes'] as const).map((key) => (
        <section key={key}>
          <h2>{REVIEW_TEXT.run.tabs[key]}</h2>
          {lists[key].moments.length === 0 && <p>{lists[key].ifEmpty}</p>}
          {lists[key].moments.map(({ timeMs, title, detail }, index) => (
            <p key={index}>
              <time>{clockWords(timeMs)}</time> {title} <small>{detail}</small>
            </p>
          ))}
        </section>
      ))}
    </>
  );
}
