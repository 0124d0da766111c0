// Expected values here come from similar triangles, worked out apart from both projections in the source.
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { RAD_PER_DEG } from '../src/contract/numbers.ts';
import { TYPICAL_GEOMETRY } from '../src/contract/settings.ts';
import type { CropSide } from '../src/contract/sighting.ts';
import { formatLength, parseLength } from '../src/contract/units.ts';
import { CameraModel } from '../src/guidance/camera-model.ts';
import { groundEdge } from '../src/guidance/ground-edge.ts';
import { NO_TRIM, lightsFor, measure, missedM } from '../src/guidance/steering.ts';
import { CabCamera } from '../src/sim/cab-camera.ts';
import { randomRig } from '../src/sim/cab-view.ts';
import { Combine, geometryOf } from '../src/sim/combine.ts';
import { Random } from '../src/contract/random.ts';

/** Level, 90° wide and square: a point R right, D deep and H below the lens is at 0.5 + R/2D, 0.5 + H/2D. */
const LEVEL = { ...TYPICAL_GEOMETRY, cameraHeightM: 3.5, cameraSetbackM: 3, fieldOfViewDeg: 90, horizonY: 0.5 };
const between = (min: number, max: number) => fc.double({ min, max, noNaN: true });

function seenEdge(cropSide: CropSide, belowLensM: number, rightMAt: (aheadM: number) => number) {
  const boundary = [24, 20, 16, 12, 9, 7, 5.5, 4.5].map((depthM) => ({
    x: 0.5 + rightMAt(depthM - 3) / depthM / 2,
    y: 0.5 + belowLensM / depthM / 2,
  }));
  return { boundary, line: { x0: 0, x1: 0, cropSide } };
}

describe('the camera model', () => {
  test('level', () => {
    expect(new CameraModel({ ...LEVEL, cameraOffsetM: 0.5 }, 1).toMachine({ x: 0.7, y: 0.675 }, 0)).toEqual({
      rightM: expect.closeTo(4.5, 6),
      aheadM: expect.closeTo(7, 6),
    });
  });

  test('pitched down 45°, its middle looks as far ahead as it is high', () => {
    const camera = new CameraModel({ ...LEVEL, horizonY: 0 }, 1);
    expect(camera.toMachine({ x: 0.5, y: 0.5 }, 0)?.aheadM).toBeCloseTo(0.5, 6);
    expect(camera.toMachine({ x: 1, y: 0.5 }, 0)?.rightM).toBeCloseTo(3.5 * Math.SQRT2, 6);
    expect(camera.toMachine({ x: 0.5, y: 1 }, 0)?.aheadM).toBeCloseTo(-3, 6);
  });

  test('a horizon that falls to the right has sky above it and field below', () => {
    const camera = new CameraModel({ ...LEVEL, horizonY: 0.3, horizonTiltDeg: 10 }, 0.5);
    // At the right border it has fallen 0.5 × tan 10° = 0.088 widths, or 0.176 heights.
    expect(camera.toMachine({ x: 1, y: 0.47 }, 0)).toBeUndefined();
    expect(camera.toMachine({ x: 1, y: 0.5 }, 0)?.aheadM).toBeGreaterThan(100);
  });

  test('agrees with the simulator, which projects in its own way, and inverts itself', async () => {
    await fc.assert(
      fc.property(fc.nat(), between(-6, 6), between(0, 25), between(0, 1.2), (seed, rightM, aheadM, heightM) => {
        const rig = { ...randomRig(new Random(seed)), yawRad: 0 };
        const simulated = new CabCamera(
          rig,
          { xM: 0, yM: 0, headingRad: 0, timeS: 0, headerLiftM: 0, vibrationRad: 0 },
          { width: 1600, height: 900 },
        );
        simulated.project(rightM, aheadM, heightM);
        const point = { x: simulated.column / 1600, y: simulated.row / 900 };
        const camera = new CameraModel(geometryOf(rig, 9 / 16, 0), 9 / 16);
        expect(camera.toPicture({ rightM, aheadM }, heightM)).toEqual({
          x: expect.closeTo(point.x, 8),
          y: expect.closeTo(point.y, 8),
        });
        expect(camera.toMachine(point, heightM)).toEqual({
          rightM: expect.closeTo(rightM, 6),
          aheadM: expect.closeTo(aheadM, 6),
        });
      }),
    );
  });
});

