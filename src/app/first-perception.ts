import type { BackendChoice } from '../contract/backends.ts';
import { causeOf } from '../contract/errors.ts';
import { readModel } from '../engine/model-file.ts';

import { Perception } from '../engine/perception.ts';
import { CONSOLE_TEXT } from '../text/console.ts';

/** What the command line names must work. What was stored must not lock the user out of the screens that change it. */
export async function firstPerception(
  modelPath: string,
  shippedPath: string,
  backendChoice: BackendChoice,
  named: { readonly model?: string; readonly backend?: BackendChoice },
): Promise<{ perception: Perception; backendChoice: BackendChoice; warning?: string }> {
  let fault: unknown;
  for (const path of new Set([modelPath, named.model ? modelPath : shippedPath])) {
    const modelWarning = path !== modelPath && CONSOLE_TEXT.warnings.shippedModel(causeOf(fault));
    for (const choice of new Set<BackendChoice>([backendChoice, named.backend ?? 'auto'])) {
      try {
        const perception = await Perception.start(await readModel(path), choice);
        const backendWarning = choice !== backendChoice && CONSOLE_TEXT.warnings.automaticBackend(causeOf(fault));
        const warning = [modelWarning, backendWarning].filter(Boolean).join(' ') || undefined;
        return { perception, backendChoice: choice, warning };
      } catch (error) {
        fault = error;
      }
    }
  }
  throw fault;
}
