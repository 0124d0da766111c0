import { useState, type ReactNode } from 'react';
import { clamp, rounded } from '../../src/contract/numbers.ts';
import { INCH_M, formatLength, parseLength, type Scale, type Units } from '../../src/contract/units.ts';
import { SETUP_TEXT as TEXT } from '../../src/text/setup.ts';
import { Stepper } from '../shared/controls.tsx';

const STEP_M = { metric: 0.05, imperial: 2 * INCH_M };

interface LengthEntryProps {
  readonly label: string;
  /** NaN while what was typed is refused. */
  readonly valueM: number;
  readonly limitsM: readonly [number, number];
  readonly units: Units;
  readonly scale: Scale;
  readonly onChange: (valueM: number) => void;
}

/** A length that can be stepped with a glove, or typed in any unit. */
export function LengthEntry({ label, valueM, limitsM, units, scale, onChange }: LengthEntryProps): ReactNode {
  const [typed, setTyped] = useState<string>();
  const words = (lengthM: number): string => formatLength(lengthM, units, scale);
  const refused = Number.isNaN(valueM);
  const type = (text: string): void => {
    const lengthM = parseLength(text, units, scale) ?? NaN;
    setTyped(text);
    onChange(lengthM >= limitsM[0] && lengthM <= limitsM[1] ? lengthM : NaN);
  };
  const step = (direction: number): void => {
    setTyped(undefined);
    onChange(clamp(rounded((refused ? 0 : valueM) + direction * STEP_M[units], 4), ...limitsM));
  };
  return (
    <div className="length">
      <span>{label}</span>
      <Stepper label={label} onStep={step}>
        <input
          aria-invalid={refused}
          value={typed ?? (refused ? '' : words(valueM))}
          onFocus={(event) => event.target.select()}
          onChange={(event) => type(event.target.value)}
          onBlur={() => refused || setTyped(undefined)}
        />
      </Stepper>
      {refused && (
        <p className="fault-text" role="alert">
          {TEXT.lengthRange(words(limitsM[0]), words(limitsM[1]))}
        </p>
      )}
    </div>
  );
}
