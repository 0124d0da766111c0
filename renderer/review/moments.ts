// A run's lists, in words: the screen makes buttons of them, and the report lines.
import type { RunView } from '../../src/contract/review.ts';
import type { Units } from '../../src/contract/units.ts';
import { REVIEW_TEXT } from '../../src/text/review.ts';
import { outageWords, stateWords } from '../shared/words.ts';
import { durationWords, sizeWords } from './format.ts';

const TEXT = REVIEW_TEXT.run;

export interface MomentList {
  readonly moments: readonly { readonly timeMs: number; readonly title: string; readonly detail?: string }[];
  readonly ifEmpty: string;
}

export function momentLists(view: RunView, units: Units): Record<'worst' | 'passes' | 'events' | 'notes', MomentList> {
  const worst = view.worst.map(({ timeMs, durationS, offsetM, missedM }) => {
    const offLine = TEXT.offLine(sizeWords(offsetM, units), offsetM > 0);
    const lasting = TEXT.lasting(durationWords(durationS));
    return missedM === undefined
      ? { timeMs, title: offLine, detail: lasting }
      : { timeMs, title: TEXT.missed(sizeWords(missedM, units)), detail: `${offLine} ${lasting}` };
  });
  const passes = view.passes.map(({ fromMs, toMs, cropSide, figures }, index) => ({
    timeMs: fromMs,
    title: TEXT.pass(index + 1, cropSide),
    detail: TEXT.passDetail(durationWords((toMs - fromMs) / 1000), sizeWords(figures.meanOffsetM, units)),
  }));
  const logged = view.events.flatMap(({ timeMs, kind, detail }) => {
    if (kind === 'outage') return { timeMs, ...outageWords(detail) };
    return kind === 'setup' && timeMs === 0 ? [] : { timeMs, title: TEXT.events[kind] };
  });
  const troubles = view.troubles.map(({ fromMs, toMs, state }) => ({
    timeMs: fromMs + 1000,
    title: stateWords(state, view.run.target).title,
    detail: TEXT.lasting(durationWords((toMs - fromMs) / 1000)),
  }));
  return {
    worst: { moments: worst, ifEmpty: view.figures.meanOffsetM === null ? TEXT.noOffsets : TEXT.noWorst },
    passes: { moments: passes, ifEmpty: TEXT.noPasses },
    events: { moments: [...logged, ...troubles].toSorted((a, b) => a.timeMs - b.timeMs), ifEmpty: TEXT.noEvents },
    notes: { moments: view.notes.map(({ timeMs, text }) => ({ timeMs, title: text })), ifEmpty: TEXT.noNotes },
  };
}
