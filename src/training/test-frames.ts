// Frames to score a model on that come from no label file.
import { HARVESTED, UNCUT, type LabelledPicture } from '../contract/picture.ts';
import { randomCabScene, renderCabView } from '../sim/cab-view.ts';
import type { TestFrame } from './evaluation.ts';
import { VIEW_SIZE } from './examples.ts';
import { largestSquare, trueLine, trueMask } from './truth.ts';
import { regionFraming, viewOf, type Region } from './views.ts';
import { shrunk } from '../vision/shrink.ts';

/** As shares of the photograph's side. */
const MIN_CUT_SHARE = 0.2;
const CUT_MARGIN_SHARE = 0.02;

/** The largest squares of solid crop and of solid stubble, where they are of a useful size. */
export function solidRegions(photo: LabelledPicture): Region[] {
  return [UNCUT, HARVESTED]
    .map((kind) => largestSquare(photo, kind, Math.round(CUT_MARGIN_SHARE * photo.width)))
    .filter(({ width }) => width >= MIN_CUT_SHARE * photo.width);
}

export function noEdgeFrames(photo: LabelledPicture): TestFrame[] {
  return solidRegions(photo).map((region) => ({
    picture: viewOf(photo, regionFraming(region, VIEW_SIZE), VIEW_SIZE),
    truth: { size: VIEW_SIZE, line: null },
  }));
}

/** Cab views at 720p, each of another field, light and machine. */
export function* simulatedFrames(firstSeed: number, count: number): Generator<TestFrame> {
  const size = { width: 1280, height: 720 };
  for (let seed = firstSeed; seed < firstSeed + count; seed++) {
    const view = renderCabView(randomCabScene(seed), size);
    yield { picture: shrunk(view, VIEW_SIZE), truth: { size, mask: trueMask(view), line: trueLine(view) } };
  }
}
