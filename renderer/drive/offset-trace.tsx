import { memo, useEffect, useState, type ReactNode } from 'react';
import { Line, LineChart, ReferenceLine, XAxis, YAxis } from 'recharts';
import { clamp } from '../../src/contract/numbers.ts';
import { formatLength, type Units } from '../../src/contract/units.ts';
import { DRIVE_TEXT } from '../../src/text/drive.ts';
import { liveFrame } from '../shared/connection.ts';

const SPAN_S = 60;
const SAMPLE_EVERY_S = 1;
const RANGE_M = 0.5;

/** How far the header has been from its line; up is left. Unguided time leaves a gap. */
export const OffsetTrace = memo(function OffsetTrace({ units }: { units: Units }): ReactNode {
  const [offsetsM, setOffsetsM] = useState<(number | null)[]>([]);
  useEffect(() => {
    const sample = (): void => {
      const offsetM = liveFrame.get()?.advice.hint?.measures?.offsetM ?? null;
      setOffsetsM((earlier) => [
        ...earlier.slice(-SPAN_S / SAMPLE_EVERY_S),
        offsetM && clamp(offsetM, -RANGE_M, RANGE_M),
      ]);
    };
    const timer = setInterval(sample, 1000 * SAMPLE_EVERY_S);
    return () => clearInterval(timer);
  }, []);
  const data = offsetsM.map((offsetM, index) => ({ offsetM, agoS: (index + 1 - offsetsM.length) * SAMPLE_EVERY_S }));
  return (
    <figure className="trace">
      <figcaption>
        <small>{DRIVE_TEXT.trace.title(formatLength(RANGE_M, units, 'small'))}</small>
      </figcaption>
      <LineChart responsive data={data} accessibilityLayer={false} margin={{ top: 10, right: 8, bottom: 10, left: 0 }}>
        <XAxis dataKey="agoS" type="number" domain={[-SPAN_S, 0]} hide />
        <YAxis
          domain={[-RANGE_M, RANGE_M]}
          allowDataOverflow
          ticks={[-RANGE_M, RANGE_M]}
          interval={0}
          tickFormatter={(offsetM: number) => DRIVE_TEXT.trace[offsetM > 0 ? 'left' : 'right']}
          tick={{ fill: 'var(--soft-ink)', fontSize: 16 }}
          stroke="var(--line)"
          width={56}
        />
        <ReferenceLine y={0} stroke="var(--line)" strokeWidth={2} />
        <Line
          dataKey="offsetM"
          stroke="var(--ink)"
          strokeWidth={3}
          dot={false}
          activeDot={false}
          isAnimationActive={false}
        />
      </LineChart>
    </figure>
  );
});
