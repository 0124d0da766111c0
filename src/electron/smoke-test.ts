// Built in, because an installed Cutline has its debugging switches fused off and cannot be driven from outside.
import { setTimeout as sleep } from 'node:timers/promises';
import { app, type BrowserWindow } from 'electron';
import { startConsole } from '../app/server.ts';
import { inScratchDir } from '../capture/scratch.ts';
import { causeOf } from '../contract/errors.ts';
import { listRuns } from '../runs/run-list.ts';
import { openWindow } from './window.ts';

const STEP_TIMEOUT_MS = 60_000;
const POLL_MS = 100;

async function step(name: string, isDone: () => boolean | Promise<boolean>): Promise<void> {
  const endMs = performance.now() + STEP_TIMEOUT_MS;
  while (!(await Promise.race([isDone(), sleep(STEP_TIMEOUT_MS, false, { ref: false })]))) {
    if (performance.now() > endMs) throw new Error(`${name}: not within ${STEP_TIMEOUT_MS / 1000} s`);
    await sleep(POLL_MS);
  }
  console.log(`ok: ${name}`);
}

function shows({ webContents }: BrowserWindow, selector: string): Promise<boolean> {
  return webContents.executeJavaScript(`document.querySelector(${JSON.stringify(selector)}) !== null`);
}

/** Drives the simulated field in a data folder of its own. Gives the exit code. */
export async function smokeTest(): Promise<number> {
  await app.whenReady();
  // Closing the window would otherwise end the test with the code for success.
  app.on('window-all-closed', () => app.exit(1));
  try {
    await inScratchDir(async (dataDir) => {
      const running = await startConsole({ dataDir, source: 'demo' });
      try {
        const window = await openWindow(running.url);
        await step('the window shows a hint', () => shows(window, '.hint[data-state=guiding]'));
        await step('the run is logged', () => listRuns(dataDir).some(({ frames }) => frames > 0));
        await running.cab.obey({ name: 'timeBackends' });
        for (const { backend, fault } of running.cab.status.backendTrials)
          console.log(fault ? `note: ${backend} cannot run: ${fault}` : `ok: ${backend} gives the known answer`);
        await running.cab.obey({ name: 'useBackend', backend: 'wasm' });
      } finally {
        await running.close();
      }
    });
    console.log('The smoke test passed.');
    return 0;
  } catch (error) {
    console.error(`The smoke test failed: ${causeOf(error)}`);
    return 1;
  }
}
