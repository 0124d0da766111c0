import { InvalidArgumentError, Option, type Command } from 'commander';
import { BACKEND_CHOICES, type BackendChoice } from '../contract/backends.ts';
import { ROW_TARGETS } from '../contract/card.ts';
import type { ModeChoice } from '../engine/model-choice.ts';
import { DEFAULT_DATA_DIR } from '../engine/paths.ts';

export interface ModelOptions extends ModeChoice {
  readonly model?: string;
  readonly backend: BackendChoice;
}

const CAMERA_SETS = ['overhead', 'tunnel', 'both'] as const;
export type CameraSet = (typeof CAMERA_SETS)[number];

export interface SimulateOptions extends ModelOptions {
  readonly seed: number;
  readonly full?: boolean;
  readonly camera?: CameraSet;
  readonly report?: string;
  readonly json?: boolean;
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

export const modeOption = (): Option =>
  new Option('--mode <mode>', "what to follow; by default the model's, or the edge").choices(['edge', 'row']);
export const targetOption = (): Option =>
  new Option('--target <target>', 'in row mode: a row (the default), or the lane between two').choices(ROW_TARGETS);
export const cameraOption = (): Option => new Option('--camera <camera>', 'in row mode').choices(CAMERA_SETS);
export const modelOption = (): Option =>
  new Option('--model <file>', 'a Cutline .onnx file, in place of the shipped one');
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
    new Option('--low-source <source>', 'in row mode: a second camera or video, from under the canopy'),
    modeOption(),
    targetOption(),
    new Option('--port <n>', 'on 127.0.0.1; a free one by default').argParser(wholeNumber(0, 65_535)),
    new Option('--model <file>', "a Cutline .onnx file, in place of the field's"),
    backendOption(),
    dataDirOption(),
  ];
}
