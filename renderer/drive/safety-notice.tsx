import type { ReactNode } from 'react';
import { DRIVE_TEXT } from '../../src/text/drive.ts';
import { tell } from '../shared/connection.ts';

/** Shown until it has been read once. Guidance runs behind it. */
export function SafetyNotice(): ReactNode {
  return (
    <aside className="notice" aria-label={DRIVE_TEXT.notice.title}>
      <p>{DRIVE_TEXT.notice.text}</p>
      <button
        type="button"
        className="primary"
        onClick={() => tell({ name: 'setPreferences', preferences: { noticeRead: true } })}
      >
        {DRIVE_TEXT.notice.read}
      </button>
    </aside>
  );
}
