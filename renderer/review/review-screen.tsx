import './report.css';
import './review.css';
import { useState, type ReactNode } from 'react';
import type { Status } from '../../src/contract/messages.ts';
import type { FleetFilter } from '../../src/contract/review.ts';
import { REVIEW_TEXT } from '../../src/text/review.ts';
import { useAnswer } from './api.ts';
import { FleetScreen } from './fleet-screen.tsx';
import { RunScreen } from './run-screen.tsx';

function OpenedRun({ runId, status, onBack }: { runId: string; status: Status; onBack: () => void }): ReactNode {
  const { answer: view, fault, askAgain } = useAnswer({ name: 'run', runId });
  if (view) return <RunScreen view={view} status={status} onChange={askAgain} onBack={onBack} />;
  return (
    <main className="waiting">
      <p>{fault ?? REVIEW_TEXT.loading}</p>
      {fault && (
        <button type="button" onClick={onBack}>
          {REVIEW_TEXT.toFleet}
        </button>
      )}
    </main>
  );
}

export function ReviewScreen({ status, onDone }: { status: Status; onDone: () => void }): ReactNode {
  const [filter, setFilter] = useState<FleetFilter>({ simulated: false });
  const [runId, setRunId] = useState<string>();
  if (runId) return <OpenedRun runId={runId} status={status} onBack={() => setRunId(undefined)} />;
  return <FleetScreen status={status} filter={filter} onFilter={setFilter} onOpen={setRunId} onDone={onDone} />;
}
