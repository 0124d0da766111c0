import { targetOf } from '../contract/card.ts';
import { mean, rounded } from '../contract/numbers.ts';
import { scramble } from '../contract/random.ts';
import { chosenModel } from '../engine/model-choice.ts';
import { Perception } from '../engine/perception.ts';
import { runTrial, type TrialResult } from '../sim/closed-loop.ts';
import { FIRST_TRAINING_SEED } from '../sim/field.ts';
import { ALL_SCENARIOS, QUICK_SCENARIOS, scenarioOf } from '../sim/scenarios.ts';
import { eyesOf } from './eyes.ts';
import type { SimulateOptions } from './options.ts';
import { percent, printLine, showProgress, table } from './output.ts';
import { simulateRows } from './simulate-rows.ts';

const centimetres = (lengthM: number): string => `${(100 * lengthM).toFixed(1)} cm`;

export async function simulate(options: SimulateOptions): Promise<void> {
  const model = await chosenModel(options);
  const target = targetOf(model.card);
  if (target !== 'edge') return simulateRows(model, target, options);
  if (options.camera ?? options.report) throw new Error('--camera and --report are for --mode row');
  const perception = await Perception.start(model, options.backend);
  const eyes = eyesOf(perception);
  const names = options.full ? ALL_SCENARIOS : QUICK_SCENARIOS;
  const trials: (TrialResult & { name: string; headerWidthM: number; perfectLineErrorM: number })[] = [];
  try {
    for (const name of names) {
      showProgress('Simulating', trials.length, names.length);
      // Both hurried trials are in one field, so that they show what "zero here" does.
      const place = ALL_SCENARIOS.findIndex((other) => name.startsWith(other));
      const scenario = scenarioOf(name, scramble(scramble(options.seed) + place) % FIRST_TRAINING_SEED);
      const perfectLineErrorM = (await runTrial(scenario)).meanErrorM;
      trials.push({
        name,
        headerWidthM: scenario.rig.headerWidthM,
        ...(await runTrial(scenario, eyes)),
        perfectLineErrorM,
      });
    }
  } finally {
    perception.close();
  }
  const meanErrorM = rounded(mean(trials.map((trial) => trial.meanErrorM)), 4);
  if (options.json)
    return printLine(JSON.stringify({ mode: 'edge', simulated: true, seed: options.seed, meanErrorM, trials }));
  return printLine(
    table([
      [
        'simulated trial',
        'mean error',
        'perfect line',
        'worst',
        'guided',
        'true offsets',
        'wrong side',
        'regained',
        'lost',
      ],
      ...trials.map((trial) => [
        trial.name,
        centimetres(trial.meanErrorM),
        centimetres(trial.perfectLineErrorM),
        centimetres(trial.maxErrorM),
        percent(trial.guidedShare),
        percent(trial.trueOffsetShare),
        `${trial.wrongSideFrames} of ${trial.framesClearlyOff}`,
        `${trial.regainS.toFixed(1)} s`,
        trial.lost ? 'yes' : 'no',
      ]),
    ]),
  );
}
