import { writeFile } from 'atomically';
import type { RowTarget } from '../contract/card.ts';
import { aboutFile } from '../contract/errors.ts';
import { mean, rounded } from '../contract/numbers.ts';
import { scramble } from '../contract/random.ts';
import { chosenModel } from '../engine/model-choice.ts';
import type { Model } from '../engine/model-file.ts';
import { Perception } from '../engine/perception.ts';
import { FIRST_TRAINING_SEED } from '../sim/field.ts';
import { ROW_SETS, STAGES, stageField } from '../sim/row-field.ts';
import { runRowTrial } from '../sim/row-loop.ts';
import { printLine, showProgress, table } from './output.ts';
import { eyesOf } from './eyes.ts';
import type { SimulateOptions } from './options.ts';
import { rowReport, rowTable, type RowOutcome, type RowPlan } from './row-report.ts';

const CAMERAS = { both: ['overhead', 'tunnel'], overhead: ['overhead'], tunnel: ['tunnel'] } as const;

/** The harder sets are driven one way only. */
function plansFor({ full, camera }: SimulateOptions): RowPlan[] {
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

export async function simulateRows(model: Model, target: RowTarget, options: SimulateOptions): Promise<void> {
  if (options.report && !/\.html?$/i.test(options.report))
    throw new Error(`${options.report}: the name of a report must end in .html`);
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
  const { report } = options;
  if (report) await aboutFile(report, () => writeFile(report, rowReport(trials, target, options.seed)));
  if (!options.json) return printLine(table(rowTable(trials)));
  const meanErrorM = rounded(mean(trials.map((trial) => trial.meanErrorM)), 4);
  const brief = trials.map((trial) => ({ ...trial, errorsM: undefined }));
  return printLine(
    JSON.stringify({ mode: 'row', target, simulated: true, seed: options.seed, meanErrorM, trials: brief }),
  );
}
