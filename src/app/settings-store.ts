import { readFile, rename } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { writeFile } from 'atomically';
import { z } from 'zod';
import { checked } from '../contract/checked.ts';
import { aboutFile, causeOf } from '../contract/errors.ts';
import { DEFAULT_SETTINGS, SETTINGS_FORMAT, settingsSchema, type Settings } from '../contract/settings.ts';

const newerSchema = z.object({ format: z.number().gt(SETTINGS_FORMAT) });

/** The settings file. It is replaced whole and synced, so a power cut leaves the old one or the new one. */
export class SettingsStore {
  current: Settings = DEFAULT_SETTINGS;
  /** Says what became of a damaged file. */
  warning: string | undefined;
  readonly #path: string;

  private constructor(path: string) {
    this.#path = path;
  }

  static async open(dataDir: string): Promise<SettingsStore> {
    const store = new SettingsStore(join(dataDir, 'settings.json'));
    await aboutFile(store.#path, () => store.#load());
    return store;
  }

  /** Nothing changes unless the new settings are valid and on the disk. */
  async save(settings: Settings): Promise<void> {
    const valid = checked(settingsSchema, settings);
    await aboutFile(this.#path, () =>
      writeFile(this.#path, `${JSON.stringify(valid, undefined, 2)}\n`, { timeout: 1000 }),
    );
    this.current = valid;
  }

  async #load(): Promise<void> {
    const bytes = await readFile(this.#path).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOENT') throw error;
    });
    if (!bytes) return;
    let json: unknown;
    try {
      json = JSON.parse(new TextDecoder().decode(bytes));
      this.current = checked(settingsSchema, json);
    } catch (error) {
      if (newerSchema.safeParse(json).success)
        throw new Error('written by a newer Cutline; update this one to open it', { cause: error });
      const keptPath = `${this.#path}.damaged-${Date.now()}`;
      await rename(this.#path, keptPath);
      // A camera may have been chosen, so the demonstration must not take its place.
      await this.save({ ...DEFAULT_SETTINGS, camera: null });
      this.warning = `The settings were damaged (${causeOf(error)}) and are kept as ${basename(keptPath)}. Set up again.`;
    }
  }
}
