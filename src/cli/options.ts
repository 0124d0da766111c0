import { InvalidArgumentError, Option, type Command } from 'commander';
import { BACKEND_CHOICES, type BackendChoice } from '../contract/backends.ts';
import { DEFAULT_DATA_DIR, SHIPPED_EDGE_MODEL } from '../engine/paths.ts';

export interface ModelOptions {
  readonly model: string;
  readonly backend: BackendChoice;
}

export function wholeNumber(low: number, high: number): (text: string) => number {
  return (text) => {
    if (!/^\d+$/.test(text) || Number(text) < low || Number(text) > high) {
      throw new InvalidArgumentError(`It must be a whole number from ${low} to ${high}.`);
    }
    return Number(text);
  };
}

export function withOptions(command: Command, options: readonly Option[]): Command {
  for (const option of options) command.addOption(option);
  return command;
}

export function addCommand(parent: Command, usage: string, description: string, options: readonly Option[]): Command {
  return withOptions(parent.command(usage).description(description), options);
}

export const modeOption = (): Option => new Option('--mode <mode>', 'what to follow').choices(['edge']).default('edge');
export const modelOption = (): Option =>
  new Option('--model <file>', 'a Cutline .onnx file').default(SHIPPED_EDGE_MODEL, 'the shipped model');
export const backendOption = (): Option =>
  new Option('--backend <name>', 'a named one never falls back').choices(BACKEND_CHOICES);
export const seedOption = (): Option =>
  new Option('--seed <n>', 'the same seed gives the same result').argParser(wholeNumber(0, 2 ** 31 - 1)).default(1);
export const jsonOption = (): Option => new Option('--json', 'print JSON');
export const dataDirOption = (): Option =>
  new Option('--data-dir <dir>', 'where settings and runs are kept').default(DEFAULT_DATA_DIR);

/** Shared by `cutline`, `cutline serve` and the Electron entry. */
export function consoleOptions(): Option[] {
  return [
    new Option('--source <source>', 'camera, camera:ID, demo, or a video, picture or folder'),
    new Option('--port <n>', 'on 127.0.0.1; a free one by default').argParser(wholeNumber(0, 65_535)),
    new Option('--model <file>', "a Cutline .onnx file, in place of the field's"),
    backendOption(),
    dataDirOption(),
  ];
}
