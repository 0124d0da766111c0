import './teach.css';
import { useState, type ReactNode } from 'react';
import type { Status } from '../../src/contract/messages.ts';
import { TEACH_TEXT as TEXT } from '../../src/text/teach.ts';
import { useTeaching } from '../shared/connection.ts';
import { CompareView } from './compare-view.tsx';
import { LibraryView, RollBack } from './library-view.tsx';
import { MarkView } from './mark-view.tsx';

export function TeachScreen({ status, onDone }: { status: Status; onDone: () => void }): ReactNode {
  const teaching = useTeaching();
  const [inLibrary, setInLibrary] = useState(false);
  if (!teaching) return undefined;
  const { comparison, frames, field } = teaching;
  const subject = `${field} ${status.modelId}`;
  return (
    <main className="teach">
      <nav>
        <button type="button" aria-pressed={!inLibrary} onClick={() => setInLibrary(false)}>
          {comparison ? TEXT.compare : TEXT.mark}
        </button>
        <button type="button" aria-pressed={inLibrary} onClick={() => setInLibrary(true)}>
          {TEXT.models}
        </button>
        <h1>{field}</h1>
        <RollBack status={status} />
        <button type="button" className="quiet" onClick={onDone}>
          {TEXT.back}
        </button>
      </nav>
      {inLibrary && <LibraryView status={status} />}
      {!inLibrary && comparison && <CompareView key={subject} comparison={comparison} frames={frames} />}
      {!inLibrary && !comparison && (
        <MarkView
          key={subject}
          teaching={teaching}
          target={status.target}
          hasCamera={status.source.kind === 'camera'}
        />
      )}
    </main>
  );
}
