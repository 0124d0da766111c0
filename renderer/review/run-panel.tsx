// Beside the replay: the run's moments, each a tap away, its notes, track and figures.
import { useState, type ReactNode } from 'react';
import { MAX_NOTE_LENGTH, dayOf, type Question, type RunView } from '../../src/contract/review.ts';
import type { Units } from '../../src/contract/units.ts';
import { REVIEW_TEXT } from '../../src/text/review.ts';
import { useObserved } from '../shared/observable.ts';
import { askReview, toastFault } from './api.ts';
import { Histogram } from './charts.tsx';
import { FigureList, Footnotes } from './fleet-table.tsx';
import { clockWords, timeOfDay } from './format.ts';
import { momentLists } from './moments.ts';
import type { Player } from './player.ts';
import { TrackPlot } from './track-plot.tsx';

const TEXT = REVIEW_TEXT.run;
type Tab = keyof typeof TEXT.tabs;

interface PanelProps {
  readonly view: RunView;
  readonly player: Player;
  readonly units: Units;
  readonly onChange: () => void;
}

function FollowedTrack({ view, player, units }: Omit<PanelProps, 'onChange'>): ReactNode {
  const timeMs = useObserved(player.timeMs);
  if (view.track.length === 0) return <p>{TEXT.noTrack}</p>;
  return <TrackPlot track={view.track} units={units} timeMs={timeMs} onSeek={player.seek} />;
}

export function RunPanel({ view, player, units, onChange }: PanelProps): ReactNode {
  const [tab, setTab] = useState<Tab>('worst');
  const [note, setNote] = useState('');
  const { id: runId, startedAt } = view.run;
  const change = (question: Question, then?: () => void): void =>
    void askReview(question).then(onChange).then(then, toastFault);
  const list = tab === 'track' || tab === 'figures' ? undefined : momentLists(view, units)[tab];
  const start = new Date(startedAt);
  return (
    <section className="run-panel">
      <nav aria-label={TEXT.tabsLabel}>
        {(Object.keys(TEXT.tabs) as Tab[]).map((key) => (
          <button key={key} type="button" aria-pressed={key === tab} onClick={() => setTab(key)}>
            {TEXT.tabs[key]}
          </button>
        ))}
      </nav>
      <div key={tab}>
        {tab === 'notes' && (
          <form
            onSubmit={(event) => {
              event.preventDefault();
              change({ name: 'addNote', runId, timeMs: player.timeMs.get(), text: note }, () => setNote(''));
            }}
          >
            <input
              aria-label={TEXT.notePrompt}
              placeholder={TEXT.notePrompt}
              maxLength={MAX_NOTE_LENGTH}
              value={note}
              onChange={(event) => setNote(event.target.value)}
            />
            <button type="submit" disabled={!note.trim()}>
              {TEXT.addNote}
            </button>
          </form>
        )}
        {list?.moments.length === 0 && <p>{list.ifEmpty}</p>}
        {list?.moments.map(({ timeMs, title, detail }, index) => (
          <div key={index} className="moment">
            <button type="button" onClick={() => player.seek(timeMs)}>
              <time>{clockWords(timeMs)}</time>
              <span>
                {title}
                <small>{detail}</small>
              </span>
            </button>
            {tab === 'notes' && (
              <button
                type="button"
                aria-label={TEXT.removeNote}
                onClick={() => change({ name: 'removeNote', runId, noteId: view.notes[index].id })}
              >
                ×
              </button>
            )}
          </div>
        ))}
        {tab === 'track' && <FollowedTrack view={view} player={player} units={units} />}
        {tab === 'figures' && (
          <>
            <FigureList figures={view.figures} units={units} />
            <Histogram bars={view.histogram} units={units} />
            <Footnotes isUnzeroed={view.figures.unzeroed} />
            <form
              onSubmit={(event) => {
                event.preventDefault();
                const typed = new Date(new FormData(event.currentTarget).get('start') as string);
                change({ name: 'redate', runId, startedAt: typed.toISOString() });
              }}
            >
              <label>
                <small>{TEXT.startedAt}</small>
                <input
                  name="start"
                  type="datetime-local"
                  required
                  max="9999-01-01T00:00"
                  defaultValue={`${dayOf(start)}T${timeOfDay(start)}`}
                />
              </label>
              <button type="submit">{TEXT.redate}</button>
            </form>
          </>
        )}
      </div>
    </section>
  );
}
