import { Option, type Command } from 'commander';
import { addCommand, dataDirOption, jsonOption } from './options.ts';

export function addRunsCommands(program: Command): void {
  const runs = program.command('runs').description('logged runs');
  addCommand(runs, 'list', 'list the logged runs', [dataDirOption(), jsonOption()]).action(async (options) =>
    (await import('./runs.ts')).printRuns(options),
  );
  addCommand(runs, 'export <file> [ids...]', 'write runs to a bundle: all of them, or those whose ids begin so', [
    new Option('--video <which>', 'the video to take along').choices(['all', 'flagged', 'none']).default('all'),
    dataDirOption(),
  ]).action(async (file, ids, options) => (await import('./bundles.ts')).exportRuns(file, ids, options));
  addCommand(runs, 'import <files...>', 'add the runs in bundles', [dataDirOption()]).action(async (files, options) =>
    (await import('./bundles.ts')).importRuns(files, options),
  );
}
