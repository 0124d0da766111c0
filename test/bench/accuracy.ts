import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { openReader } from '../../src/engine/session.ts';
import { readModel } from '../../src/engine/model-file.ts';
import { SHIPPED_EDGE_MODEL } from '../../src/engine/paths.ts';
import { readTestFrame, scoreFrames } from '../../src/training/evaluation.ts';
import { isKeptOut } from '../../src/training/general-model.ts';
import { readLabelSet } from '../../src/training/label-file.ts';
import { summarise } from '../../src/training/scores.ts';
import { simulatedFrames } from '../../src/training/test-frames.ts';
import { percent, report } from './report.ts';

/** `photoDir` holds a folder for each field that the shipped model was trained on, each with its `all.json`. */
export async function benchAccuracy(photoDir: string | undefined) {
  const model = await readModel(SHIPPED_EDGE_MODEL);
  const reader = await openReader(model, 'cpu');
  if (photoDir) {
    const frames = [];
    for (const field of readdirSync(photoDir)) {
      const { frames: labels } = await readLabelSet(join(photoDir, field, 'all.json'));
      for (const frame of labels.filter(isKeptOut)) frames.push(await readTestFrame(frame, model.card.input));
    }
    const scores = summarise(await scoreFrames(reader, frames));
    report(`${frames.length} kept-out photographs: IoU`, scores.iou, '', ['≥', 0.9]);
    report('  found', percent(scores.found), ' %', ['≥', 90]);
    report(`  misleading, of ${scores.lines} lines`, percent(scores.misleading), ' %', ['≤', 5]);
    report('  lateral error', scores.lateralError, '');
    report('  angular error', scores.angularErrorDeg, '°');
  } else {
    report('kept-out photographs: not run, as --photos was not given', null, '');
  }
  const scores = summarise(await scoreFrames(reader, simulatedFrames(900_000, 200)));
  report('200 simulated cab views: IoU', scores.iou, '', ['≥', 0.97]);
  report('  found', percent(scores.found), ' %');
  report('  misleading', percent(scores.misleading), ' %');
  report('  lateral error', scores.lateralError, '', ['≤', 0.013]);
  report('  angular error', scores.angularErrorDeg, '°', ['≤', 2]);
}
