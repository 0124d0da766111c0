import { dayOf, type Figures, type RunSummary } from '../../src/contract/review.ts';
import { areaIn, formatLength, type Units } from '../../src/contract/units.ts';
import { REVIEW_TEXT } from '../../src/text/review.ts';

const { figures: HEADINGS, fleet, none } = REVIEW_TEXT;

function hoursMinutesSeconds(seconds: number): [number, number, number] {
  return [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, Math.floor(seconds) % 60];
}

export const durationWords = (seconds: number): string => REVIEW_TEXT.duration(...hoursMinutesSeconds(seconds));

/** As `4:05` or `1:04:05`. */
export function clockWords(timeMs: number): string {
  const parts = hoursMinutesSeconds(timeMs / 1000).map((part) => String(part).padStart(2, '0'));
  return parts.join(':').replace(/^(?:00:)?0?/, '');
}

export const timeOfDay = (date: Date): string => date.toTimeString().slice(0, 5);

export function sizeWords(lengthM: number | null, units: Units): string {
  return lengthM === null ? none : formatLength(Math.abs(lengthM), units, 'small');
}

/** Each figure's heading, and its words. */
export const FIGURE_COLUMNS: readonly (readonly [string, (figures: Figures, units: Units) => string])[] = [
  [HEADINGS.guided, ({ guidedS }) => durationWords(guidedS)],
  [
    HEADINGS.meanOffset,
    ({ meanOffsetM, unzeroed }, units) => sizeWords(meanOffsetM, units) + (unzeroed ? HEADINGS.unzeroedMark : ''),
  ],
  [HEADINGS.p95Offset, ({ p95OffsetM }, units) => sizeWords(p95OffsetM, units)],
  [HEADINGS.overlap, ({ overlapM }, units) => sizeWords(overlapM, units)],
  [HEADINGS.missedStrips, ({ missedStrips }) => String(missedStrips ?? none)],
  [HEADINGS.area, ({ areaM2 }, units) => (areaM2 === null ? none : REVIEW_TEXT.area[units](areaIn(areaM2, units)))],
  [HEADINGS.faults, ({ faults }) => String(faults)],
  [HEADINGS.flags, ({ flags }) => String(flags)],
];

export function runNames({ machine, operator, field }: RunSummary): string {
  return [machine ?? fleet.unnamed.machine, operator ?? fleet.unnamed.operator, field].join(' · ');
}

export function runRemarks({ durationMs, status, videoDropped }: RunSummary): string[] {
  const { statuses, videoDropped: dropped } = REVIEW_TEXT.run;
  return [durationWords(durationMs / 1000), statuses[status], videoDropped ? dropped : ''].filter(Boolean);
}

export function runDetails(run: RunSummary): string {
  const start = new Date(run.startedAt);
  const when = `${dayOf(start)} ${timeOfDay(start)}`;
  return [...(run.simulated ? [REVIEW_TEXT.simulated] : []), when, run.crop, ...runRemarks(run)].join(' · ');
}

/** Without an ending, and fit for any disk. */
export function fileStem(...parts: (string | null | undefined)[]): string {
  return ['cutline', ...parts]
    .join(' ')
    .trim()
    .replaceAll(/[^\p{L}\p{N}]+/gu, '-');
}
