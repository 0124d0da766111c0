// Which frames to mark, and which to keep out of training so that a new model can be checked.
import { isMarked } from '../contract/marks.ts';
import { mean } from '../contract/numbers.ts';
import type { TeachFrame } from '../contract/teaching.ts';

/** In this time a combine moves on by the length of the nearest stretch of field in view. */
export const NEIGHBOUR_MS = 3000;
/** Photographs have no clock: they are neighbours if their thumbnails differ by fewer levels than this. */
const NEIGHBOUR_LEVELS = 3;
const KEPT_OUT_SHARE = 0.25;
/** Until this many are marked, variety teaches more than doubt. */
const VARIED_FRAMES = 3;

type Seen = Pick<TeachFrame, 'origin' | 'clip' | 'timeMs' | 'thumbnail' | 'confidence'>;

function difference(first: Seen, second: Seen): number {
  return mean(first.thumbnail.map((level, at) => Math.abs(level - second.thumbnail[at])));
}

export function areNeighbours(first: Seen, second: Seen): boolean {
  if (first.origin === 'photo' && second.origin === 'photo') return difference(first, second) < NEIGHBOUR_LEVELS;
  return first.clip === second.clip && Math.abs(first.timeMs - second.timeMs) < NEIGHBOUR_MS;
}

/** Up to `count`, none a neighbour of another or of one in hand: the most varied first, then those the model is least sure of. */
export function suggestFrames<Frame extends Seen>(
  candidates: readonly Frame[],
  inHand: readonly Seen[],
  count: number,
): Frame[] {
  const chosen: Frame[] = [];
  let open = candidates.filter((candidate) => !inHand.some((other) => areNeighbours(candidate, other)));
  while (open.length > 0 && chosen.length < count) {
    const known = [...inHand, ...chosen];
    const merits = open.map((frame) =>
      known.length < VARIED_FRAMES
        ? Math.min(255, ...known.map((other) => difference(frame, other)))
        : -frame.confidence,
    );
    const best = open[merits.lastIndexOf(Math.max(...merits))];
    chosen.push(best);
    open = open.filter((frame) => !areNeighbours(frame, best));
  }
  return chosen;
}

/** About a quarter of the marked frames are kept out, newest first, in whole groups of neighbours. */
export function splitForCheck(frames: readonly TeachFrame[]): {
  training: TeachFrame[];
  keptOut: TeachFrame[];
  unseen: TeachFrame[];
} {
  const marked = frames.filter(isMarked);
  let groups: TeachFrame[][] = [];
  for (const frame of marked) {
    const touching = groups.filter((group) => group.some((other) => areNeighbours(frame, other)));
    groups = [...groups.filter((group) => !touching.includes(group)), [...touching.flat(), frame]];
  }
  const keptOut: TeachFrame[] = [];
  for (const group of groups.toReversed()) {
    const showsAnEdge = group.some(
      ({ line, mask, boxes = [], polygons = [] }) =>
        line ?? mask ?? new Set([...boxes, ...polygons].map((shape) => shape.class)).size > 1,
    );
    const enough = keptOut.length >= Math.max(1, Math.floor(KEPT_OUT_SHARE * marked.length));
    if (showsAnEdge && !enough && keptOut.length + group.length <= marked.length / 2) keptOut.push(...group);
  }
  const training = marked.filter((frame) => !keptOut.includes(frame));
  const unmarked = frames.filter((frame) => !isMarked(frame) && !training.some((other) => areNeighbours(frame, other)));
  return { training, keptOut, unseen: [...keptOut, ...unmarked] };
}
