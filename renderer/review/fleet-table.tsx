import { Fragment, useState, type ReactNode } from 'react';
import { FLEET_KEYS, type Figures, type Fleet, type FleetRow } from '../../src/contract/review.ts';
import type { Units } from '../../src/contract/units.ts';
import { REVIEW_TEXT } from '../../src/text/review.ts';
import { FIGURE_COLUMNS, runRemarks, timeOfDay } from './format.ts';

const TEXT = REVIEW_TEXT.fleet;

interface FiguresProps {
  readonly figures: Figures;
  readonly units: Units;
}

function FigureCells({ figures, units }: FiguresProps): ReactNode {
  return FIGURE_COLUMNS.map(([heading, words]) => (
    <td key={heading} className="figure">
      {words(figures, units)}
    </td>
  ));
}

export function FigureList({ figures, units }: FiguresProps): ReactNode {
  return (
    <dl className="figure-list">
      {FIGURE_COLUMNS.map(([heading, words]) => (
        <div key={heading}>
          <dt>{heading}</dt>
          <dd>{words(figures, units)}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Footnotes({ isUnzeroed }: { isUnzeroed: boolean }): ReactNode {
  return (
    <small className="footnotes">
      {REVIEW_TEXT.figures.estimates} {isUnzeroed && REVIEW_TEXT.figures.unzeroed}
    </small>
  );
}

export const anyUnzeroed = ({ rows }: Fleet): boolean =>
  rows.some(({ runs }) => runs.some(({ figures }) => figures.unzeroed));

interface TableProps {
  readonly fleet: Fleet;
  readonly simulated: boolean;
  readonly units: Units;
  /** Without it, the table is for paper. */
  readonly onOpen?: (runId: string) => void;
}

/** A row of one run opens it; a row of several unfolds. A tap anywhere on a row is a tap on its button. */
export function FleetTable({ fleet, simulated, units, onOpen }: TableProps): ReactNode {
  const [unfoldedId, setUnfoldedId] = useState<string>();
  const choose = ({ runs: [{ id }, ...others] }: FleetRow): void =>
    others.length === 0 ? onOpen?.(id) : setUnfoldedId(unfoldedId === id ? undefined : id);
  return (
    <table className="fleet-table">
      <thead>
        <tr>
          {FLEET_KEYS.map((key) => (
            <th key={key}>{TEXT.keys[key]}</th>
          ))}
          {FIGURE_COLUMNS.map(([heading]) => (
            <th key={heading} className="figure">
              {heading}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {fleet.rows.map((row) => {
          const isUnfolded = row.runs[0].id === unfoldedId;
          return (
            <Fragment key={row.runs[0].id}>
              <tr>
                <td>
                  {onOpen ? (
                    <button
                      type="button"
                      aria-expanded={row.runs.length > 1 ? isUnfolded : undefined}
                      onClick={() => choose(row)}
                    >
                      {row.day}
                      <small>
                        {TEXT.runs(row.runs.length)} {row.runs.length > 1 ? '▾' : '›'}
                      </small>
                    </button>
                  ) : (
                    row.day
                  )}
                </td>
                {FLEET_KEYS.slice(1).map((key) => (
                  <td key={key}>{row[key] || TEXT.unnamed[key]}</td>
                ))}
                <FigureCells figures={row.figures} units={units} />
              </tr>
              {isUnfolded &&
                row.runs.map((run) => (
                  <tr key={run.id} className="run-row">
                    <td colSpan={FLEET_KEYS.length}>
                      <button type="button" onClick={() => onOpen?.(run.id)}>
                        {[timeOfDay(new Date(run.startedAt)), ...runRemarks(run)].join(' · ')} ›
                      </button>
                    </td>
                    <FigureCells figures={run.figures} units={units} />
                  </tr>
                ))}
            </Fragment>
          );
        })}
      </tbody>
      <tfoot>
        <tr>
          <th colSpan={FLEET_KEYS.length}>{simulated ? TEXT.simulatedTotal : TEXT.total}</th>
          <FigureCells figures={fleet.total} units={units} />
        </tr>
      </tfoot>
    </table>
  );
}
