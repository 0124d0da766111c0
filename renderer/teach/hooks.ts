import { useEffect, useState } from 'react';
import { causeOf } from '../../src/contract/errors.ts';
import type { TeachCommand } from '../../src/contract/teaching.ts';
import { tell } from '../shared/connection.ts';
import { showToast } from '../shared/toast.tsx';
import { TrialModel } from './trial.ts';

export function order(command: TeachCommand, done?: string): void {
  tell({ name: 'teach', order: command }, done);
}

/** For as long as the component lives; give it a `key` that changes with the model. */
export function useTrialModel(name: string): TrialModel {
  const [model] = useState(() => new TrialModel(name));
  useEffect(() => () => model.release(), [model]);
  return model;
}

/** The result of `work`, which must be memoised. It is empty while that is under way, unless `subject` is unchanged. */
export function useResult<Result>(work: () => Promise<Result>, subject: string): Result | undefined {
  const [done, setDone] = useState<{ subject: string; result: Result }>();
  useEffect(() => {
    let wanted = true;
    work().then(
      (result) => wanted && setDone({ subject, result }),
      (error: unknown) => wanted && showToast(causeOf(error)),
    );
    return () => {
      wanted = false;
    };
  }, [work, subject]);
  return done?.subject === subject ? done.result : undefined;
}
