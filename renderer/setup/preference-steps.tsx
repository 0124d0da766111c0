// The steps whose choices take effect at once.
import { useState, type ReactNode } from 'react';
import { BACKEND_CHOICES, type BackendChoice } from '../../src/contract/backends.ts';
import type { Status } from '../../src/contract/messages.ts';
import type { Preferences } from '../../src/contract/settings.ts';
import { INCH_M, formatLength } from '../../src/contract/units.ts';
import { ask, tell } from '../shared/connection.ts';
import { Choices } from '../shared/controls.tsx';
import { showToast } from '../shared/toast.tsx';

const LIGHT_STEPS_M = { metric: [0.03, 0.05, 0.1, 0.2], imperial: [1, 2, 4, 8].map((inches) => inches * INCH_M) };
const SOUNDS = [
  ['offLineSound', 'Off line'],
  ['lostSound', 'Hints lost'],
  ['cropEndSound', 'Crop ends'],
] as const;

const prefer = (preferences: Partial<Preferences>): void => tell({ name: 'setPreferences', preferences });

export function DisplayStep({ preferences }: { preferences: Preferences }): ReactNode {
  const { units, lightStepM, lightSense } = preferences;
  const words = (lengthM: number): string => formatLength(lengthM, units, 'small');
  return (
    <>
      <Choices
        label="Units"
        options={[
          ['metric', 'Metric'],
          ['imperial', 'Imperial'],
        ]}
        value={units}
        onChoose={(chosen) => prefer({ units: chosen })}
      />
      <Choices
        label="One light is"
        options={LIGHT_STEPS_M[units].map((stepM) => [String(stepM), words(stepM)] as const)}
        value={String(LIGHT_STEPS_M[units].find((stepM) => words(stepM) === words(lightStepM)))}
        onChoose={(stepM) => prefer({ lightStepM: Number(stepM) })}
      />
      <Choices
        label="The lights show"
        options={[
          ['steer', 'Where to steer'],
          ['stray', 'Where I am'],
        ]}
        value={lightSense}
        onChoose={(sense) => prefer({ lightSense: sense })}
      />
      <fieldset className="choices">
        <legend>Sounds</legend>
        {SOUNDS.map(([key, name]) => (
          <button
            key={key}
            type="button"
            aria-pressed={preferences[key]}
            onClick={() => prefer({ [key]: !preferences[key] })}
          >
            {name}
            <small>{preferences[key] ? 'on' : 'muted'}</small>
          </button>
        ))}
      </fieldset>
    </>
  );
}

const BACKEND_NAMES: Record<BackendChoice, string> = {
  auto: 'Automatic',
  webgpu: 'WebGPU',
  cpu: 'CPU',
  wasm: 'WebAssembly',
};

export function BackendStep({ status }: { status: Status }): ReactNode {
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
