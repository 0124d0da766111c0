import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { startConsole } from '../app/server.ts';
import { builtPath } from '../engine/paths.ts';
import { electronBinary } from './electron-binary.ts';
import { printLine, warn } from './output.ts';

type ServeOptions = Parameters<typeof startConsole>[0];
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Gives the address, and runs on until a signal. */
export async function serve(options: ServeOptions): Promise<string> {
  const running = await startConsole(options);
  let closing: Promise<void> | undefined;
  for (const signal of STOP_SIGNALS)
    process.on(signal, () => void (closing ??= running.close().finally(() => process.exit())));
  await printLine(running.url);
  return running.url;
}

export async function openConsole(options: ServeOptions, args: readonly string[]): Promise<void> {
  const electron = electronBinary();
  const hasScreen = process.platform !== 'linux' || Boolean(process.env.DISPLAY ?? process.env.WAYLAND_DISPLAY);
  if (electron && hasScreen) {
    const window = spawn(electron, [builtPath('..'), ...args], {
      stdio: 'inherit',
      env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined },
    });
    for (const signal of STOP_SIGNALS) process.on(signal, () => window.kill(signal));
    const [code] = (await once(window, 'exit')) as [number | null];
    process.exitCode = code ?? 1;
    return;
  }
  const lack = electron ? 'no display for a window' : 'no Electron binary (`npx install-electron` fetches it)';
  warn(`${lack}, so the console is served to the browser.`);
  const url = await serve(options);
  // The address has been printed, so a browser that will not open is no loss.
  if (hasScreen) await (await import('open')).default(url).catch(() => undefined);
}
