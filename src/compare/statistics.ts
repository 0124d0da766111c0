import fCdf from '@stdlib/stats-base-dists-f-cdf';
import tQuantile from '@stdlib/stats-base-dists-t-quantile';
import { mean, sum } from '../contract/numbers.ts';

export const SIGNIFICANCE = 0.05;

export interface Sample {
  readonly count: number;
  readonly mean: number;
  /** The sample's standard deviation; 0 for one value. */
  readonly deviation: number;
}

export interface Anova {
  readonly f: number;
  readonly p: number;
  readonly freedomBetween: number;
  readonly freedomWithin: number;
  readonly meanSquareWithin: number;
}

export function sampleOf(values: readonly number[]): Sample {
  const centre = mean(values);
  const squares = sum(values.map((value) => (value - centre) ** 2));
  return { count: values.length, mean: centre, deviation: Math.sqrt(squares / Math.max(1, values.length - 1)) };
}

/** One-way. There is none for a single group, or where no group has two values. */
export function anovaOf(groups: readonly Sample[]): Anova | undefined {
  const total = sum(groups.map(({ count }) => count));
  const [freedomBetween, freedomWithin] = [groups.length - 1, total - groups.length];
  if (freedomBetween < 1 || freedomWithin < 1) return undefined;
  const grandMean = sum(groups.map((group) => group.count * group.mean)) / total;
  const meanSquareBetween = sum(groups.map((group) => group.count * (group.mean - grandMean) ** 2)) / freedomBetween;
  const meanSquareWithin = sum(groups.map(({ count, deviation }) => (count - 1) * deviation ** 2)) / freedomWithin;
  const f = groups.every((group) => group.mean === groups[0].mean) ? 0 : meanSquareBetween / meanSquareWithin;
  return { f, p: 1 - fCdf(f, freedomBetween, freedomWithin), freedomBetween, freedomWithin, meanSquareWithin };
}

export function leastSignificantDifference(anova: Anova, first: Sample, second: Sample): number {
  const t = tQuantile(1 - SIGNIFICANCE / 2, anova.freedomWithin);
  return t * Math.sqrt(anova.meanSquareWithin * (1 / first.count + 1 / second.count));
}

/**
 * Two groups share a letter unless the ANOVA is significant and they are more than the least significant difference
 * apart. The best group has `a`. Groups of unequal size can need a letter that skips a neighbour, so every significant
 * pair splits the sets that hold both.
 */
export function lettersOf(groups: readonly Sample[], anova: Anova, best: 'highest' | 'lowest'): string[] {
  const ranked = groups.toSorted((first, second) => (first.mean - second.mean) * (best === 'lowest' ? 1 : -1));
  let sets = [ranked];
  for (const [rank, first] of ranked.entries()) {
    for (const second of ranked.slice(rank + 1)) {
      const isApart = Math.abs(first.mean - second.mean) > leastSignificantDifference(anova, first, second);
      if (anova.p >= SIGNIFICANCE || !isApart) continue;
      const split = sets.flatMap((set) =>
        set.includes(first) && set.includes(second)
          ? [second, first].map((left) => set.filter((group) => group !== left))
          : [set],
      );
      sets = [];
      for (const set of split.toSorted((one, other) => other.length - one.length))
        if (!sets.some((larger) => set.every((group) => larger.includes(group)))) sets.push(set);
    }
  }
  const rankAt = (set: Sample[], at: number): number => ranked.indexOf(set.at(at) as Sample);
  sets.sort((one, other) => rankAt(one, 0) - rankAt(other, 0) || rankAt(one, -1) - rankAt(other, -1));
  return groups.map((group) => sets.map((set, at) => (set.includes(group) ? (10 + at).toString(36) : '')).join(''));
}
