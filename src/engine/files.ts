import { readFile } from 'node:fs/promises';

export function checkSize(bytes: number, limitBytes: number): void {
  const limit = limitBytes >= 1e9 ? `${limitBytes / 1e9} GB` : `${limitBytes / 1e6} MB`;
  // A size that is not known is refused too.
  if (!(bytes <= limitBytes)) throw new Error(`larger than the limit of ${limit}`);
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
