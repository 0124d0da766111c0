import { beforeAll, describe, expect, test } from 'vitest';
import type { Advice } from '../src/contract/advice.ts';
import { RAD_PER_DEG } from '../src/contract/numbers.ts';
import { DEFAULT_SETTINGS } from '../src/contract/settings.ts';
import { openReader } from '../src/engine/session.ts';
import type { Reader } from '../src/readers/reader.ts';
import { readModel } from '../src/engine/model-file.ts';
import { SHIPPED_EDGE_MODEL } from '../src/engine/paths.ts';
import { CueTimer } from '../src/guidance/cues.ts';
import { EdgeFilter } from '../src/guidance/edge-filter.ts';
import { Guide, type GuideSetup } from '../src/guidance/guide.ts';
import { MountCheck } from '../src/guidance/mount-check.ts';
import { renderCabView } from '../src/sim/cab-view.ts';
import { runTrial } from '../src/sim/closed-loop.ts';
import { DEMO_GEOMETRY, DemoDrive } from '../src/sim/demo.ts';
import type { Field } from '../src/sim/field.ts';
import { ALL_SCENARIOS, scenarioOf } from '../src/sim/scenarios.ts';
import { VIEW_SIZE } from '../src/training/examples.ts';
import { EdgeTracker } from '../src/vision/edge-tracker.ts';
import { shrunk } from '../src/vision/shrink.ts';
import { SMALL } from './support/files.ts';

let reader: Reader;
beforeAll(async () => {
  reader = await openReader(await readModel(SHIPPED_EDGE_MODEL), 'cpu');
});

interface Stretch {
  seconds: number;
  speedMPerS?: number;
  /** Right of the line; the crop is on the right. */
  errorM?: number;
  yawDeg?: number;
  layout?: Partial<Field['layout']>;
  light?: Partial<Field['light']>;
}

/** The demonstration's combine on a straight edge, at ten frames a second, through the real model. */
function cab(changes: Partial<GuideSetup> = {}) {
  const setup: GuideSetup = {
    geometry: DEMO_GEOMETRY,
    trims: {},
    cropHeightM: 0.8,
    sideLock: 'auto',
    lightStepM: 0.05,
    paused: false,
    ...changes,
  };
  const guide = new Guide(setup);
  const tracker = new EdgeTracker();
  const base = new DemoDrive().advance(0);
  let atMs = 0;
  let yM = 0;
  async function drive({ seconds, speedMPerS = 1.5, errorM = 0, yawDeg = 0, layout, light }: Stretch) {
    const field = {
      ...base.field,
      layout: { ...base.field.layout, bendM: 0, ...layout },
      light: { ...base.field.light, ...light },
    };
    const advice: Advice[] = [];
    for (let frame = 0; frame < seconds * 10; frame++) {
      atMs += 100;
      yM += speedMPerS / 10;
      const pose = { ...base.pose, xM: 2.85 + errorM, yM, timeS: atMs / 1000, vibrationRad: 0.15 * RAD_PER_DEG };
      const picture = shrunk(
        renderCabView({ field, rig: { ...base.rig, yawRad: yawDeg * RAD_PER_DEG }, pose }, SMALL),
        VIEW_SIZE,
      );
      const sighting = tracker.update(await reader.see(picture, guide.aids(atMs)), atMs);
      advice.push(guide.step({ sighting, picture, aspect: 9 / 16, atMs }));
    }
    return {
      all: advice,
      last: advice[advice.length - 1],
      statesAfter: (waitS: number) => [...new Set(advice.slice(waitS * 10 - 1).map(({ state }) => state))],
    };
  }
  const zero = () => {
    const { cropSide, trim } = guide.zero(atMs);
    guide.configure({ ...setup, trims: { [cropSide]: trim } });
  };
  return { drive, zero, guide, setup };
}

