import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { UNCUT } from '../src/contract/picture.ts';
import { Random } from '../src/contract/random.ts';
import { openSession } from '../src/engine/session.ts';
import { CameraChoice } from '../src/guidance/camera-choice.ts';
import { CameraModel } from '../src/guidance/camera-model.ts';
import { groundRow } from '../src/guidance/ground-edge.ts';
import { MotionSensor } from '../src/guidance/motion.ts';
import { rowObjective, writeLineShares } from '../src/nets/row-network.ts';
import { trainingGraph } from '../src/nets/training-graph.ts';
import { initialValues } from '../src/nets/weights.ts';
import { geometryOf } from '../src/sim/combine.ts';
import { stageField } from '../src/sim/row-field.ts';
import { runRowTrial } from '../src/sim/row-loop.ts';
import { PUBLISHED_RIGS, robotPose } from '../src/sim/row-scenes.ts';
import { ROW_CAMERA_ASPECT, RowView } from '../src/sim/row-view.ts';
import { lanesBeside } from '../src/training/lanes.ts';
import { rowClasses } from '../src/training/row-photos.ts';
import { PHOTO_VARIETY, ROW_VIEW_SIZE, reframed } from '../src/training/row-views.ts';
import { isMidway } from '../src/vision/lane-check.ts';
import { columnAt } from '../src/vision/line.ts';
import { ALL_FIELD, traced } from '../src/vision/read-row.ts';
import { rowPlanesShape } from '../src/vision/row-planes.ts';
import './support/seed.ts';

const SIZE = { width: 240, height: 180 };
const field = stageField(2, 'published', 1);
const between = (min: number, max: number) => fc.double({ min, max, noNaN: true });
const FORWARD = { ...PUBLISHED_RIGS.overhead, cameraHeightM: 1, pitchRad: 0.55, fieldOfViewRad: 1.1 };

describe('the simulated row field', () => {
  test.each(['overhead', 'tunnel'] as const)("the %s camera's line gives back the robot's place", async (camera) => {
    const model = new CameraModel(geometryOf(PUBLISHED_RIGS[camera], ROW_CAMERA_ASPECT, 0), ROW_CAMERA_ASPECT);
    await fc.assert(
      fc.property(between(-0.1, 0.1), between(-0.1, 0.1), (offM, headingRad) => {
        const line = new RowView(field, PUBLISHED_RIGS[camera], robotPose(0.25 + offM, 2, headingRad), SIZE).line(
          'lane',
        );
        const ground = line && groundRow(traced(line, 2 / 3), model);
        expect(ground?.rightM).toBeCloseTo(-offM / Math.cos(headingRad), 3);
        expect(ground?.headingRad).toBeCloseTo(-headingRad, 3);
      }),
    );
  });

  test('the plants stand on the line, and the soil lies between', () => {
    const view = new RowView(field, PUBLISHED_RIGS.overhead, robotPose(0.05, 2, 0.1), SIZE);
    const { rgb } = view.picture();
    const greenAlong = (target: 'row' | 'lane') => {
      const line = view.line(target) ?? { x0: NaN, x1: NaN };
      const pixels = Array.from({ length: 180 }, (_, row) => row * 240 + Math.round(240 * columnAt(line, row / 180)));
      return pixels.filter((pixel) => rgb[3 * pixel + 1] > 1.15 * rgb[3 * pixel]).length / 180;
    };
    expect(greenAlong('row')).toBeGreaterThan(0.3);
    expect(greenAlong('lane')).toBe(0);
  });

  test.each(['out', 'back'] as const)('with the true line, the robot settles on it, going %s', async (direction) => {
    const result = await runRowTrial({ field, target: 'row', direction, cameras: [{ camera: 'overhead' }] });
    expect(Math.abs(result.errorsM[0])).toBeCloseTo(0.12);
    expect(result).toMatchObject({ lost: false, guidedShare: 1 });
    expect(result.meanErrorM).toBeLessThan(0.015);
  });

  test('a robot that is given a wrong line is lost', async () => {
    const plane = { width: 2, height: 2, values: new Uint8Array(4) };
    const sighting = {
      confidence: 1,
      mask: plane,
      fieldMask: plane,
      cropShare: 0,
      edge: traced({ x0: 0.9, x1: 0.9 }, 0),
    };
    const eyes = { inputSize: { width: 16, height: 16 }, see: async () => sighting };
    const result = await runRowTrial({
      field,
      target: 'row',
      direction: 'out',
      cameras: [{ camera: 'overhead', eyes }],
    });
    expect(result.lost).toBe(true);
  });
});

