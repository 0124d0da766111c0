import { FLEET_KEYS, dayOf, type Fleet, type FleetFilter, type FleetKey } from '../contract/review.ts';
import type { RunDatabase } from './database.ts';
import { figuresOf, tallyOf, type Tally } from './figures.ts';
import { allRuns, type StoredRun } from './run-list.ts';

type NamedRun = StoredRun & { readonly names: Record<FleetKey, string> };
const { compare } = new Intl.Collator('en', { numeric: true });

/** Names typed on different tablets are one name if they differ only in letter case. */
const folded = (name: string): string => name.normalize().toLowerCase();

function named(run: StoredRun): NamedRun {
  const { startedAt, machine, operator, field } = run;
  return {
    ...run,
    names: { day: dayOf(new Date(startedAt)), machine: machine ?? '', operator: operator ?? '', field },
  };
}

function passes({ simulated, names }: NamedRun, filter: FleetFilter): boolean {
  return (
    simulated === filter.simulated &&
    FLEET_KEYS.every((key) => folded(filter[key] ?? names[key]) === folded(names[key]))
  );
}

export function filteredRuns(database: RunDatabase, filter: FleetFilter): StoredRun[] {
  return allRuns(database).filter((run) => passes(named(run), filter));
}

/** Simulated runs and real ones are never in one table. */
export async function fleetOf(database: RunDatabase, filter: FleetFilter, maxRows: number): Promise<Fleet> {
  const runs = allRuns(database).map(named);
  const ofKind = runs.filter(({ simulated }) => simulated === filter.simulated);
  const tallied: { run: NamedRun; tally: Tally }[] = [];
  for (const run of ofKind) if (passes(run, filter)) tallied.push({ run, tally: await tallyOf(database, run) });
  const placeOf = ({ run: { names } }: { run: NamedRun }): string =>
    folded([names.machine, names.operator, names.field, names.day].join('\n'));
  const groups = [...Map.groupBy(tallied, placeOf)]
    .map(([place, members]) => ({ place, members, names: members[0].run.names }))
    .toSorted((first, second) => compare(second.names.day, first.names.day) || compare(first.place, second.place));
  const choicesOf = (key: FleetKey): string[] =>
    [...new Map(ofKind.map(({ names }) => [folded(names[key]), names[key]])).values()].toSorted(compare);
  const simulated = runs.filter((run) => run.simulated).length;
  return {
    rows: groups.slice(0, maxRows).map(({ names, members }) => ({
      ...names,
      figures: figuresOf(members.map(({ tally }) => tally)),
      runs: members
        .map(({ run, tally }) => ({ ...run, figures: figuresOf([tally]) }))
        .toSorted((first, second) => compare(first.startedAt, second.startedAt)),
    })),
    rowCount: groups.length,
    total: figuresOf(tallied.map(({ tally }) => tally)),
    choices: {
      day: choicesOf('day').toReversed(),
      machine: choicesOf('machine'),
      operator: choicesOf('operator'),
      field: choicesOf('field'),
    },
    runCounts: { real: runs.length - simulated, simulated },
  };
}
