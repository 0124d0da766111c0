import { useEffect, useRef, useState, type ReactNode } from 'react';
import { COMMON_TEXT } from '../../src/text/common.ts';

interface ChoicesProps<Value extends string> {
  readonly label: string;
  readonly options: readonly (readonly [Value, ReactNode])[];
  readonly value: Value | undefined;
  readonly onChoose: (value: Value) => void;
  readonly children?: ReactNode;
}

/** One of a few, each a button of its own. */
export function Choices<Value extends string>({
  label,
  options,
  value,
  onChoose,
  children,
}: ChoicesProps<Value>): ReactNode {
  return (
    <fieldset className="choices">
      <legend>{label}</legend>
      {options.map(([option, words]) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChoose(option)}>
          {words}
        </button>
      ))}
      {children}
    </fieldset>
  );
}

interface StepperProps {
  readonly label: string;
  readonly onStep: (direction: -1 | 1) => void;
  readonly children: ReactNode;
}

export function Stepper({ label, onStep, children }: StepperProps): ReactNode {
  return (
    <div className="stepper">
      <button type="button" aria-label={COMMON_TEXT.less(label)} onClick={() => onStep(-1)}>
        −
      </button>
      <label>
        <small>{label}</small>
        {children}
      </label>
      <button type="button" aria-label={COMMON_TEXT.more(label)} onClick={() => onStep(1)}>
        +
      </button>
    </div>
  );
}

/** A button that opens into a box for a new name. */
export function NameEntry({ label, onName }: { label: string; onName: (name: string) => void }): ReactNode {
  const [typed, setTyped] = useState<string>();
  const input = useRef<HTMLInputElement>(null);
  const open = typed !== undefined;
  useEffect(() => {
    if (open) input.current?.focus();
  }, [open]);
  if (!open) {
    return (
      <button type="button" className="quiet" onClick={() => setTyped('')}>
        + {label}
      </button>
    );
  }
  return (
    <form
      className="name-entry"
      onSubmit={(event) => {
        event.preventDefault();
        if (typed.trim()) onName(typed.trim());
        setTyped(undefined);
      }}
    >
      <input
        ref={input}
        aria-label={label}
        placeholder={COMMON_TEXT.name}
        maxLength={40}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
      <button type="submit">{COMMON_TEXT.add}</button>
    </form>
  );
}

/** Names in a fixed order, so that buttons do not move under the finger when one is chosen. */
export function nameOptions(names: readonly string[], titleOf = (name: string): string => name): [string, string][] {
  return names.toSorted(new Intl.Collator(undefined, { numeric: true }).compare).map((name) => [name, titleOf(name)]);
}
