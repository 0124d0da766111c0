import './setup.css';
import { useState, type ReactNode } from 'react';
import type { Status } from '../../src/contract/messages.ts';
import { TYPICAL_GEOMETRY, type Geometry } from '../../src/contract/settings.ts';
import { formatLength } from '../../src/contract/units.ts';
import { ask, tell } from '../shared/connection.ts';
import { Choices, NameEntry, nameOptions } from '../shared/controls.tsx';
import { showToast } from '../shared/toast.tsx';
import { CameraStep } from './camera-step.tsx';
import { CheckUpStep } from './check-up-step.tsx';
import { HorizonStep, LENGTHS, MaskStep, MeasureStep } from './geometry-steps.tsx';
import { DisplayStep } from './preference-steps.tsx';
import { RecordingStep } from './recording-step.tsx';
import { GRID_STEP_M, SetupPicture, type PictureTool } from './setup-picture.tsx';

const STEPS = {
  camera: { name: '1 Camera', tool: 'none', next: 'measure' },
  measure: { name: '2 Measure', tool: 'grid', next: 'horizon' },
  horizon: { name: '3 Horizon', tool: 'horizon', next: 'mask' },
  mask: { name: '4 Mask', tool: 'mask', next: undefined },
  display: { name: 'Display', tool: 'none', next: undefined },
  recording: { name: 'Recording', tool: 'none', next: undefined },
  checkUp: { name: 'Check-up', tool: 'none', next: undefined },
} as const satisfies Record<string, { name: string; tool: PictureTool; next?: string }>;
type Step = keyof typeof STEPS;

/** Changes not yet saved. They belong to one source: the demonstration's geometry must never pass to a camera. */
interface Draft {
  readonly sourceKey: string;
  readonly name: string;
  readonly geometry: Geometry;
}

export function SetupScreen({ status, onDone }: { status: Status; onDone: () => void }): ReactNode {
  const { machines, preferences } = status.settings;
  const sourceKey = status.source.key;
  const [step, setStep] = useState<Step>('camera');
  const [edited, setEdited] = useState<Draft>();
  const unsaved = edited?.sourceKey === sourceKey ? edited : undefined;
  // Setting up on a recording must not take the place of a camera's set-up.
  const isNewRecording = status.source.kind === 'file' && !status.machineIsSetUp;
  const usualName = isNewRecording ? status.source.name.slice(0, 40).trim() : (machines.at(0)?.name ?? 'Combine');
  const draft: Draft = unsaved ?? {
    sourceKey,
    name: usualName,
    geometry: machines.at(0)?.geometry ?? TYPICAL_GEOMETRY,
  };
  const draftProps = {
    draft: draft.geometry,
    onChange: (changes: Partial<Geometry>) => setEdited({ ...draft, geometry: { ...draft.geometry, ...changes } }),
  };
  const { tool, next } = STEPS[step];

  async function save(): Promise<void> {
    const refused = LENGTHS.find(([key]) => Number.isNaN(draft.geometry[key]));
    const { fault } = refused
      ? { fault: `${refused[1]} is not valid.` }
      : await ask({ name: 'saveMachine', machineName: draft.name, geometry: draft.geometry });
    showToast(
      fault?.replace(/^geometry\.\w+: (.)/, (_, first: string) => first.toUpperCase()) ?? `${draft.name} saved`,
    );
    if (!fault) onDone();
  }

  const chooseMachine = (machineName: string): void => {
    if (machineName === draft.name) return;
    setEdited(undefined);
    tell({ name: 'useMachine', machineName });
  };
  const machineNames = nameOptions([...new Set([draft.name, ...machines.map(({ name }) => name)])]);
  const zeroed = status.machineIsSetUp && Object.keys(machines[0].trims).length > 0;
  // A first set-up cannot be saved before its last step, so that typical values are never taken for measured ones.
  const canSave = status.machineIsSetUp ? unsaved !== undefined : step === 'mask';

  return (
    <main className="setup">
      <nav>
        {(Object.keys(STEPS) as Step[]).map((key) => (
          <button key={key} type="button" aria-pressed={key === step} onClick={() => setStep(key)}>
            {STEPS[key].name}
          </button>
        ))}
        <button type="button" className="quiet" onClick={onDone}>
          {unsaved ? 'Discard' : 'Back to Drive'}
        </button>
      </nav>
      <SetupPicture status={status} tool={tool} {...draftProps} />
      <div className="machines">
        <Choices
          label={status.source.kind === 'demo' ? 'Machine (simulated: changes are not kept)' : 'Machine'}
          options={machineNames}
          value={draft.name}
          onChoose={chooseMachine}
        >
          <NameEntry label="New machine" onName={(name) => setEdited({ ...draft, name })} />
          {zeroed && (
            <button type="button" onClick={() => tell({ name: 'clearZero' }, 'Zero cleared on both sides')}>
              Clear zero
            </button>
          )}
        </Choices>
        {(tool === 'grid' || tool === 'horizon') && (
          <small>
            Squares are {formatLength(GRID_STEP_M, preferences.units, 'large')} on the ground, from the cutter bar.
          </small>
        )}
      </div>
      <section className="step" aria-label={STEPS[step].name}>
        {step === 'camera' && <CameraStep status={status} />}
        {step === 'measure' && <MeasureStep {...draftProps} units={preferences.units} />}
        {step === 'horizon' && <HorizonStep {...draftProps} />}
        {step === 'mask' && <MaskStep {...draftProps} />}
        {step === 'display' && <DisplayStep preferences={preferences} />}
        {step === 'recording' && <RecordingStep status={status} />}
        {step === 'checkUp' && <CheckUpStep status={status} />}
      </section>
      <div className="onward">
        {next && (
          <button type="button" className={canSave ? '' : 'primary'} onClick={() => setStep(next)}>
            Next
          </button>
        )}
        {canSave && (
          <button type="button" className="primary" onClick={() => void save()}>
            Save and drive
          </button>
        )}
      </div>
    </main>
  );
}
