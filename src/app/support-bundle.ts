import { arch, cpus, homedir, release, totalmem, type } from 'node:os';
import { basename } from 'node:path';
import { strToU8, zipSync, type Zippable } from 'fflate';
import type { Finding } from '../contract/check-up.ts';
import type { Settings } from '../contract/settings.ts';
import { readIfPresent } from '../engine/files.ts';
import { VERSION } from '../engine/paths.ts';
import { logPaths } from './support-log.ts';

export const SYSTEM = `Cutline ${VERSION}, ${process.versions.electron ? `Electron ${process.versions.electron}, ` : ''}Node ${process.versions.node}, ${type()} ${release()} ${arch()}`;

/** A zip to send with a call for help. Each part is picked by name, so that nothing new can slip into it. */
export async function supportBundle(
  dataDir: string,
  findings: readonly Finding[],
  settings: Settings | undefined,
): Promise<Uint8Array> {
  const home = homedir();
  const withoutHome = (text: string): string => (basename(home) ? text.replaceAll(home, '~') : text);
  const report = {
    system: SYSTEM,
    processor: `${cpus().length} × ${cpus().at(0)?.model}`,
    memoryGb: Math.round(totalmem() / 1e9),
    findings,
    settings: settings && {
      camera: settings.camera,
      backend: settings.backend,
      preferences: settings.preferences,
      recording: settings.recording,
      machines: settings.machines.map(({ aspect, geometry, trims }) => ({ aspect, geometry, trims })),
      field: { crop: settings.fields[0].crop, cropHeightM: settings.fields[0].cropHeightM },
    },
  };
  const json = JSON.stringify(
    report,
    (_, value: unknown) => (typeof value === 'string' ? withoutHome(value) : value),
    2,
  );
  const files: Zippable = { 'report.json': strToU8(json) };
  for (const path of logPaths(dataDir)) {
    // A folder that cannot be read is among the findings, and is just when help is needed.
    const log = await readIfPresent(path).catch(() => undefined);
    if (log) files[basename(path)] = strToU8(withoutHome(new TextDecoder().decode(log)));
  }
  return zipSync(files);
}
