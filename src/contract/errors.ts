const SYSTEM_CAUSES: Partial<Record<string, string>> = {
  ENOENT: 'no such file or folder',
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EISDIR: 'is a folder',
  ENOTDIR: 'part of the path is not a folder',
  EEXIST: 'a file of that name is in the way',
  ENOSPC: 'the disk is full',
  EROFS: 'the disk is read-only',
};

/** What went wrong, on one line and in plain words. */
export function causeOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const known = 'code' in error ? SYSTEM_CAUSES[String(error.code)] : undefined;
  return known ?? error.message.trim().replaceAll(/\s*\n\s*/g, ' ');
}

/** The error again, under the name of the file that it concerns. */
export function fileError(path: string, error: unknown): Error {
  return new Error(`${path}: ${causeOf(error)}`, { cause: error });
}

/** Runs `work`, and names `path` in any error. */
export async function aboutFile<Result>(path: string, work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw fileError(path, error);
  }
}
