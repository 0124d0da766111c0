import type { ReactNode } from 'react';
import { tell } from '../shared/connection.ts';

/** Shown until it has been read once. Guidance runs behind it. */
export function SafetyNotice(): ReactNode {
  return (
    <aside className="notice" aria-label="Safety notice">
      <p>Cutline advises and never steers. It does not detect people, animals or obstacles.</p>
      <button
        type="button"
        className="primary"
        onClick={() => tell({ name: 'setPreferences', preferences: { noticeRead: true } })}
      >
        I understand
      </button>
    </aside>
  );
}
