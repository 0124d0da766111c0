import { once } from 'node:events';
import { causeOf } from '../contract/errors.ts';
import type { Scores } from '../training/scores.ts';

const PROGRESS_EVERY_MS = 100;
const CLEAR_LINE = '\r\u001B[K';
let progressShownMs = 0;

/** A file's name may hold anything, and must not move the terminal's cursor or start a new line. */
export function printable(text: string): string {
  return text.replaceAll(/\p{Cc}/gu, '\uFFFD');
}

export function clearProgress(): void {
  if (progressShownMs > 0) process.stderr.write(CLEAR_LINE);
  progressShownMs = 0;
}

/** Only on a terminal. */
export function showProgress(stage: string, done: number, total?: number): void {
  if (!process.stderr.isTTY || performance.now() - progressShownMs < PROGRESS_EVERY_MS) return;
  progressShownMs = performance.now();
  const line = `${printable(stage)}: ${total ? `${Math.floor((100 * done) / total)} %` : done}`;
  process.stderr.write(CLEAR_LINE + line.slice(-(process.stderr.columns - 1)));
}

/** Waits for a slow reader, so that output never piles up in memory. */
export async function printLine(text: string): Promise<void> {
  if (process.stdout.isTTY) clearProgress();
  if (!process.stdout.write(`${text}\n`)) await once(process.stdout, 'drain');
}

export function warn(text: string): void {
  clearProgress();
  process.stderr.write(`cutline: ${printable(text)}\n`);
}

/** One line, and a non-zero exit once the rest of the work is done. */
export function reportFault(error: unknown): void {
  warn(causeOf(error));
  process.exitCode = 1;
}

/** The first row holds the headings. */
export function table(rows: readonly (readonly string[])[]): string {
  const widths = rows[0].map((_, column) => rows.reduce((widest, row) => Math.max(widest, row[column].length), 0));
  return rows
    .map((row) =>
      row
        .map((cell, column) => printable(cell).padEnd(widths[column]))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

export function percent(share: number | null): string {
  return share === null ? '-' : `${(100 * share).toFixed(1)} %`;
}

export function scoreTable(scoresByName: Record<string, Scores>): string {
  return table([
    ['', 'frames', 'IoU', 'found', 'lateral', 'angular', 'misleading', 'false lines'],
    ...Object.entries(scoresByName).map(([name, scores]) => [
      name,
      String(scores.frames),
      scores.iou?.toFixed(3) ?? '-',
      percent(scores.found),
      scores.lateralError?.toFixed(4) ?? '-',
      scores.angularErrorDeg === null ? '-' : `${scores.angularErrorDeg.toFixed(2)}°`,
      percent(scores.misleading),
      percent(scores.falseLines),
    ]),
  ]);
}
