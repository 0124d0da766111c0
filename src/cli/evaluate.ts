import { workingAhead } from '../capture/ahead.ts';
import { chosenModel } from '../engine/model-choice.ts';
import { Perception } from '../engine/perception.ts';
import { canBeScored, readFrameFor } from '../training/evaluation.ts';
import { readLabelSet } from '../training/label-file.ts';
import { scoreFrame, summarise, type FrameScore, type Scores } from '../training/scores.ts';
import type { ModelOptions } from './options.ts';
import { printLine, reportFault, scoreTable, showProgress } from './output.ts';

async function scoreLabelFile(path: string, perception: Perception): Promise<FrameScore[]> {
  const frames = (await readLabelSet(path)).frames.filter(canBeScored);
  if (frames.length === 0) throw new Error(`${path}: no frame has a mask or a line to score against`);
  const { card } = perception.model;
  const scores: FrameScore[] = [];
  for await (const [, read] of workingAhead(frames, (labels) => readFrameFor(card, labels))) {
    if (read.status === 'rejected') reportFault(read.reason);
    else {
      const { picture, truth } = read.value;
      scores.push(scoreFrame((await perception.see(picture)).sighting, truth));
    }
    showProgress(path, scores.length, frames.length);
  }
  return scores;
}

export async function evaluate(paths: readonly string[], options: ModelOptions & { json?: boolean }): Promise<void> {
  const perception = await Perception.start(await chosenModel(options), options.backend);
  const everyScore: FrameScore[][] = [];
  const files: Record<string, Scores> = {};
  for (const path of new Set(paths)) {
    const scores = await scoreLabelFile(path, perception).catch(reportFault);
    if (!scores?.length) continue;
    everyScore.push(scores);
    files[path] = summarise(scores);
  }
  perception.close();
  if (everyScore.length === 0) return;
  const all = summarise(everyScore.flat());
  if (options.json) await printLine(JSON.stringify({ ...all, backend: perception.backend, files }));
  else await printLine(scoreTable(everyScore.length > 1 ? { ...files, all } : files));
}
