// The figures of a comparison: what `compare --json` prints, and its table.
import type { Backend } from '../contract/backends.ts';
import type { Target } from '../contract/card.ts';
import type { ModelCard } from '../readers/model-card.ts';
import { summarise, type Scores } from '../training/scores.ts';
import type { Measured } from './measure.ts';
import { SIGNIFICANCE, anovaOf, lettersOf, sampleOf, type Anova, type Sample } from './statistics.ts';

export interface Entry extends Measured {
  readonly name: string;
  readonly card: ModelCard;
}

interface Measure {
  readonly title: string;
  readonly decimals: number;
  readonly best: 'highest' | 'lowest';
  readonly of: (frame: Measured['frames'][number]) => number | undefined;
}

export const MEASURE_NAMES = ['iou', 'lateralError', 'angularErrorDeg', 'ms'] as const;
type MeasureName = (typeof MEASURE_NAMES)[number];
export const MEASURES: Record<MeasureName, Measure> = {
  iou: { title: 'IoU', decimals: 3, best: 'highest', of: ({ iou }) => iou },
  lateralError: { title: 'lateral error', decimals: 4, best: 'lowest', of: ({ error }) => error?.lateral },
  angularErrorDeg: { title: 'angular error, °', decimals: 2, best: 'lowest', of: ({ error }) => error?.angularDeg },
  ms: { title: 'ms a frame', decimals: 1, best: 'lowest', of: ({ ms }) => ms },
};

type LetteredSample = Sample & { readonly letters?: string };

export interface Conditions {
  readonly target: Target;
  readonly backend: Backend;
  readonly threads: number;
}

export interface Comparison extends Conditions {
  readonly methods: readonly (Scores & {
    readonly name: string;
    readonly trainingSeconds: number | null;
    readonly underTrained: boolean;
    readonly samples: Partial<Record<MeasureName, LetteredSample>>;
  })[];
  readonly anova: Partial<Record<MeasureName, Anova>>;
}

export function comparisonOf(entries: readonly Entry[], conditions: Conditions): Comparison {
  const methods = entries.map(({ name, card, frames }) => ({
    name,
    ...summarise(frames),
    trainingSeconds: card.trainingSeconds ?? null,
    underTrained: 'underTrained' in card && card.underTrained,
    samples: {} as Partial<Record<MeasureName, LetteredSample>>,
  }));
  const anova: Comparison['anova'] = {};
  for (const name of MEASURE_NAMES) {
    const { of, best } = MEASURES[name];
    const groups = entries
      .map(({ frames }, entry) => ({ entry, ...sampleOf(frames.flatMap((frame) => of(frame) ?? [])) }))
      .filter(({ count }) => count > 0);
    const analysis = (anova[name] = anovaOf(groups));
    const letters = analysis && lettersOf(groups, analysis, best);
    for (const [at, { entry, ...sample }] of groups.entries())
      methods[entry].samples[name] = { ...sample, letters: letters?.[at] };
  }
  return { ...conditions, methods, anova };
}

export function sampleText(sample: LetteredSample | undefined, decimals: number): string {
  if (!sample) return '-';
  return `${sample.mean.toFixed(decimals)} ± ${sample.deviation.toFixed(decimals)} ${sample.letters ?? ''}`.trim();
}

function anovaText(anova: Anova | undefined): string {
  if (!anova) return '-';
  return `F ${anova.f.toFixed(1)}, p ${anova.p < 0.001 ? '< 0.001' : anova.p.toFixed(3)}`;
}

/** The first row holds the headings. */
export function comparisonRows({ methods, anova }: Comparison, percent: (share: number | null) => string): string[][] {
  return [
    ['method', 'frames', ...MEASURE_NAMES.map((name) => MEASURES[name].title), 'found', 'misleading', 'training'],
    ...methods.map((method) => [
      method.name + (method.underTrained ? ' *' : ''),
      String(method.frames),
      ...MEASURE_NAMES.map((name) => sampleText(method.samples[name], MEASURES[name].decimals)),
      percent(method.found),
      percent(method.misleading),
      method.trainingSeconds === null ? '-' : `${method.trainingSeconds.toFixed(0)} s`,
    ]),
    ['ANOVA', '', ...MEASURE_NAMES.map((name) => anovaText(anova[name])), '', '', ''],
  ];
}

export function comparisonNotes({ methods, backend, threads }: Comparison): string[] {
  return [
    'Mean ± standard deviation over the frames. Errors are over the lines given, so read them beside "found".',
    `Methods that share a letter do not differ (one-way ANOVA, then least significant difference, p < ${SIGNIFICANCE}); a is best.`,
    `Every method is timed from decoded frame to line, one at a time, on ${backend} with ${threads} thread${threads > 1 ? 's' : ''}.`,
    ...(methods.some(({ underTrained }) => underTrained)
      ? ['* Under-trained: its budget ended before its validation loss had settled, or its trunk was frozen.']
      : []),
  ];
}
