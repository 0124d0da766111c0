// The parts of a report that is one HTML file, with no script and nothing to fetch. All text is escaped here.
import { scaleLinear } from 'd3-scale';
import escape from 'escape-html';
import { pngOf } from '../capture/png.ts';
import type { Picture } from '../contract/picture.ts';

const STYLE = `
body { font: 15px/1.45 system-ui, sans-serif; color: #1b2228; background: #fff; max-width: 1180px; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: .4rem .7rem; border-bottom: 1px solid #d5dbe0; white-space: nowrap }
.scroll { overflow-x: auto } p { color: #48545e; margin: .3rem 0 }
.figures { display: flex; flex-wrap: wrap; gap: .8rem 1.2rem; margin: 1rem 0 }
figure { margin: 0 } figcaption { font-weight: 600; font-size: 13px; overflow-wrap: anywhere } img { display: block }
svg { max-width: 100%; font-size: 12px }`;
const PLOT = { width: 570, labelWidth: 190, noteWidth: 130, rowHeight: 26, axisHeight: 22 };

export function htmlPage(title: string, parts: readonly string[]): string {
  return `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>${escape(title)}</title><style>${STYLE}</style><h1>${escape(title)}</h1>\n${parts.join('\n')}</html>\n`;
}

export const heading = (text: string): string => `<h2>${escape(text)}</h2>`;
export const paragraph = (text: string): string => `<p>${escape(text)}</p>`;
export const figures = (parts: readonly string[]): string => `<div class="figures">${parts.join('')}</div>`;

/** The first row holds the headings. */
export function htmlTable(rows: readonly (readonly string[])[]): string {
  const cells = (row: readonly string[], tag: string): string =>
    row.map((cell) => `<${tag}>${escape(cell)}</${tag}>`).join('');
  const body = rows.map((row, at) => `<tr>${cells(row, at === 0 ? 'th' : 'td')}</tr>`).join('');
  return `<div class="scroll"><table>${body}</table></div>`;
}

export function pictureFigure(caption: string, picture: Picture): string {
  const png = pngOf(picture).toString('base64');
  const image = `<img alt="${escape(caption)}" src="data:image/png;base64,${png}">`;
  return `<figure style="width:${picture.width}px">${image}<figcaption>${escape(caption)}</figcaption></figure>`;
}

export interface Bar {
  readonly label: string;
  readonly value: number;
  /** Drawn as a whisker on either side. */
  readonly spread: number;
  readonly note: string;
}

export function barPlot(title: string, bars: readonly Bar[]): string {
  const { width, labelWidth, noteWidth, rowHeight, axisHeight } = PLOT;
  const longest = Math.max(...bars.map(({ value, spread }) => value + spread)) || 1;
  const x = scaleLinear([0, longest], [labelWidth, width - noteWidth]).nice(4);
  const bottom = bars.length * rowHeight;
  const ticks = x.ticks(4).map(
    (tick) => `<path d="M${x(tick)} 0V${bottom}" stroke="#d5dbe0"/>
<text x="${x(tick)}" y="${bottom + 15}" text-anchor="middle">${tick}</text>`,
  );
  const rows = bars.map(
    ({ label, value, spread, note }, at) => `<g transform="translate(0 ${(at + 0.5) * rowHeight})">
<text x="${labelWidth - 8}" y="4" text-anchor="end">${escape(label)}</text>
<rect x="${x(0)}" y="-8" width="${x(value) - x(0)}" height="16" fill="#5fa8dd"/>
<path d="M${x(Math.max(0, value - spread))} 0H${x(value + spread)}" stroke="#1b2228"/>
<text x="${width - noteWidth + 8}" y="4">${escape(note)}</text></g>`,
  );
  const size = `width="${width}" viewBox="0 0 ${width} ${bottom + axisHeight}"`;
  return `<figure><figcaption>${escape(title)}</figcaption>
<svg role="img" aria-label="${escape(title)}" ${size}>${[...ticks, ...rows].join('')}</svg></figure>`;
}
