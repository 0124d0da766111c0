import { basename } from 'node:path';
import type { Target } from '../contract/card.ts';
import type { Sighting } from '../contract/sighting.ts';
import { readTestFrame } from '../training/evaluation.ts';
import type { FrameLabels } from '../training/label-file.ts';
import { drawOverlay } from '../vision/overlay.ts';
import { NO_ROWS, traced } from '../vision/read-row.ts';
import { MEASURES, MEASURE_NAMES, comparisonNotes, sampleText, type Comparison, type Entry } from './comparison.ts';
import { barPlot, figures, heading, htmlPage, htmlTable, paragraph, pictureFigure } from './page.ts';

const EXAMPLES = 4;
const EXAMPLE_WIDTH_PX = 216;

/** Evenly spaced, so that no method's best or worst frames are picked. */
export function exampleFrames(frames: readonly FrameLabels[]): FrameLabels[] {
  return [
    ...new Set(
      Array.from({ length: EXAMPLES }, (_, at) => frames[Math.floor(((at + 0.5) * frames.length) / EXAMPLES)]),
    ),
  ];
}

async function exampleFigures(labels: FrameLabels, entries: readonly Entry[], target: Target): Promise<string> {
  const { truth } = await readTestFrame(labels, { width: 32, height: 32 }, target);
  const height = Math.ceil((EXAMPLE_WIDTH_PX * truth.size.height) / truth.size.width);
  const { picture } = await readTestFrame(labels, { width: EXAMPLE_WIDTH_PX, height }, target);
  const drawn = (caption: string, sighting: Pick<Sighting, 'mask' | 'edge'>): string => {
    const copy = { ...picture, rgb: Uint8Array.from(picture.rgb) };
    drawOverlay(copy, sighting as Sighting);
    return pictureFigure(sighting.edge ? caption : `${caption} (no line)`, copy);
  };
  const labelled = { mask: truth.mask ?? NO_ROWS, edge: truth.line ? traced(truth.line, 0) : undefined };
  return figures([
    drawn(`${basename(labels.image)} as labelled`, labelled),
    ...entries.flatMap(({ name, examples }) => {
      const sighting = examples.get(labels);
      return sighting ? drawn(name, sighting) : [];
    }),
  ]);
}

export async function comparisonReport(
  comparison: Comparison,
  rows: readonly (readonly string[])[],
  entries: readonly Entry[],
  testNames: readonly string[],
): Promise<string> {
  const plots = MEASURE_NAMES.flatMap((measure) => {
    const { title, decimals, best } = MEASURES[measure];
    const bars = comparison.methods.flatMap(({ name, samples: { [measure]: sample } }) =>
      sample ? { label: name, value: sample.mean, spread: sample.deviation, note: sampleText(sample, decimals) } : [],
    );
    return bars.length > 0 ? barPlot(`${title} (${best} is best)`, bars) : [];
  });
  const examples: string[] = [];
  for (const labels of entries[0].examples.keys())
    examples.push(await exampleFigures(labels, entries, comparison.target));
  return htmlPage('Methods side by side', [
    paragraph(`Finding the ${comparison.target} in ${testNames.join(', ')}.`),
    htmlTable(rows),
    ...comparisonNotes(comparison).map(paragraph),
    figures(plots),
    heading('Examples, evenly spaced through the test frames'),
    ...examples,
    heading('What each model learnt from'),
    ...entries.map(({ name, card }) => paragraph(`${name} (seed ${card.seed}): ${card.data.join('; ')}`)),
  ]);
}
