import { useState, type ReactNode } from 'react';
import { BACKEND_CHOICES, type BackendChoice } from '../../src/contract/backends.ts';
import type { Status } from '../../src/contract/messages.ts';
import { ask, tell } from '../shared/connection.ts';
import { showToast } from '../shared/toast.tsx';

const BACKEND_NAMES: Record<BackendChoice, string> = {
  auto: 'Automatic',
  webgpu: 'WebGPU',
  cpu: 'CPU',
  wasm: 'WebAssembly',
};

export function CheckUpStep({ status }: { status: Status }): ReactNode {
  const [timing, setTiming] = useState(false);
  const outcome = (choice: BackendChoice): string => {
    if (choice === 'auto') return 'The fastest that gives the right answer';
    const trial = status.backendTrials.find(({ backend }) => backend === choice);
    if (!trial) return 'Not timed yet';
    return trial.msPerFrame === undefined ? 'Did not run on this machine' : `${trial.msPerFrame.toFixed(1)} ms a frame`;
  };
  const timeAgain = async (): Promise<void> => {
    setTiming(true);
    showToast((await ask({ name: 'timeBackends' })).fault);
    setTiming(false);
  };
  return (
    <>
      {BACKEND_CHOICES.map((backend) => (
        <button
          key={backend}
          type="button"
          aria-pressed={backend === status.backendChoice}
          onClick={() => tell({ name: 'useBackend', backend })}
        >
          {BACKEND_NAMES[backend]}
          <small>{outcome(backend)}</small>
        </button>
      ))}
      <button type="button" className="quiet" disabled={timing} onClick={() => void timeAgain()}>
        {timing ? 'Timing…' : 'Time them again'}
      </button>
    </>
  );
}
