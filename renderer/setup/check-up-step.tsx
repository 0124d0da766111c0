import './check-up.css';
import { useEffect, useState, type ReactNode } from 'react';
import { BACKEND_CHOICES, type BackendChoice } from '../../src/contract/backends.ts';
import type { Finding } from '../../src/contract/check-up.ts';
import type { Status } from '../../src/contract/messages.ts';
import { CHECK_UP_TEXT as TEXT } from '../../src/text/check-up.ts';
import { ask, tell } from '../shared/connection.ts';
import { Choices } from '../shared/controls.tsx';
import { download, saveAs } from '../shared/files.ts';
import { showToast } from '../shared/toast.tsx';

/** Often enough to see at once whether pushing a plug home has helped. */
const CHECK_EVERY_MS = 2000;

/** Nothing while the main process is not answering, since old findings would pass for the present. */
function useFindings(): Finding[] | undefined {
  const [findings, setFindings] = useState<Finding[]>();
  useEffect(() => {
    const check = (): void =>
      void download('/check-up')
        .then((response) => response.json() as Promise<Finding[]>)
        .then(setFindings, () => setFindings(undefined));
    check();
    const timer = setInterval(check, CHECK_EVERY_MS);
    return () => clearInterval(timer);
  }, []);
  return findings;
}

function Findings(): ReactNode {
  const findings = useFindings();
  return (
    <ul className="findings" aria-label={TEXT.findings}>
      {findings?.map(({ subject, state, found, remedy }) => (
        <li key={subject} className={state}>
          <span className="state">{TEXT.states[state]}</span>
          <h2>{TEXT.subjects[subject]}</h2>
          <div>
            <p className="found">{found}</p>
            {remedy && <p>{remedy}</p>}
          </div>
        </li>
      )) ?? <li>{TEXT.checking}</li>}
    </ul>
  );
}

export function CheckUpStep({ status }: { status: Status }): ReactNode {
  const [timing, setTiming] = useState(false);
  const outcome = (choice: BackendChoice): string => {
    if (choice === 'auto') return TEXT.automatic;
    const trial = status.backendTrials.find(({ backend }) => backend === choice);
    if (!trial) return TEXT.notTimed;
    return trial.msPerFrame === undefined ? TEXT.cannotRun : TEXT.msPerFrame(trial.msPerFrame.toFixed(1));
  };
  const timeAgain = async (): Promise<void> => {
    setTiming(true);
    showToast((await ask({ name: 'timeBackends' })).fault);
    setTiming(false);
  };
  return (
    <>
      <Findings />
      <div className="check-up-tools">
        <Choices
          label={TEXT.backend}
          options={BACKEND_CHOICES.map((backend) => [
            backend,
            <>
              {TEXT.backends[backend]}
              <small>{outcome(backend)}</small>
            </>,
          ])}
          value={status.backendChoice}
          onChoose={(backend) => tell({ name: 'useBackend', backend })}
        >
          <button type="button" className="quiet" disabled={timing} onClick={() => void timeAgain()}>
            {timing ? TEXT.timing : TEXT.timeAgain}
          </button>
        </Choices>
        <button type="button" onClick={() => void saveAs('cutline-support.zip', '/support')}>
          {TEXT.saveBundle}
          <small>{TEXT.bundleHolds}</small>
        </button>
      </div>
    </>
  );
}
