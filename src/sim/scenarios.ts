// The situations of a harvest day, as closed-loop trials. Each draws its field, light and machine from a seed.
import { RAD_PER_DEG } from '../contract/numbers.ts';
import { Random } from '../contract/random.ts';
import type { Pose, Rig } from './cab-camera.ts';
import { cuttingXM, randomRig } from './cab-view.ts';
import { randomField, type Field } from './field.ts';

export const OVERLAP_M = 0.15;
export const SPEED_M_PER_S = 1.5;
const TURN_RADIUS_M = 7;
/** An edge counts as in view once the machine points along it this closely. */
const IN_VIEW_RAD = 10 * RAD_PER_DEG;

export type Place = Pick<Pose, 'xM' | 'yM' | 'headingRad'>;

/** A stretch of a trial. */
export interface Leg {
  readonly field: Field;
  readonly durationS: number;
  /** Who steers: the driver by the hints, the driver by a perfect eye, or a fixed path through a turn. */
  readonly steering: 'hints' | 'eye' | ((timeS: number) => Place);
  /** There is no edge to be seen, so no hint is owed. */
  readonly blind?: boolean;
  readonly zeroAtEnd?: boolean;
}

/** How far what was entered in Setup is from the truth. */
export interface SetupError {
  readonly pitchRad: number;
  readonly rollRad: number;
  readonly heightM: number;
  readonly offsetM: number;
  readonly cropHeightM: number;
}

export interface Scenario {
  readonly name: string;
  readonly rig: Rig;
  readonly start: Place;
  readonly legs: readonly Leg[];
  readonly vibrationRad: number;
  /** How far the header rises and falls. */
  readonly headerSwingM: number;
  readonly setupError?: SetupError;
}

interface Basis {
  readonly field: Field;
  readonly rig: Rig;
  readonly random: Random;
}

type Variation = Partial<Omit<Scenario, 'name' | 'start'>>;

const guided = (field: Field, durationS = 30): Leg => ({ field, durationS, steering: 'hints' });

function withLayout(field: Field, layout: Partial<Field['layout']>): Field {
  return { ...field, layout: { ...field.layout, ...layout } };
}

function withLight(field: Field, light: Partial<Field['light']>): Field {
  return { ...field, light: { ...field.light, ...light } };
}

/** To the end of the crop, out onto the headland, round, and into a pass whose crop is on the other side. */
function headland({ field, rig }: Basis): Variation {
  const first = withLayout(field, { endYM: 32, bendM: 0 });
  const second = withLayout(field, {
    cropSide: field.layout.cropSide === 'left' ? 'right' : 'left',
    startYM: 0,
    bendM: 0,
  });
  const hand = second.layout.cropSide === 'right' ? 1 : -1;
  const arc =
    (fromRad: number): ((timeS: number) => Place) =>
    (timeS) => {
      const leftRad = fromRad - (timeS * SPEED_M_PER_S) / TURN_RADIUS_M;
      return {
        xM: cuttingXM(second, rig, 0, OVERLAP_M + 0.2) + hand * TURN_RADIUS_M * (1 - Math.cos(leftRad)),
        yM: -2 - TURN_RADIUS_M * Math.sin(leftRad),
        headingRad: -hand * leftRad,
      };
    };
  const turnS = (angleRad: number): number => (angleRad * TURN_RADIUS_M) / SPEED_M_PER_S;
  return {
    legs: [
      guided(first, 16),
      { field: first, durationS: 9, steering: 'eye', blind: true },
      { field: second, durationS: turnS(Math.PI / 2 - IN_VIEW_RAD), steering: arc(Math.PI / 2), blind: true },
      { field: second, durationS: turnS(IN_VIEW_RAD), steering: arc(IN_VIEW_RAD) },
      guided(second, 14),
    ],
  };
}

