// Which model `--mode`, `--target` and `--model` ask for.
import { targetOf, type RowTarget, type Target } from '../contract/card.ts';
import { readModel, type Model } from './model-file.ts';
import { SHIPPED_EDGE_MODEL, SHIPPED_ROW_MODELS } from './paths.ts';

const FOLLOWS: Record<Target, string> = { edge: "the crop's edge", row: 'a row', lane: 'a lane' };

export interface ModeChoice {
  readonly mode?: 'edge' | 'row';
  readonly target?: RowTarget;
}

/** A target alone means row mode. */
export function wantedTarget({ mode, target }: ModeChoice): Target {
  if (mode === 'edge' && target) throw new Error('--target is for --mode row');
  return target ?? mode ?? 'edge';
}

export function shippedModelPath(target: Target): string {
  return target === 'edge' ? SHIPPED_EDGE_MODEL : SHIPPED_ROW_MODELS[target];
}

/** The model named, which must suit any mode and target that are named too; or else the one shipped for them. */
export async function chosenModel(choice: ModeChoice & { readonly model?: string }): Promise<Model> {
  const wanted = wantedTarget(choice);
  const model = await readModel(choice.model ?? shippedModelPath(wanted));
  const follows = targetOf(model.card);
  const suits = choice.target ? follows === wanted : (choice.mode ?? model.card.mode) === model.card.mode;
  if (!suits) throw new Error(`${model.path}: this model follows ${FOLLOWS[follows]}, not ${FOLLOWS[wanted]}`);
  return model;
}
