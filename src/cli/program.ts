// The command line. Each command's code is loaded only when it runs, so that none pays for another's libraries.
import { createRequire } from 'node:module';
import { Command, Option } from 'commander';
import { addCompareCommand } from './compare-command.ts';
import { addDoctorCommand } from './doctor-command.ts';
import {
  addCommand,
  backendOption,
  cameraOption,
  consoleOptions,
  jsonOption,
  modeOption,
  modelOption,
  seedOption,
  targetOption,
  wholeNumber,
  withOptions,
} from './options.ts';
import { clearProgress, reportFault } from './output.ts';
import { addRunsCommands } from './runs-commands.ts';
import { addTrainCommands } from './train-command.ts';

function buildProgram(args: readonly string[]): Command {
  const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };
  const program = new Command('cutline').version(version).enablePositionalOptions();
  const command = (usage: string, description: string, options: readonly Option[]): Command =>
    addCommand(program, usage, description, options);
  const backend = (): Option => backendOption().default('auto');

  withOptions(program, consoleOptions())
    .description('Finds the edge of the standing crop and advises the driver. With no command, opens the console.')
    .allowExcessArguments()
    .action(async (options) => {
      if (program.args.length > 0) program.error(`error: unknown command '${program.args[0]}'`);
      await (await import('./serve.ts')).openConsole(options, args);
    });
  command('serve', 'run the console without a window, and print its address', consoleOptions())
    .allowExcessArguments(false)
    .action(async (options) => {
      await (await import('./serve.ts')).serve(options);
    });
  command('detect <inputs...>', 'find the edge or row in pictures, folders and videos', [
    modeOption(),
    targetOption(),
    modelOption(),
    backend(),
    new Option('--masks <dir>', 'write a mask for each frame, white for standing crop or rows'),
    new Option('--overlay <path>', 'draw the results: a picture or video file for one input, or a folder'),
    jsonOption(),
  ]).action(async (inputs, options) => (await import('./detect.ts')).detect(inputs, options));
  addTrainCommands(program);
  command('eval <labels...>', 'score a model on labelled frames', [
    modeOption(),
    targetOption(),
    modelOption(),
    backend(),
    jsonOption(),
  ]).action(async (labels, options) => (await import('./evaluate.ts')).evaluate(labels, options));
  command('simulate', 'let a simulated driver follow the hints through simulated fields', [
    modeOption(),
    targetOption(),
    seedOption(),
    new Option('--full', 'run every scenario, which takes some minutes'),
    cameraOption(),
    new Option('--report <file>', 'in row mode: write an HTML page with the table and plots'),
    modelOption(),
    backend(),
    jsonOption(),
  ]).action(async (options) => (await import('./simulate.ts')).simulate(options));
  command('sample <folder>', 'write simulated frames and their label file into a new folder', [
    modeOption(),
    targetOption(),
    cameraOption(),
    seedOption(),
    new Option('--frames <n>', 'how many').argParser(wholeNumber(1, 100_000)).default(100),
  ]).action(async (folder, options) => (await import('./sample.ts')).sample(folder, options));
  addCompareCommand(program);
  addRunsCommands(program);
  addDoctorCommand(program);
  return program;
}

export async function runCommandLine(args: readonly string[]): Promise<void> {
  // A reader that has had enough, such as `head`, is no fault.
  process.stdout.on('error', () => process.exit());
  await buildProgram(args).parseAsync(args, { from: 'user' }).catch(reportFault);
  clearProgress();
}
