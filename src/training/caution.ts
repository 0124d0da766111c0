// Learns how far a line can be trusted, from the lines that models proposed in fields that they had never seen.
import type { LabelledPicture } from '../contract/picture.ts';
import type { EdgeNetworkRunner } from '../engine/edge-reader.ts';
import { confidenceOf, fieldKindOf, type Calibration } from '../vision/evidence.ts';
import type { Familiar } from '../vision/familiarity.ts';
import { LOOKS, Reading, type Caution, type Look } from '../vision/read-edge.ts';
import { fitCalibration, type Trial } from './calibration.ts';
import { isMisleading } from './scores.ts';
import { trueLine } from './truth.ts';

/** Of the lines given, at most this share may be wrong: well inside the 5 % aimed at for any field. */
const MAX_WRONG_SHARE = 0.025;
const MIN_BAR_PERCENT = { known: 70, new: 85 };

/** What each look proposed for one view. */
export type ViewTrials = Partial<Record<Look, Trial>>;

export interface FoldTrials {
  readonly leftOut: readonly ViewTrials[];
  readonly trainedOn: readonly ViewTrials[];
  readonly cab: readonly ViewTrials[];
}

export async function gatherTrials(
  runner: EdgeNetworkRunner,
  familiar: Familiar,
  views: Iterator<LabelledPicture, never>,
  count: number,
): Promise<ViewTrials[]> {
  const trials: ViewTrials[] = [];
  for (let made = 0; made < count; made++) {
    const view = views.next().value;
    const truth = trueLine(view);
    if (truth === undefined) continue;
    const reading = new Reading(await runner.run(view), familiar);
    if (reading.veto) continue;
    const proposals: ViewTrials = {};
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
  const proposals = views.map((view) =>
    LOOKS.flatMap((look) => {
      const trial = view[look];
      return trial && fieldKindOf(trial.evidence) === kind
        ? { right: trial.right, confidence: confidenceOf(trial.evidence, calibrations[look]) }
        : [];
    }),
  );
  for (let percent = MIN_BAR_PERCENT[kind]; percent < 100; percent++) {
    const given = proposals.flatMap((looks) => looks.find(({ confidence }) => confidence >= percent / 100) ?? []);
    if (given.filter(({ right }) => !right).length <= MAX_WRONG_SHARE * given.length) return percent / 100;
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
