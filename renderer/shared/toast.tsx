import type { ReactNode } from 'react';
import { Observable, useObserved } from './observable.ts';

const MIN_SHOWN_MS = 2000;
const READING_MS_PER_LETTER = 50;

const toast = new Observable<string | undefined>(undefined);
let timer: ReturnType<typeof setTimeout> | undefined;

export function showToast(text: string | undefined): void {
  if (!text) return;
  toast.set(text);
  clearTimeout(timer);
  timer = setTimeout(() => toast.set(undefined), MIN_SHOWN_MS + READING_MS_PER_LETTER * text.length);
}

export function Toast(): ReactNode {
  const text = useObserved(toast);
  return <output>{text && <span className="toast">{text}</span>}</output>;
}
