// Learns how far a line can be trusted, from the lines that models proposed in fields that they had never seen.
import type { LabelledPicture } from '../contract/picture.ts';
import { edgeOutput } from '../vision/edge-interpreter.ts';
import type { Network } from '../vision/network.ts';
import { confidenceOf, fieldKindOf, type Calibration } from '../vision/evidence.ts';
import type { Familiar } from '../vision/familiarity.ts';
import { LOOKS, Reading, type Caution, type Look } from '../vision/read-edge.ts';
import { fitCalibration, type Trial } from './calibration.ts';
import { isMisleading } from './scores.ts';
import { trueLine } from './truth.ts';

/** Of the lines given, and of the views with no edge. Both are well inside the 5 % aimed at for any field. */
const MAX_MISLEADING_SHARE = 0.03;
const MAX_FALSE_LINE_SHARE = 0.02;
/** Widths for each height: 50° from upright. A flatter boundary has no line in labelled photographs. */
const MAX_LABELLED_SLOPE = 1.2;
const MIN_BAR_PERCENT = { known: 80, new: 85 };

/** What each look proposed for one view. */
export type ViewTrials = Partial<Record<Look, Trial>> & { readonly shows: 'edge' | 'flat edge' | 'no edge' };

export interface FoldTrials {
  readonly leftOut: readonly ViewTrials[];
  readonly trainedOn: readonly ViewTrials[];
  readonly cab: readonly ViewTrials[];
}

export async function gatherTrials(
  runner: Network,
  familiar: Familiar,
  views: Iterator<LabelledPicture, never>,
  count: number,
): Promise<ViewTrials[]> {
  const trials: ViewTrials[] = [];
  for (let made = 0; made < count; made++) {
    const view = views.next().value;
    const truth = trueLine(view);
    if (truth === undefined) continue;
    const reading = new Reading(edgeOutput(await runner.run(view)), familiar);
    if (reading.veto) continue;
    const proposals: ViewTrials = {
      shows: truth ? (Math.abs(truth.x1 - truth.x0) > MAX_LABELLED_SLOPE ? 'flat edge' : 'edge') : 'no edge',
    };
    for (const look of LOOKS) {
      const candidate = reading.look(look)?.candidate;
      if (!candidate) continue;
      const { fit, cropSide } = candidate.boundary;
      proposals[look] = {
        evidence: candidate.evidence,
        right: truth !== null && !isMisleading({ ...fit, cropSide }, truth),
      };
    }
    trials.push(proposals);
  }
  return trials;
}

/** The lowest bar above which few enough lines are wrong, among those proposed in one kind of field. */
function barFor(kind: 'known' | 'new', views: readonly ViewTrials[], calibrations: Caution['calibrations']): number {
  const proposalsWhere = (shows: ViewTrials['shows']): { right: boolean; confidence: number }[][] =>
    views
      .filter((view) => view.shows === shows)
      .map((view) =>
        LOOKS.flatMap((look) => {
          const trial = view[look];
          return trial && fieldKindOf(trial.evidence) === kind
            ? { right: trial.right, confidence: confidenceOf(trial.evidence, calibrations[look]) }
            : [];
        }),
      );
  const [onEdges, onNoEdge] = [proposalsWhere('edge'), proposalsWhere('no edge')];
  for (let percent = MIN_BAR_PERCENT[kind]; percent < 100; percent++) {
    const [lines, falseLines] = [onEdges, onNoEdge].map((proposals) =>
      proposals.flatMap((looks) => looks.find(({ confidence }) => confidence >= percent / 100) ?? []),
    );
    const misleading = lines.filter(({ right }) => !right);
    if (
      misleading.length <= MAX_MISLEADING_SHARE * lines.length &&
      falseLines.length <= MAX_FALSE_LINE_SHARE * onNoEdge.length
    )
      return percent / 100;
  }
  return 1;
}

/** Every view teaches the calibrations. Only real ones set the bars, and only left-out ones the bar for a new field. */
export function cautionFrom(folds: readonly FoldTrials[], familiar: Familiar): Caution {
  const leftOut = folds.flatMap((fold) => fold.leftOut);
  const real = [...leftOut, ...folds.flatMap((fold) => fold.trainedOn)];
  const all = [...real, ...folds.flatMap((fold) => fold.cab)];
  const fitted = (look: Look): Calibration => fitCalibration(all.flatMap((view) => view[look] ?? []));
  const calibrations = { direct: fitted('direct'), compared: fitted('compared') };
  return {
    calibrations,
    minConfidence: { known: barFor('known', real, calibrations), new: barFor('new', leftOut, calibrations) },
    familiar,
  };
}
