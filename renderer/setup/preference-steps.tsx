// The steps whose choices take effect at once.
import { type ReactNode } from 'react';
import type { Preferences } from '../../src/contract/settings.ts';
import { INCH_M, formatLength } from '../../src/contract/units.ts';
import { SETUP_TEXT } from '../../src/text/setup.ts';
import { tell } from '../shared/connection.ts';
import { Choices } from '../shared/controls.tsx';

const LIGHT_STEPS_M = { metric: [0.03, 0.05, 0.1, 0.2], imperial: [1, 2, 4, 8].map((inches) => inches * INCH_M) };
const SOUNDS = ['offLineSound', 'lostSound', 'cropEndSound'] as const;
const TEXT = SETUP_TEXT.display;

const prefer = (preferences: Partial<Preferences>): void => tell({ name: 'setPreferences', preferences });

export function DisplayStep({ preferences }: { preferences: Preferences }): ReactNode {
  const { units, lightStepM, lightSense } = preferences;
  const words = (lengthM: number): string => formatLength(lengthM, units, 'small');
  return (
    <>
      <Choices
        label={TEXT.units}
        options={[
          ['metric', TEXT.metric],
          ['imperial', TEXT.imperial],
        ]}
        value={units}
        onChoose={(chosen) => prefer({ units: chosen })}
      />
      <Choices
        label={TEXT.lightStep}
        options={LIGHT_STEPS_M[units].map((stepM) => [String(stepM), words(stepM)] as const)}
        value={String(LIGHT_STEPS_M[units].find((stepM) => words(stepM) === words(lightStepM)))}
        onChoose={(stepM) => prefer({ lightStepM: Number(stepM) })}
      />
      <Choices
        label={TEXT.lightSense}
        options={[
          ['steer', TEXT.steer],
          ['stray', TEXT.stray],
        ]}
        value={lightSense}
        onChoose={(sense) => prefer({ lightSense: sense })}
      />
      <fieldset className="choices">
        <legend>{TEXT.sounds}</legend>
        {SOUNDS.map((key) => (
          <button
            key={key}
            type="button"
            aria-pressed={preferences[key]}
            onClick={() => prefer({ [key]: !preferences[key] })}
          >
            {TEXT.soundNames[key]}
            <small>{preferences[key] ? TEXT.on : TEXT.muted}</small>
          </button>
        ))}
      </fieldset>
    </>
  );
}
