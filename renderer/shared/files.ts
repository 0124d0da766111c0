// Files to and from the main process, over HTTP.
import { zipSync } from 'fflate';
import { causeOf } from '../../src/contract/errors.ts';
import { COMMON_TEXT } from '../../src/text/common.ts';
import { showToast } from './toast.tsx';

/** Time for the browser to take the file over. */
const SAVE_MS = 60_000;

export function addressOf(path: string, name = ''): string {
  return `${path}${location.search}&name=${encodeURIComponent(name)}`;
}

export async function download(path: string, name?: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(addressOf(path, name), init);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export function saveAddress(fileName: string, content: Blob | string): void {
  const href = typeof content === 'string' ? content : URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVE_MS);
}

export async function saveAs(fileName: string, path: string, name?: string): Promise<void> {
  try {
    saveAddress(fileName, await (await download(path, name)).blob());
  } catch (error) {
    showToast(causeOf(error));
  }
}

/** Label files go up together with the pictures that were picked with them; anything else goes one by one. */
async function bundled(files: readonly File[]): Promise<readonly File[]> {
  if (!files.some(({ name }) => /\.json$/i.test(name))) return files;
  const entries = await Promise.all(
    files.map(async (file) => [file.name, new Uint8Array(await file.arrayBuffer())] as const),
  );
  return [new File([zipSync(Object.fromEntries(entries), { level: 0 }).slice()], `${COMMON_TEXT.pickedFiles}.zip`)];
}

/** One bad file does not stop the rest. Gives the words for each refusal. */
export async function importFiles(files: readonly File[]): Promise<string[]> {
  const faults: string[] = [];
  for (const file of await bundled(files)) {
    try {
      showToast(await (await download('/import', file.name, { method: 'POST', body: file })).text());
    } catch (error) {
      faults.push(causeOf(error));
    }
  }
  return faults;
}
