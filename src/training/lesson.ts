import { fork } from 'node:child_process';
import { builtPath } from '../engine/paths.ts';
import type { HelperReport, Lesson, LessonResult } from './helper.ts';

/** Runs a lesson in a training helper, which the signal ends at once. */
export function runLesson(
  lesson: Lesson,
  onProgress: (share: number, loss?: number) => void,
  signal: AbortSignal,
): Promise<LessonResult> {
  const helper = fork(builtPath('training', 'helper.js'), {
    serialization: 'advanced',
    execArgv: [],
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    signal,
    killSignal: 'SIGKILL',
  });
  return new Promise<LessonResult>((resolve, reject) => {
    helper.on('error', reject);
    helper.on('exit', (code, cause) => reject(new Error(`the training helper ended with ${cause ?? `code ${code}`}`)));
    helper.on('message', (report: HelperReport) => {
      if (report.type === 'progress') onProgress(report.share, report.loss);
      else if (report.type === 'done') resolve(report.result);
      else reject(new Error(report.fault));
    });
    helper.send(lesson);
  }).finally(() => helper.kill('SIGKILL'));
}
