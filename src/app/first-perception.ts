import type { BackendChoice } from '../contract/backends.ts';
import { causeOf } from '../contract/errors.ts';
import { readModel } from '../engine/model-file.ts';
import { SHIPPED_EDGE_MODEL } from '../engine/paths.ts';
import { Perception } from '../engine/perception.ts';

/** What the command line names must work. What was stored must not lock the user out of the screens that change it. */
export async function firstPerception(
  modelPath: string,
  backendChoice: BackendChoice,
  named: { readonly model?: string; readonly backend?: BackendChoice },
): Promise<{ perception: Perception; backendChoice: BackendChoice; warning?: string }> {
  let warning: string | undefined;
  const model = await readModel(modelPath).catch((error: unknown) => {
    if (named.model) throw error;
    warning = `Using the shipped model. ${causeOf(error)}`;
    return readModel(SHIPPED_EDGE_MODEL);
  });
  try {
    return { perception: await Perception.start(model, backendChoice), backendChoice, warning };
  } catch (error) {
    if (named.backend || backendChoice === 'auto') throw error;
    warning = `Choosing the back end automatically: ${causeOf(error)}`;
    return { perception: await Perception.start(model, 'auto'), backendChoice: 'auto', warning };
  }
}
