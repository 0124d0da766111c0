import { decodeStill, inspectMedia } from '../capture/media-files.ts';
import { aboutFile } from '../contract/errors.ts';
import type { Picture, Size } from '../contract/picture.ts';
import type { Sighting } from '../contract/sighting.ts';
import { scaledLine } from '../vision/line.ts';
import type { FrameLabels } from './label-file.ts';
import { readMask } from './labelled-frames.ts';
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

export async function readTestFrame(labels: FrameLabels, size: Size): Promise<TestFrame> {
  const { sourceSize, picture } = await aboutFile(labels.image, async () =>
    decodeStill(await inspectMedia(labels.image), { size }),
  );
  const mask = labels.mask === undefined ? undefined : await readMask(labels.mask, sourceSize);
  return {
    picture,
    truth: { size: sourceSize, mask, line: labels.line && scaledLine(labels.line, 1 / sourceSize.width) },
  };
}

export async function scoreFrames(seer: Seer, frames: Iterable<TestFrame>): Promise<FrameScore[]> {
  const scores: FrameScore[] = [];
  for (const { picture, truth } of frames) scores.push(scoreFrame(await seer.see(picture), truth));
  return scores;
}
