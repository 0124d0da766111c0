// electron-builder only warns of a missing resource, and would make an installer that cannot capture.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Arch } from 'electron-builder';

/** @param {import('electron-builder').AfterPackContext} context */
export function beforePack({ packager, arch }) {
  const system = packager.platform.buildConfigurationKey;
  if (system === 'linux') return;
  const folder = join(packager.projectDir, 'vendor', `ffmpeg-${system}-${Arch[arch]}`);
  const names = existsSync(folder) ? readdirSync(folder) : [];
  const program = system === 'win' ? 'ffmpeg.exe' : 'ffmpeg';
  if (!names.includes(program) || !names.some((name) => /^(licen[cs]e|copying)/i.test(name)))
    throw new Error(`${folder} must hold ${program} and its licence file; see docs/installing.md`);
}
