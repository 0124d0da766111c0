import type { RowTarget } from '../contract/card.ts';
import { mean, rounded } from '../contract/numbers.ts';
import { scramble } from '../contract/random.ts';
import { chosenModel } from '../engine/model-choice.ts';
import type { Model } from '../engine/model-file.ts';
import { Perception } from '../engine/perception.ts';
import { FIRST_TRAINING_SEED } from '../sim/field.ts';
import { ROW_SETS, STAGES, stageField, type RowSet } from '../sim/row-field.ts';
import { runRowTrial, type RowTrial, type RowTrialResult } from '../sim/row-loop.ts';
import { percent, printLine, showProgress, table } from './output.ts';
import { eyesOf } from './eyes.ts';
import type { CameraSet, SimulateOptions } from './options.ts';

const CAMERAS = { both: ['overhead', 'tunnel'], overhead: ['overhead'], tunnel: ['tunnel'] } as const;

interface Plan {
  readonly set: RowSet;
  readonly stage: number;
  readonly direction: RowTrial['direction'];
  readonly camera: CameraSet;
}
export type RowOutcome = Plan & RowTrialResult & { readonly name: string; readonly perfectLineErrorM: number };

/** The harder sets are driven one way only. */
function plansFor({ full, camera }: SimulateOptions): Plan[] {
  const stages = STAGES.map((_, index) => index + 1);
  const usual = camera ?? 'both';
  if (!full) return stages.map((stage) => ({ set: 'published', stage, direction: 'out', camera: usual }));
  const cameras = camera ? [camera] : (['overhead', 'tunnel', 'both'] as const);
  return ROW_SETS.flatMap((set) =>
    (set === 'published' ? cameras : [usual]).flatMap((chosen) =>
      stages.flatMap((stage) =>
        (set === 'published' ? (['out', 'back'] as const) : (['out'] as const)).map((direction) => ({
          set,
          stage,
          direction,
          camera: chosen,
        })),
      ),
    ),
  );
}

const millimetres = (lengthM: number): string => `${(1000 * lengthM).toFixed(1)} mm`;

function rowTable(trials: readonly RowOutcome[]): string[][] {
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

export async function simulateRows(model: Model, target: RowTarget, options: SimulateOptions): Promise<void> {
  const plans = plansFor(options);
  const laneModel = target === 'lane' ? model : await chosenModel({ target: 'lane' });
  const overhead = await Perception.start(model, options.backend);
  const tunnel = await Perception.start(laneModel, options.backend).catch((error: unknown) => {
    overhead.close();
    throw error;
  });
  const eyes = { overhead: eyesOf(overhead), tunnel: eyesOf(tunnel) };
  const trials: RowOutcome[] = [];
  try {
    for (const plan of plans) {
      showProgress('Simulating', trials.length, plans.length);
      const { set, stage, direction } = plan;
      const field = stageField(stage, set, scramble(scramble(options.seed) + stage) % FIRST_TRAINING_SEED);
      const cameras = CAMERAS[plan.camera].map((camera) => ({ camera, eyes: eyes[camera] }));
      const perfect = await runRowTrial({ field, target, direction, cameras: [{ camera: cameras[0].camera }] });
      trials.push({
        name: `${set} field, stage ${stage}, ${direction}, ${plan.camera === 'both' ? 'both cameras' : plan.camera}`,
        ...plan,
        ...(await runRowTrial({ field, target, direction, cameras })),
        perfectLineErrorM: perfect.meanErrorM,
      });
    }
  } finally {
    overhead.close();
    tunnel.close();
  }
  if (!options.json) return printLine(table(rowTable(trials)));
  const meanErrorM = rounded(mean(trials.map((trial) => trial.meanErrorM)), 4);
  const brief = trials.map((trial) => ({ ...trial, errorsM: undefined }));
  return printLine(
    JSON.stringify({ mode: 'row', target, simulated: true, seed: options.seed, meanErrorM, trials: brief }),
  );
}