describe('the edge on the ground', () => {
  const camera = new CameraModel(LEVEL, 1);

  test('from over the crop is the top of the wall: taking it for the foot would be 1.1 m out', () => {
    const edge = seenEdge('left', 2.7, () => 3.75);
    expect(groundEdge(edge, camera, 0.8)?.rightM).toBeCloseTo(3.75, 4);
    expect(groundEdge(edge, camera, 0)?.rightM).toBeCloseTo(4.861, 3);
    expect(groundEdge(edge, camera, 0.7)?.rightM).toBeCloseTo(3.889, 3);
  });

  test('from over the stubble is the foot of the wall', () => {
    expect(
      groundEdge(
        seenEdge('right', 3.5, () => 1),
        camera,
        0.8,
      )?.rightM,
    ).toBeCloseTo(1, 4);
  });

  test('17 cm in 10 m is one degree', () => {
    const edge = groundEdge(
      seenEdge('right', 2.7, (aheadM) => -3 + 0.01746 * aheadM),
      camera,
      0.8,
    );
    expect([edge?.rightM, (edge?.headingRad ?? 0) / RAD_PER_DEG]).toEqual([
      expect.closeTo(-3, 3),
      expect.closeTo(1, 2),
    ]);
  });

  test('is not turned by two near points that lie on a shadow', () => {
    expect(
      groundEdge(
        seenEdge('left', 2.7, (aheadM) => (aheadM < 3 ? 3.5 : 3)),
        camera,
        0.8,
      )?.rightM,
    ).toBeCloseTo(3, 1);
  });

  test('follows a bend of 100 m radius', () => {
    const edge = groundEdge(
      seenEdge('left', 2.7, (aheadM) => 3 + aheadM ** 2 / 200),
      camera,
      0.8,
    );
    expect(Math.abs((edge?.rightM ?? 0) - 3)).toBeLessThan(0.05);
    expect(edge?.bendRadPerM).toBeGreaterThan(0.007);
  });
});

describe('steering', () => {
  const measured = (rightM: number, cropSide: CropSide, headingRad = 0) =>
    measure({ rightM, headingRad, bendRadPerM: 0 }, cropSide, LEVEL, NO_TRIM);

  test("puts a 6 m header's tip 15 cm beyond the edge, on either side", () => {
    expect(measured(2.85, 'left').offsetM).toBeCloseTo(0);
    expect(measured(-2.85, 'right').offsetM).toBeCloseTo(0);
    expect(measured(3.25, 'left').offsetM).toBeCloseTo(0.4);
    expect(missedM(measured(3.25, 'left'), 'left', LEVEL)).toBeCloseTo(0.25);
    expect(missedM(measured(-2.5, 'right'), 'right', LEVEL)).toBeCloseTo(-0.5);
  });

  test('never points away from a line that is clearly off, whatever the heading', async () => {
    await fc.assert(
      fc.property(between(0.09, 2), fc.constantFrom(-1, 1), between(-0.4, 0.4), (sizeM, sign, headingRad) => {
        expect(Math.sign(measured(2.85 + sign * sizeM, 'left', headingRad).steerM)).toBe(sign);
      }),
    );
  });

  test('lights do not flicker at the border of a step', () => {
    expect([
      lightsFor(0.08, 0.05, 1),
      lightsFor(0.07, 0.05, 2),
      lightsFor(0.09, 0.05, 1),
      lightsFor(-9, 0.05, 0),
    ]).toEqual([1, 2, 2, -8]);
  });

  test('the simulated combine turns on a circle of wheelbase over the tangent of its steering', () => {
    const combine = new Combine({ xM: 0, yM: 0, headingRad: 0 });
    combine.advance(Math.atan(0.37), 0, 10);
    for (let step = 0; step < 1000; step++) combine.advance(Math.atan(0.37), 1, (10 * Math.PI) / 2 / 1000);
    // The front axle starts 3.5 m back and goes a quarter round a circle of 10 m.
    expect(combine.place).toEqual({
      xM: expect.closeTo(13.5, 3),
      yM: expect.closeTo(6.5, 3),
      headingRad: expect.closeTo(Math.PI / 2, 6),
    });
  });
});

describe('lengths', () => {
  test.each([
    ['3,5', 3.5],
    [' 3.5 M ', 3.5],
    ['350cm', 3.5],
    [',5', 0.5],
    ['−20 cm', -0.2],
    ['30 ft', 9.144],
    [`11' 6"`, 3.5052],
    ['11’6”', 3.5052],
    ['11 ft 6', 3.5052],
    ['-1 ft 6 in', -0.4572],
  ])('%s is %d m', (text, lengthM) => expect(parseLength(text, 'metric', 'large')).toBeCloseTo(lengthM, 6));

  test.each(['', 'tall', '1,2,3', '1.234,5', '3 5', '1e3', '--1'])('%j is refused', (text) =>
    expect(parseLength(text, 'metric', 'large')).toBeUndefined(),
  );

  test('a bare number is in the unit shown', () => {
    expect([
      parseLength('20', 'imperial', 'large'),
      parseLength('20', 'imperial', 'small'),
      parseLength('20', 'metric', 'small'),
    ]).toEqual([expect.closeTo(6.096), expect.closeTo(0.508), expect.closeTo(0.2)]);
  });

  test('just short of 90 ft is 90 ft 0 in', () => expect(formatLength(27.43, 'imperial', 'large')).toBe('90 ft 0 in'));

  test('whatever is shown can be typed back', async () => {
    await fc.assert(
      fc.property(
        between(-30, 30),
        fc.constantFrom('metric', 'imperial'),
        fc.constantFrom('large', 'small'),
        (lengthM, units, scale) => {
          expect(
            Math.abs((parseLength(formatLength(lengthM, units, scale), units, scale) ?? NaN) - lengthM),
          ).toBeLessThan(0.0128);
        },
      ),
    );
  });
});
