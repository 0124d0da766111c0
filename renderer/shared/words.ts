import type { GuidanceState } from '../../src/contract/advice.ts';
import type { Outage } from '../../src/contract/messages.ts';

export interface StateWords {
  readonly title: string;
  readonly detail: string;
  /** Something is wrong, as against an ordinary pause in the work. */
  readonly isFault?: boolean;
}

export const STATE_WORDS: Record<Exclude<GuidanceState, 'guiding'>, StateWords> = {
  searching: { title: 'No edge', detail: 'Searching for the cut edge.' },
  stopped: { title: 'Stopped', detail: 'Hints return when you move.' },
  reversing: { title: 'Reversing', detail: 'No hints in reverse.' },
  paused: { title: 'Paused', detail: 'Tap Resume for hints.' },
  headland: { title: 'Headland', detail: 'Hints return with the next edge.' },
  'unfamiliar-field': {
    title: 'Unfamiliar field',
    detail: 'Drive by eye. Tap Teach to learn this field.',
    isFault: true,
  },
  'no-field': { title: 'No field', detail: 'The camera does not see a field.' },
  'dust-or-glare': { title: 'Dust or glare', detail: 'Drive by eye until it clears.', isFault: true },
  'too-dark': { title: 'Too dark', detail: 'Switch on the work lights.', isFault: true },
  'camera-moved': {
    title: 'Camera moved',
    detail: 'Check its mount. Then drive on line and tap Zero here.',
    isFault: true,
  },
};

const OUTAGE_TITLES: Record<Outage['kind'], string> = {
  starting: 'Starting',
  'camera-lost': 'Camera lost',
  'video-ended': 'Video ended',
  'cannot-see': 'Cannot see',
};

/** Why there is no frame. With no reason given, it is the main process that has gone quiet. */
export function outageWords(outage: Outage | undefined): StateWords {
  if (!outage) return { title: 'No signal', detail: 'Waiting for a picture. Drive by eye.', isFault: true };
  return {
    title: OUTAGE_TITLES[outage.kind],
    detail: outage.detail,
    isFault: outage.kind === 'camera-lost' || outage.kind === 'cannot-see',
  };
}
