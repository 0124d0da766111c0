import { listRuns } from '../runs/run-list.ts';
import { printLine, table } from './output.ts';

export function printRuns({ dataDir, json }: { dataDir: string; json?: boolean }): Promise<void> {
  const runs = listRuns(dataDir);
  if (json) return printLine(JSON.stringify(runs));
  if (runs.length === 0) return printLine(`No runs in ${dataDir}.`);
  const rows = runs.map((run) => [
    run.id,
    new Date(run.startedAt).toLocaleString(),
    (run.durationMs / 60_000).toFixed(1),
    String(run.frames),
    String(run.flags),
    run.simulated ? 'simulated' : run.source,
    run.operator ?? '-',
    run.field,
  ]);
  return printLine(table([['id', 'started', 'minutes', 'frames', 'flags', 'source', 'operator', 'field'], ...rows]));
}