/** Every angle a degree out and every length 10 cm, each to a random side. */
function hurried({ rig, random }: Basis): Variation {
  const angleRad = (): number => random.sign() * RAD_PER_DEG;
  const lengthM = (): number => random.sign() * 0.1;
  return {
    rig: { ...rig, yawRad: angleRad() },
    setupError: {
      pitchRad: angleRad(),
      rollRad: angleRad(),
      heightM: lengthM(),
      offsetM: lengthM(),
      cropHeightM: lengthM(),
    },
  };
}

function withHeader(rig: Rig, headerWidthM: number): Rig {
  return { ...rig, headerWidthM, fieldOfViewRad: Math.max(rig.fieldOfViewRad, (62 + 2 * headerWidthM) * RAD_PER_DEG) };
}

const VARIATIONS = {
  'crop on the left': ({ field }) => ({ legs: [guided(withLayout(field, { cropSide: 'left' }))] }),
  'crop on the right': ({ field }) => ({ legs: [guided(withLayout(field, { cropSide: 'right' }))] }),
  // Bends of 100 m radius at their tightest.
  curves: ({ field }) => ({ legs: [guided(withLayout(field, { bendM: 2.5, bendLengthM: 100 }), 50)] }),
  headland,
  'last strip': ({ field, rig }) => ({
    legs: [guided(field, 6), guided(withLayout(field, { cropWidthM: rig.headerWidthM - 1 }), 24)],
  }),
  'lodged patches': ({ field }) => ({ legs: [guided({ ...field, look: { ...field.look, lodging: 1 } })] }),
  dust: ({ field }) => {
    const hazy = withLight(field, { dust: 0.35 });
    return {
      legs: [guided(hazy, 15), { ...guided(withLight(field, { dust: 0.99 }), 2), blind: true }, guided(hazy, 13)],
    };
  },
  'low sun': ({ field, random }) => ({
    legs: [guided(withLight(field, { shadowSlope: random.sign() * 5, shadowDepth: 0.55, tint: [0.85, 0.72, 0.56] }))],
  }),
  vibration: () => ({ vibrationRad: 0.5 * RAD_PER_DEG }),
  'moving header': () => ({ headerSwingM: 0.6 }),
  '4 m header': ({ rig }) => ({ rig: withHeader(rig, 4) }),
  '9 m header': ({ rig }) => ({ rig: withHeader(rig, 9) }),
  '12 m header': ({ rig }) => ({ rig: withHeader(rig, 12) }),
  'hurried set-up': hurried,
  'hurried set-up, zeroed': (basis) => ({
    ...hurried(basis),
    legs: [{ field: basis.field, durationS: 14, steering: 'eye', zeroAtEnd: true }, guided(basis.field, 24)],
  }),
} satisfies Record<string, (basis: Basis) => Variation>;

export type ScenarioName = keyof typeof VARIATIONS;
export const ALL_SCENARIOS = Object.keys(VARIATIONS) as ScenarioName[];
export const QUICK_SCENARIOS: readonly ScenarioName[] = ['crop on the left', 'crop on the right', 'curves', 'dust'];

/** Unless the scenario says otherwise: a 6 m header, a true set-up, and a start 30 cm off line. */
export function scenarioOf(name: ScenarioName, seed: number): Scenario {
  const random = new Random(seed);
  const field = randomField(seed);
  const rig = withHeader({ ...randomRig(random), yawRad: 0 }, 6);
  const startErrorM = random.sign() * 0.3;
  const scenario = {
    name,
    rig,
    legs: [guided(field)],
    vibrationRad: 0.15 * RAD_PER_DEG,
    headerSwingM: 0.1,
    ...VARIATIONS[name]({ field, rig, random }),
  };
  const lineXM = (yM: number): number => cuttingXM(scenario.legs[0].field, scenario.rig, yM, OVERLAP_M);
  return {
    ...scenario,
    start: { xM: lineXM(0) + startErrorM, yM: 0, headingRad: Math.atan(lineXM(0.5) - lineXM(-0.5)) },
  };
}
