// Review's requests to the main process.
import { decode } from '@msgpack/msgpack';
import { useCallback, useEffect, useState } from 'react';
import { causeOf } from '../../src/contract/errors.ts';
import {
  MAX_BUNDLE_BYTES,
  type Answers,
  type Export,
  type ImportCounts,
  type Question,
} from '../../src/contract/review.ts';
import { REVIEW_TEXT } from '../../src/text/review.ts';
import { addressOf, download, saveAddress } from '../shared/files.ts';
import { showToast } from '../shared/toast.tsx';

async function post<Answer>(path: string, body?: BodyInit, name?: string): Promise<Answer> {
  return decode(await (await download(path, name, { method: 'POST', body })).arrayBuffer()) as Answer;
}

export function askReview<Asked extends Question>(question: Asked): Promise<Answers[Asked['name']]> {
  return post('/review', JSON.stringify(question));
}

export const addSample = (index: number): Promise<null> => post('/review/sample', undefined, String(index));

export function toastFault(error: unknown): void {
  showToast(causeOf(error));
}

/** The last answer stays until the next has come. */
export function useAnswer<Asked extends Question>(
  question: Asked,
): { answer?: Answers[Asked['name']]; fault?: string; askAgain: () => void } {
  const json = JSON.stringify(question);
  const [outcome, setOutcome] = useState<{ answer?: Answers[Asked['name']]; fault?: string }>({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    let wanted = true;
    askReview(JSON.parse(json) as Asked).then(
      (answer) => wanted && setOutcome({ answer }),
      (error: unknown) => wanted && setOutcome({ fault: causeOf(error) }),
    );
    return () => {
      wanted = false;
    };
  }, [json, round]);
  return { ...outcome, askAgain: useCallback(() => setRound((before) => before + 1), []) };
}

/** Gives the words for what became of it. */
export async function importBundle(file: File): Promise<{ text: string; isFault: boolean }> {
  if (file.size > MAX_BUNDLE_BYTES)
    return { text: REVIEW_TEXT.fleet.tooLarge(file.name, MAX_BUNDLE_BYTES / 1e9), isFault: true };
  return post<ImportCounts>('/review/import', file, file.name).then(
    (counts) => ({ text: REVIEW_TEXT.fleet.imported(file.name, counts), isFault: false }),
    (error: unknown) => ({ text: causeOf(error), isFault: true }),
  );
}

/** A large file goes straight to the disk. It is begun once before that, since a download cannot say why it failed. */
export async function saveExport(order: Export, fileName: string): Promise<void> {
  const [path, json] = ['/review/export', JSON.stringify(order)];
  const response = await download(path, json);
  if (order.name !== 'bundle' && order.name !== 'csv') return saveAddress(fileName, await response.blob());
  await response.body?.cancel();
  return saveAddress(fileName, addressOf(path, json));
}
