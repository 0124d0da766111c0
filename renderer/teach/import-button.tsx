import { useRef, useState, type ReactNode } from 'react';
import { TEACH_TEXT as TEXT } from '../../src/text/teach.ts';
import { importFiles } from '../shared/files.ts';
import { showToast } from '../shared/toast.tsx';

export function ImportButton({ accept, children }: { accept?: string; children: ReactNode }): ReactNode {
  const picker = useRef<HTMLInputElement>(null);
  const [busy, setBusy] = useState(false);
  async function take(input: HTMLInputElement): Promise<void> {
    setBusy(true);
    const faults = await importFiles([...(input.files ?? [])]);
    input.value = '';
    setBusy(false);
    if (faults.length > 0) showToast(faults.length > 1 ? TEXT.moreRefused(faults[0], faults.length - 1) : faults[0]);
  }
  return (
    <>
      <button type="button" disabled={busy} onClick={() => picker.current?.click()}>
        {busy ? TEXT.importing : children}
      </button>
      <input ref={picker} type="file" accept={accept} multiple hidden onChange={(event) => void take(event.target)} />
    </>
  );
}
