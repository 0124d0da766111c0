import { scaleLinear } from 'd3-scale';
import escape from 'escape-html';

const PLOT = { width: 370, height: 190, left: 40, right: 10, top: 8, bottom: 22 };
/** Told apart with any colour vision. */
const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#1b2228', '#e69f00'];

export interface Curve {
  readonly label: string;
  readonly points: readonly (readonly [x: number, y: number])[];
}

/** A figure for `htmlPage`. The vertical axis runs from `-reach` to `reach`. */
export function linePlot(title: string, curves: readonly Curve[], reach: number): string {
  const { width, height, left, right, top, bottom } = PLOT;
  const x = scaleLinear(
    [0, Math.max(...curves.flatMap(({ points }) => points.map(([at]) => at)))],
    [left, width - right],
  );
  const y = scaleLinear([-reach, reach], [height - bottom, top]).clamp(true);
  const axes = [
    ...y.ticks(6).map(
      (tick) => `<path d="M${left} ${y(tick)}H${width - right}" stroke="${tick === 0 ? '#48545e' : '#d5dbe0'}"/>
<text x="${left - 6}" y="${y(tick) + 4}" text-anchor="end">${tick}</text>`,
    ),
    ...x.ticks(6).map((tick) => `<text x="${x(tick)}" y="${height - 5}" text-anchor="middle">${tick}</text>`),
  ];
  const colour = (index: number): string => COLOURS[index % COLOURS.length];
  const lines = curves.map(({ points }, index) => {
    const places = points.map(([across, up]) => `${x(across).toFixed(1)},${y(up).toFixed(1)}`).join(' ');
    return `<polyline points="${places}" fill="none" stroke="${colour(index)}" stroke-width="1.5"/>`;
  });
  const key = curves.map(({ label }, index) => `<span style="color:${colour(index)}">■</span>&nbsp;${escape(label)}`);
  return `<figure style="width:${width}px"><figcaption>${escape(title)}</figcaption>
<svg role="img" aria-label="${escape(title)}" width="${width}" viewBox="0 0 ${width} ${height}">${[...axes, ...lines].join('')}</svg>
<small>${key.join(' ')}</small></figure>`;
}
