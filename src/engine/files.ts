import { readFile } from 'node:fs/promises';

export function checkSize(bytes: number, limitBytes: number): void {
  if (bytes > limitBytes) throw new Error(`larger than the limit of ${limitBytes / 1e6} MB`);
}

/** Only a file that is not there gives nothing: one that cannot be read must not pass for a new start. */
export async function readIfPresent(path: string): Promise<Uint8Array | undefined> {
  try {
    return await readFile(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}
