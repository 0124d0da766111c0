import './setup.css';
import { useState, type ReactNode } from 'react';
import type { Status } from '../../src/contract/messages.ts';
import { TYPICAL_GEOMETRY, type Geometry } from '../../src/contract/settings.ts';
import { formatLength } from '../../src/contract/units.ts';
import { SETUP_TEXT as TEXT } from '../../src/text/setup.ts';
import { ask, tell } from '../shared/connection.ts';
import { Choices, NameEntry, nameOptions } from '../shared/controls.tsx';
import { showToast } from '../shared/toast.tsx';
import { CameraStep } from './camera-step.tsx';
import { CheckUpStep } from './check-up-step.tsx';
import { HorizonStep, LENGTHS, MaskStep, MeasureStep } from './geometry-steps.tsx';
import { DisplayStep } from './preference-steps.tsx';
import { RecordingStep } from './recording-step.tsx';
import { SetupPicture, gridStepM, type PictureTool } from './setup-picture.tsx';

type Step = keyof typeof TEXT.steps;
const TOOLS: Partial<Record<Step, PictureTool>> = { measure: 'grid', horizon: 'horizon', mask: 'mask' };
/** The steps of a set-up, in order. A row camera sees no header, so it needs no mask. */
const EDGE_STEPS: readonly Step[] = ['camera', 'measure', 'horizon', 'mask'];
const ROW_STEPS = EDGE_STEPS.slice(0, -1);
const OTHER_STEPS: readonly Step[] = ['display', 'recording', 'checkUp'];

/** Changes not yet saved. They belong to one source: the demonstration's geometry must never pass to a camera. */
interface Draft {
  readonly sourceKey: string;
  readonly name: string;
  readonly geometry: Geometry;
  readonly isHorizonPlaced?: boolean;
}

export function SetupScreen({ status, onDone }: { status: Status; onDone: () => void }): ReactNode {
  const { machines, preferences } = status.settings;
  const sourceKey = status.source.key;
  const [step, setStep] = useState<Step>('camera');
  const [edited, setEdited] = useState<Draft>();
  const unsaved = edited?.sourceKey === sourceKey ? edited : undefined;
  // Setting up on a recording must not take the place of a camera's set-up.
  const isNewRecording = status.source.kind === 'file' && !status.machineIsSetUp;
  const usualName = isNewRecording
    ? status.source.name.slice(0, 40).trim()
    : (machines.at(0)?.name ?? TEXT.usualMachineName);
  const draft: Draft = unsaved ?? {
    sourceKey,
    name: usualName,
    geometry: machines.at(0)?.geometry ?? TYPICAL_GEOMETRY,
  };
  const inRows = status.target !== 'edge';
  const draftProps = {
    inRows,
    draft: draft.geometry,
    onChange: (changes: Partial<Geometry>) =>
      setEdited({
        ...draft,
        geometry: { ...draft.geometry, ...changes },
        isHorizonPlaced: draft.isHorizonPlaced || 'horizonY' in changes,
      }),
  };
  const order = inRows ? ROW_STEPS : EDGE_STEPS;
  const tool = TOOLS[step] ?? 'none';
  const next = order.includes(step) ? order.at(order.indexOf(step) + 1) : undefined;

  async function save(): Promise<void> {
    // No two cameras point alike, and a horizon left where it started puts the hints out by half a metre.
    if (!status.machineIsSetUp && !draft.isHorizonPlaced) {
      setStep('horizon');
      return showToast(TEXT.horizon.first[inRows ? 'row' : 'edge']);
    }
    const refused = LENGTHS.find(([key]) => Number.isNaN(draft.geometry[key]));
    const { fault } = refused
      ? { fault: TEXT.notValid(TEXT.lengths[refused[0]]) }
      : await ask({ name: 'saveMachine', machineName: draft.name, geometry: draft.geometry });
    showToast(
      fault?.replace(/^geometry\.\w+: (.)/, (_, first: string) => first.toUpperCase()) ?? TEXT.saved(draft.name),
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
  const canSave = status.machineIsSetUp ? unsaved !== undefined : step === order.at(-1);

  return (
    <main className="setup">
      <nav>
        {[...order, ...OTHER_STEPS].map((key) => (
          <button key={key} type="button" aria-pressed={key === step} onClick={() => setStep(key)}>
            {TEXT.steps[key]}
          </button>
        ))}
        <button type="button" className="quiet" onClick={onDone}>
          {unsaved ? TEXT.discard : TEXT.back}
        </button>
      </nav>
      <SetupPicture status={status} tool={tool} {...draftProps} />
      <div className="machines">
        <Choices
          label={status.source.kind === 'demo' ? TEXT.simulatedMachine : TEXT.machine}
          options={machineNames}
          value={draft.name}
          onChoose={chooseMachine}
        >
          <NameEntry label={TEXT.newMachine} onName={(name) => setEdited({ ...draft, name })} />
          {zeroed && (
            <button type="button" onClick={() => tell({ name: 'clearZero' }, TEXT.zeroCleared)}>
              {TEXT.clearZero}
            </button>
          )}
        </Choices>
        {(tool === 'grid' || tool === 'horizon') && (
          <small>{TEXT.squares(formatLength(gridStepM(inRows), preferences.units, 'large'))}</small>
        )}
      </div>
      <section className="step" aria-label={TEXT.steps[step]}>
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
            {TEXT.next}
          </button>
        )}
        {canSave && (
          <button type="button" className="primary" onClick={() => void save()}>
            {TEXT.save}
          </button>
        )}
      </div>
    </main>
  );
}
