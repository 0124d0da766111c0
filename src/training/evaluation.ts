import { decodeStill, inspectMedia } from '../capture/media-files.ts';
import { targetOf, type Target } from '../contract/card.ts';
import { aboutFile } from '../contract/errors.ts';
import type { Picture, Size } from '../contract/picture.ts';
import type { Sighting } from '../contract/sighting.ts';
import { givesMask, type ModelCard } from '../readers/model-card.ts';
import { scaledLine } from '../vision/line.ts';
import type { FrameLabels } from './label-file.ts';
import { readMask, requireCropSide } from './labelled-frames.ts';
import { lanesBeside } from './lanes.ts';
import { scoreFrame, type FrameScore, type Truth } from './scores.ts';

export interface TestFrame {
  /** At the network's size. */
  readonly picture: Picture;
  readonly truth: Truth;
}

export interface Seer {
  see(picture: Picture): Promise<Sighting>;
}

export function canBeScored({ mask, line }: FrameLabels): boolean {
  return mask !== undefined || line !== undefined;
}

/** Where lanes are wanted and the label is a row's, either lane beside that row is right. */
export async function readTestFrame(labels: FrameLabels, size: Size, target: Target = 'edge'): Promise<TestFrame> {
  if (target === 'edge') requireCropSide(labels);
  const { sourceSize, picture } = await aboutFile(labels.image, async () =>
    decodeStill(await inspectMedia(labels.image), { size }),
  );
  const mask = labels.mask === undefined ? undefined : await readMask(labels.mask, sourceSize);
  const marked = labels.line && scaledLine(labels.line, 1 / sourceSize.width);
  const line = marked && target !== 'edge' ? { x0: marked.x0, x1: marked.x1 } : marked;
  const lanes = target === 'lane' && line && mask ? lanesBeside(line, mask) : undefined;
  return { picture, truth: { size: sourceSize, mask, line: lanes ? lanes.at(0) : line, otherLine: lanes?.at(1) } };
}

/** At the model's size and for its target. A model that gives no mask is not scored on one. */
export async function readFrameFor(card: ModelCard, labels: FrameLabels): Promise<TestFrame> {
  const { picture, truth } = await readTestFrame(labels, card.input, targetOf(card));
  return { picture, truth: givesMask(card) ? truth : { ...truth, mask: undefined } };
}

export async function scoreFrames(seer: Seer, frames: Iterable<TestFrame>): Promise<FrameScore[]> {
  const scores: FrameScore[] = [];
  for (const { picture, truth } of frames) scores.push(scoreFrame(await seer.see(picture), truth));
  return scores;
}
