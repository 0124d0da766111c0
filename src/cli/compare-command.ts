import { InvalidArgumentError, Option, type Command } from 'commander';
import { METHOD_NAMES, type MethodName } from '../compare/method-names.ts';
import { addCommand, jsonOption } from './options.ts';
import { methodOptions, trainingOptions } from './train-command.ts';

function methodList(text: string): MethodName[] {
  const names = text.split(',').map((typed) => {
    const name = METHOD_NAMES.find((known) => known === typed.trim().toLowerCase());
    if (!name) throw new InvalidArgumentError(`The methods are ${METHOD_NAMES.join(', ')}.`);
    return name;
  });
  return [...new Set(names)];
}

export function addCompareCommand(program: Command): void {
  addCommand(program, 'compare', 'train, score and time methods side by side', [
    new Option('--train <labels...>', 'what the methods learn from'),
    new Option('--test <labels...>', 'what they are scored on').makeOptionMandatory(),
    new Option('--methods <A,B,...>', `by default, the quick ones of: ${METHOD_NAMES.join(', ')}`).argParser(
      methodList,
    ),
    new Option('--models <files...>', 'ready models to score as well'),
    new Option('--keep <dir>', 'write the models that it trains here'),
    new Option('--report <file>', 'write an HTML report with plots and examples'),
    ...methodOptions(),
    ...trainingOptions(),
    jsonOption(),
  ]).action(async (options) => (await import('./compare.ts')).compare(options));
}