describe('advice', () => {
  test.each([-0.5, 0.5])('%d m off line is reported within 5 cm + 5 %, and steered back from', async (errorM) => {
    const { hint } = (await cab().drive({ seconds: 2, errorM })).last;
    expect(Math.abs((hint?.measures?.offsetM ?? NaN) + errorM)).toBeLessThan(0.075);
    expect(Math.sign(hint?.lights ?? 0)).toBe(-Math.sign(errorM));
  });

  test('stopping and reversing are told from the picture, and have no hints', async () => {
    const { drive } = cab();
    expect((await drive({ seconds: 2 })).statesAfter(0.5)).toEqual(['guiding']);
    expect((await drive({ seconds: 3, speedMPerS: 0 })).statesAfter(1)).toEqual(['stopped']);
    const reversing = await drive({ seconds: 2, speedMPerS: -0.7 });
    expect(reversing.statesAfter(1)).toEqual(['reversing']);
    expect(reversing.all.filter(({ hint }) => hint)).toEqual([]);
    expect((await drive({ seconds: 2, speedMPerS: 0.6 })).statesAfter(1)).toEqual(['guiding']);
  });

  test.each([
    ['dust-or-glare', { dust: 1 }],
    ['dust-or-glare', { tint: [4, 4, 6] }],
    ['too-dark', { tint: [0.08, 0.08, 0.08] }],
  ] as const)('hints go within half a second of %s, and are back within a second', async (state, light) => {
    const { drive } = cab();
    await drive({ seconds: 1 });
    expect((await drive({ seconds: 1, light })).statesAfter(0.4)).toEqual([state]);
    expect((await drive({ seconds: 1 })).last.state).toBe('guiding');
  });

  test('the end of the crop is counted down, and then is a headland', async () => {
    const { drive } = cab();
    const layout = { endYM: 21 };
    expect(Math.abs(((await drive({ seconds: 6, layout })).last.cropEndM ?? NaN) - 12)).toBeLessThan(2);
    expect(Math.abs(((await drive({ seconds: 4, layout })).last.cropEndM ?? NaN) - 6)).toBeLessThan(1);
    expect((await drive({ seconds: 6, layout })).statesAfter(4)).toEqual(['headland']);
  });

  test('a lock on the other side, or a pause, gives no hint', async () => {
    expect((await cab({ sideLock: 'left' }).drive({ seconds: 1 })).statesAfter(0.1)).toEqual(['searching']);
    expect((await cab({ paused: true }).drive({ seconds: 1 })).last).toEqual({ state: 'paused' });
  });

  test('without a set-up there is a direction and no size', async () => {
    const { drive, zero } = cab({ geometry: undefined });
    expect((await drive({ seconds: 3 })).last.hint).toEqual({ cropSide: 'right', lights: 0, basis: 'recent' });
    zero();
    expect((await drive({ seconds: 2, errorM: 0.4 })).last).toEqual({
      state: 'guiding',
      hint: { cropSide: 'right', lights: -3, basis: 'zeroed' },
    });
  });

  test('"zero here" takes out a wrong set-up, and is refused with no edge', async () => {
    const { drive, zero } = cab({ geometry: { ...DEMO_GEOMETRY, cameraOffsetM: 0.3 } });
    expect(zero).toThrow('Follow the line');
    expect((await drive({ seconds: 3 })).last.hint?.measures?.offsetM).toBeGreaterThan(0.2);
    zero();
    expect(Math.abs((await drive({ seconds: 2 })).last.hint?.measures?.offsetM ?? NaN)).toBeLessThan(0.05);
  });

  test('a camera knocked 9° round stops the hints until it is zeroed', async () => {
    const { drive, zero } = cab();
    await drive({ seconds: 1 });
    expect((await drive({ seconds: 7, yawDeg: -9 })).last).toEqual({ state: 'camera-moved' });
    zero();
    expect((await drive({ seconds: 1, yawDeg: -9 })).last.state).toBe('guiding');
  });
});

describe('the filter', () => {
  const follow = (rightMAt: (frame: number) => number) => {
    const filter = new EdgeFilter();
    return Array.from(
      { length: 120 },
      (_, frame) =>
        filter.update(
          { cropSide: 'left', edge: { rightM: rightMAt(frame), headingRad: 0, bendRadPerM: 0 } },
          33 * frame,
        )?.edge.rightM ?? NaN,
    );
  };

  test('follows a steady drift without lag', () => expect(follow((frame) => 0.005 * frame)[119]).toBeCloseTo(0.595, 2));
  test('smooths jitter to under a fifth', () =>
    expect(Math.abs(follow((frame) => (frame % 2 ? 0.1 : -0.1))[119])).toBeLessThan(0.02));
  test('ignores a stray sighting', () =>
    expect(Math.max(...follow((frame) => (frame === 60 ? 2 : 0)).slice(10))).toBe(0));
});

test('the mount check knows a machine that really drifts from a camera that only points', () => {
  const movedAfter = (driftPerM: number) => {
    const check = new MountCheck();
    for (let step = 0; step < 300; step++)
      check.advance(0.1, { offsetM: driftPerM * step * 0.1, headingRad: 0.08, steerM: 0, bendRadPerM: 0 });
    return check.moved;
  };
  expect([movedAfter(0.08), movedAfter(0)]).toEqual([false, true]);
});

describe('sounds', () => {
  const guiding = (steerM: number): Advice => ({
    state: 'guiding',
    hint: {
      cropSide: 'left',
      lights: 1,
      basis: 'set-up',
      measures: { offsetM: steerM, steerM, headingRad: 0, bendRadPerM: 0 },
    },
  });
  const heard = (adviceAt: (atS: number) => Advice | undefined, changes = {}) => {
    const cues = new CueTimer();
    return Array.from(
      { length: 200 },
      (_, tick) => cues.update(adviceAt(tick / 10), { ...DEFAULT_SETTINGS.preferences, ...changes }, 100 * tick) ?? [],
    ).flat();
  };

  test('being off line repeats slowly, and has a mute of its own', () => {
    expect(heard(() => guiding(0.4))).toEqual(['steer-right', 'steer-right', 'steer-right']);
    expect(heard((atS) => (atS < 10 ? guiding(-0.4) : undefined), { offLineSound: false })).toEqual(['lost']);
  });

  test('a flickering edge and a headland are silent', () => {
    expect(heard((atS) => (atS % 1 < 0.5 ? guiding(0) : { state: 'searching' }))).toEqual([]);
    expect(heard((atS) => (atS < 5 ? guiding(0) : { state: atS < 10 ? 'headland' : 'searching' }))).toEqual([]);
  });
});

describe('the closed loop', () => {
  test.each(ALL_SCENARIOS)('the driver keeps within 3 cm of a perfect line: %s', async (name) => {
    expect((await runTrial(scenarioOf(name, 5))).meanErrorM).toBeLessThan(0.03);
  });

  test('is lost when the camera sees nothing', async () => {
    const black = { ...VIEW_SIZE, rgb: new Uint8Array(256 * 256 * 3) };
    const scenario = scenarioOf('crop on the left', 5);
    const result = await runTrial(
      { ...scenario, legs: [{ ...scenario.legs[0], durationS: 7 }] },
      { inputSize: VIEW_SIZE, see: () => reader.see(black) },
    );
    expect(result).toMatchObject({ lost: true, guidedShare: 0, meanErrorM: expect.closeTo(0.3, 1) });
  });
});
