import type { ReactNode } from 'react';
import { Line, LineChart, XAxis, YAxis } from 'recharts';
import type { JobProgress } from '../../src/contract/teaching.ts';
import { TEACH_TEXT as TEXT } from '../../src/text/teach.ts';
import { order } from './hooks.ts';

export function jobWords({ stage, secondsLeft }: JobProgress): string {
  if (stage === 'watching') return TEXT.job.watching;
  return secondsLeft === undefined ? TEXT.job.training : TEXT.job.timeLeft(Math.ceil(secondsLeft));
}

export function TrainingPanel({ job }: { job: JobProgress }): ReactNode {
  return (
    <section className="training" aria-label={TEXT.job.title}>
      <h2>{jobWords(job)}</h2>
      <progress aria-label={TEXT.job.title} value={job.share} />
      <small>{TEXT.job.loss}</small>
      <LineChart responsive data={job.losses} accessibilityLayer={false}>
        <XAxis dataKey="share" type="number" domain={[0, 1]} tick={false} height={4} stroke="var(--line)" />
        <YAxis domain={[0, 'auto']} tick={false} width={4} stroke="var(--line)" />
        <Line
          dataKey="loss"
          stroke="var(--ink)"
          strokeWidth={3}
          dot={false}
          activeDot={false}
          isAnimationActive={false}
        />
      </LineChart>
      <button type="button" onClick={() => order({ name: 'cancel' })}>
        {TEXT.job.cancel}
      </button>
    </section>
  );
}
