import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { chromium } from 'playwright-core';
import { findProgram } from '../../src/launcher/system.mjs';

export const TABLET = { width: 1280, height: 800 };

export function launchBrowser() {
  return chromium.launch({
    executablePath: findProgram('chromium'),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
    ],
  });
}

/** Points Vulkan at Chromium's software GPU, where it has one. */
export function swiftShaderEnv() {
  const folders = [
    dirname(realpathSync(findProgram('chromium') ?? '.')),
    '/usr/lib/chromium',
    '/usr/lib64/chromium-browser',
  ];
  const driver = folders.map((folder) => join(folder, 'vk_swiftshader_icd.json')).find((path) => existsSync(path));
  return process.platform === 'linux' && driver ? { VK_DRIVER_FILES: driver, VK_ICD_FILENAMES: driver } : undefined;
}
