import type { Command } from 'commander';
import { addCommand, dataDirOption, jsonOption } from './options.ts';

export function addRunsCommands(program: Command): void {
  const runs = program.command('runs').description('logged runs');
  addCommand(runs, 'list', 'list the logged runs', [dataDirOption(), jsonOption()]).action(async (options) =>
    (await import('./runs.ts')).printRuns(options),
  );
}
