// The row trials as a table, and as a page with plots.
import { linePlot } from '../compare/line-plot.ts';
import { figures, heading, htmlPage, htmlTable, paragraph } from '../compare/page.ts';
import type { RowTarget } from '../contract/card.ts';
import type { RowSet } from '../sim/row-field.ts';
import { STEP_M, type RowTrial, type RowTrialResult } from '../sim/row-loop.ts';
import type { CameraSet } from './options.ts';
import { percent } from './output.ts';

const PLOT_REACH_MM = 150;

export interface RowPlan {
  readonly set: RowSet;
  readonly stage: number;
  readonly direction: RowTrial['direction'];
  readonly camera: CameraSet;
}
export type RowOutcome = RowPlan & RowTrialResult & { readonly name: string; readonly perfectLineErrorM: number };

const millimetres = (lengthM: number): string => `${(1000 * lengthM).toFixed(1)} mm`;

export function rowTable(trials: readonly RowOutcome[]): string[][] {
  return [
    ['simulated trial', 'mean error', 'perfect line', 'guided', 'by tunnel camera', 'lost'],
    ...trials.map((trial) => [
      trial.name,
      millimetres(trial.meanErrorM),
      millimetres(trial.perfectLineErrorM),
      percent(trial.guidedShare),
      percent(trial.tunnelShare),
      trial.lost ? 'yes' : 'no',
    ]),
  ];
}

export function rowReport(trials: readonly RowOutcome[], target: RowTarget, seed: number): string {
  const plots = [...Map.groupBy(trials, ({ set, stage }) => `${set} field, stage ${stage}`)].map(([title, group]) =>
    linePlot(
      title,
      group.map(({ camera, direction, errorsM }) => ({
        label: `${camera}, ${direction}`,
        points: errorsM.map((errorM, step) => [step * STEP_M, 1000 * errorM]),
      })),
      PLOT_REACH_MM,
    ),
  );
  return htmlPage(`Following a ${target}: simulated trials, seed ${seed}`, [
    paragraph('Each trial starts 120 mm off. Its mean error includes that start.'),
    heading('Millimetres off the line, against metres driven'),
    figures(plots),
    heading('Trials'),
    htmlTable(rowTable(trials)),
  ]);
}
