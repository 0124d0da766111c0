import type { GuidanceState } from '../../src/contract/advice.ts';
import type { Target } from '../../src/contract/card.ts';
import type { Outage } from '../../src/contract/messages.ts';
import { DRIVE_TEXT as TEXT } from '../../src/text/drive.ts';

const FAULTS = new Set<GuidanceState | Outage['kind']>([
  'unfamiliar-field',
  'dust-or-glare',
  'too-dark',
  'camera-moved',
  'camera-lost',
  'cannot-see',
]);

export interface StateWords {
  readonly title: string;
  readonly detail: string;
  /** Something is wrong, as against an ordinary pause in the work. */
  readonly isFault: boolean;
}

export function stateWords(state: Exclude<GuidanceState, 'guiding'>, target: Target): StateWords {
  const [title, detail] = state === 'searching' ? TEXT.searching[target] : TEXT.states[state];
  return { title, detail, isFault: FAULTS.has(state) };
}

/** Why there is no frame. With no reason given, it is the main process that has gone quiet. */
export function outageWords(outage: Outage | undefined): StateWords {
  const [title, detail] = outage ? [TEXT.outages[outage.kind], outage.detail] : TEXT.noSignal;
  return { title, detail, isFault: !outage || FAULTS.has(outage.kind) };
}

export const modelTitle = (fileName: string): string => fileName.replace(/\.onnx$/i, '');