describe('labels', () => {
  test("lanes are found beside a row's line, and a lane's line is left alone", async () => {
    await fc.assert(
      fc.property(between(0.03, 0.1), between(-0.1, 0.1), (offM, headingRad) => {
        const view = new RowView(field, FORWARD, robotPose(offM, 1, headingRad), SIZE);
        const [row, lane, mask] = [view.line('row'), view.line('lane'), view.mask()];
        if (!row || !lane) throw new Error('no line in view');
        const [left, right] = lanesBeside(row, mask) ?? [];
        expect(left.x1).toBeLessThan(row.x1);
        expect(Math.abs(right.x0 - lane.x0) + Math.abs(right.x1 - lane.x1)).toBeLessThan(0.02);
        expect(lanesBeside(lane, mask)).toBeUndefined();
      }),
      { numRuns: 20 },
    );
  });

  test("a lane's line is refused when it lies nearer one row", () => {
    const view = new RowView(field, FORWARD, robotPose(0.05, 1, 0), { width: 64, height: 64 });
    const [row, lane] = [view.line('row'), view.line('lane')];
    if (!row || !lane) throw new Error('no line in view');
    const halfway = { x0: (row.x0 + lane.x0) / 2, x1: (row.x1 + lane.x1) / 2 };
    expect([lane, halfway].map((line) => isMidway(line, view.mask()))).toEqual([true, false]);
    const { values, width, height } = view.mask();
    const oneSided = values.map((level, at) => ((at % width) / width < columnAt(lane, at / values.length) ? level : 0));
    expect(isMidway(lane, { width, height, values: oneSided })).toBeUndefined();
  });

  test('a cropped, sheared or mirrored view keeps its line on its row', async () => {
    const view = new RowView(field, PUBLISHED_RIGS.overhead, robotPose(0.03, 1, 0.1), SIZE);
    const photo = { ...view.picture(), classes: rowClasses(view.mask(), SIZE), line: view.line('row') };
    await fc.assert(
      fc.property(fc.nat(), (seed) => {
        const { line, classes, width, height } = reframed(photo, PHOTO_VARIETY, new Random(seed));
        for (const row of [2, height / 2, height - 3]) {
          const column = line ? Math.floor(width * columnAt(line, (row + 0.5) / height)) : NaN;
          if (column < 0 || column >= width) continue;
          expect(classes[row * width + column]).toBe(UNCUT);
        }
      }),
      { numRuns: 40 },
    );
  });
});

test.each([
  ['overhead', PUBLISHED_RIGS.overhead],
  ['half as steep', { ...PUBLISHED_RIGS.overhead, pitchRad: 0.85, fieldOfViewRad: 0.95 }],
  ['forward', FORWARD],
])('a row camera, %s, tells reversing, stopped and moving apart at any working speed', (_, rig) => {
  const camera = new CameraModel(geometryOf(rig, ROW_CAMERA_ASPECT, 0), ROW_CAMERA_ASPECT);
  const sensor = new MotionSensor();
  let [atMs, yM] = [0, 2];
  const motionAt = (speedMPerS: number) => {
    for (let frame = 0; frame < 12; frame++) {
      [atMs, yM] = [atMs + 67, yM + 0.067 * speedMPerS];
      sensor.update(new RowView(field, rig, robotPose(0, yM, 0), ROW_VIEW_SIZE).picture(), ALL_FIELD, camera, 0, atMs);
    }
    return sensor.motion;
  };
  expect([0.4, 0, -0.7, 2.5].map(motionAt)).toEqual(['moving', 'stopped', 'reversing', 'moving']);
});

test("the row network's gradients agree with finite differences", async () => {
  const random = new Random(1);
  const shape = rowPlanesShape(ROW_VIEW_SIZE, 1);
  const graph = trainingGraph(rowObjective(true), shape, false);
  const filled = (dims: readonly number[], draw: () => number) => ({
    data: Float32Array.from({ length: dims.reduce((product, side) => product * side) }, draw),
    dims,
  });
  const feeds = {
    input: filled(shape, () => 4 * random.normal()),
    maskShares: filled(graph.targetShapes.maskShares, () => random.next()),
    lineShares: filled(graph.targetShapes.lineShares, () => 0),
    ...Object.fromEntries(
      graph.parameters.map((spec) => [spec.name, { data: initialValues(spec, random), dims: spec.shape }]),
    ),
  };
  writeLineShares({ x0: 0.4, x1: 0.7 }, feeds.lineShares.data);
  const session = await openSession(graph.model, 'cpu', 1);
  const gradients = await session.run(feeds);
  for (const name of ['votes.kernel', 'lines.kernel', 'presence.bias', 'mask.kernel', 'outline.kernel']) {
    const [gradient, values] = [gradients[`${name}.gradient`].data, feeds[name].data.slice()];
    const length = Math.hypot(...gradient);
    const lossAt = async (step: number) => {
      feeds[name].data.set(values.map((value, at) => value + (step * gradient[at]) / length));
      return (await session.run(feeds)).loss.data[0];
    };
    expect(((await lossAt(0.01)) - (await lossAt(-0.01))) / 0.02 / length, name).toBeCloseTo(1, 1);
    await lossAt(0);
  }
});

describe('the choice of camera', () => {
  const seen = (confidence: number) => ({
    confidence,
    edge: confidence > 0.7 ? traced({ x0: 0, x1: 0 }, 0) : undefined,
  });
  function choicesOver(confidences: (atMs: number) => (number | undefined)[]) {
    const choice = new CameraChoice();
    return Array.from({ length: 40 }, (_, frame) => {
      for (const [camera, confidence] of confidences(100 * frame).entries())
        if (confidence !== undefined) choice.update(camera, seen(confidence), 100 * frame);
      return choice.chosen;
    }).join('');
  }

  test('stays put between near equals', () => {
    expect(choicesOver((atMs) => (atMs % 200 ? [0.85, 0.99] : [0.95, 0.9]))).toMatch(/^0+$/);
  });

  test('changes within 0.3 s when the canopy closes, and not back for one good frame', () => {
    expect(choicesOver((atMs) => [atMs < 1000 || atMs === 3000 ? 0.99 : 0.3, 0.9])).toMatch(/^0{10,12}1+$/);
  });

  test('leaves a camera that has gone silent', () => {
    expect(choicesOver((atMs) => [atMs < 1000 ? 0.99 : undefined, 0.8])).toMatch(/^0{10,13}1+$/);
  });
});
