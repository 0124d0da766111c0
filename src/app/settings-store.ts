import { rename } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { writeFile } from 'atomically';
import { z } from 'zod';
import { checked } from '../contract/checked.ts';
import { aboutFile, causeOf } from '../contract/errors.ts';
import { DEFAULT_SETTINGS, SETTINGS_FORMAT, settingsSchema, type Settings } from '../contract/settings.ts';
import { readIfPresent } from '../engine/files.ts';
import { CONSOLE_TEXT } from '../text/console.ts';
import { parseJson } from '../training/label-file.ts';

const newerSchema = z.object({ format: z.number().gt(SETTINGS_FORMAT) });

const settingsPath = (dataDir: string): string => join(dataDir, 'settings.json');

/** Changes nothing on the disk. For a damaged file it gives what is wrong, and settings to start again from. */
export function readSettings(dataDir: string): Promise<{ settings: Settings; damage?: string }> {
  return aboutFile(settingsPath(dataDir), async () => {
    const bytes = await readIfPresent(settingsPath(dataDir));
    let json: unknown;
    try {
      json = bytes ? parseJson(bytes) : DEFAULT_SETTINGS;
      return { settings: checked(settingsSchema, json) };
    } catch (error) {
      if (newerSchema.safeParse(json).success)
        throw new Error('written by a newer Cutline; update this one to open it', { cause: error });
      // A camera may have been chosen, so the demonstration must not take its place.
      return { settings: { ...DEFAULT_SETTINGS, camera: null }, damage: causeOf(error) };
    }
  });
}

/** The settings file. It is replaced whole and synced, so a power cut leaves the old one or the new one. */
export class SettingsStore {
  current: Settings;
  readonly #path: string;
  readonly #damage: string | undefined;
  #keptAs: string | undefined;
  #writeFault: string | undefined;

  private constructor(path: string, settings: Settings, damage: string | undefined) {
    this.#path = path;
    this.current = settings;
    this.#damage = damage;
  }

  static async open(dataDir: string): Promise<SettingsStore> {
    const { settings, damage } = await readSettings(dataDir);
    const store = new SettingsStore(settingsPath(dataDir), settings, damage);
    if (damage) await store.save(settings);
    return store;
  }

  get warning(): string | undefined {
    const damaged = this.#damage && CONSOLE_TEXT.warnings.settingsDamaged(this.#keptAs);
    const unsaved = this.#writeFault && CONSOLE_TEXT.warnings.settingsUnsaved(this.#writeFault);
    return [damaged, unsaved].filter(Boolean).join(' ') || undefined;
  }

  /**
   * Refuses settings that are not valid. A disk that refuses valid ones gives only a warning, since hints would be
   * wrong for as long as the driver could not change the crop height.
   */
  async save(settings: Settings): Promise<void> {
    const valid = checked(settingsSchema, settings);
    this.#writeFault = await this.#write(valid).then(() => undefined, causeOf);
    this.current = valid;
  }

  async #write(settings: Settings): Promise<void> {
    if (this.#damage && !this.#keptAs) {
      const keptPath = `${this.#path}.damaged-${Date.now()}`;
      await rename(this.#path, keptPath);
      this.#keptAs = basename(keptPath);
    }
    await writeFile(this.#path, `${JSON.stringify(settings, undefined, 2)}\n`, { timeout: 1000 });
  }
}
