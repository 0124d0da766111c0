import { Option, type Command } from 'commander';
import { METHOD_NAMES } from '../compare/method-names.ts';
import { addCommand, backendOption, jsonOption, modeOption, seedOption, targetOption, wholeNumber } from './options.ts';

export const trainingOptions = (): Option[] => [
  modeOption(),
  targetOption(),
  seedOption(),
  backendOption().default('auto'),
  new Option('--threads <n>', 'more than one is slower on two cores').argParser(wholeNumber(1, 64)).default(1),
  new Option('--effort <percent>', 'of the usual training time').argParser(wholeNumber(1, 1000)).default(100),
];

/** Each is for some methods only. */
export const methodOptions = (): Option[] => [
  new Option('--base <file>', 'teach: the model to teach, in place of the shipped one'),
  new Option('--no-auxiliary-mask', 'general, in row mode: learn the line alone'),
  new Option('--trunk <path>', "fcn8s, deeplab-line: a safetensors file or folder, in place of the hub's weights"),
  new Option('--fine-tune', 'fcn8s, deeplab-line: train the pretrained trunk too, which wants a GPU'),
];

export function addTrainCommands(program: Command): void {
  addCommand(program, 'train <labels...>', 'train a model from label files or folders of cut-outs', [
    new Option('--out <file>', 'the .onnx file to write').makeOptionMandatory(),
    new Option('--method <name>', 'teach: adapt the shipped model; general: its own recipe; the rest are published')
      .choices(METHOD_NAMES)
      .default('teach'),
    new Option('--credit <text>', "the data's source and terms, for the model's card"),
    new Option('--timed', "put the training time in the model's card, for compare"),
    ...methodOptions(),
    ...trainingOptions(),
  ]).action(async (labels, options) => (await import('./train.ts')).train(labels, options));
  addCommand(program, 'crossval <labels...>', 'score the general recipe on each field, left out of training in turn', [
    ...trainingOptions(),
    jsonOption(),
  ]).action(async (labels, options) => (await import('./train.ts')).crossval(labels, options));
}
