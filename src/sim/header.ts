// The combine's header as the cab sees it: platform, auger, reel and crop dividers.
import { Random } from '../contract/random.ts';
import { onMachine, type CabCamera, type Pose, type Vector } from './cab-camera.ts';
import type { Canvas, Point } from './canvas.ts';
import { shaded, varied, type Colour } from './colour.ts';

const PAINT_COLOURS: readonly Colour[] = [
  [52, 116, 50],
  [168, 36, 32],
  [222, 182, 40],
  [150, 184, 48],
  [70, 74, 80],
  [208, 208, 200],
];
const STEEL: Colour = [128, 128, 124];
const DARK_STEEL: Colour = [42, 42, 44];
const REEL_RADIUS_M = 0.48;
const REEL_AXLE_M = 0.95;
const REEL_AHEAD_M = -0.1;
const REEL_BATS = 6;
const REEL_TURNS_PER_S = 0.45;
const TINE_SPACING_M = 0.16;

export function paintHeader(canvas: Canvas, camera: CabCamera, pose: Pose, widthM: number, seed: number): void {
  const random = new Random(seed + 1);
  const paint = varied(random.pick(PAINT_COLOURS), 0.08, random);
  const reelColour = random.chance(0.6) ? DARK_STEEL : shaded(paint, 0.8);
  const tipM = widthM / 2;

  const seen = ([rightM, aheadM, upM]: Vector): Point => {
    camera.project(...onMachine(pose, rightM, aheadM, upM + pose.headerLiftM));
    return [camera.column, camera.row];
  };
  const plate = (colour: Colour, ...corners: Vector[]): void => canvas.fillConvex(corners.map(seen), colour);
  const rod = (from: Vector, to: Vector, thicknessM: number, colour: Colour): void =>
    canvas.strokeLine(seen(from), seen(to), thicknessM * camera.pixelsPerM, colour);
  const tube = (aheadM: number, upM: number, thicknessM: number, colour: Colour): void => {
    const from: Vector = [-tipM, aheadM, upM];
    rod(from, [tipM, aheadM, upM], thicknessM, shaded(colour, 0.75));
    const lit = upM + thicknessM * 0.2;
    rod([-tipM, aheadM, lit], [tipM, aheadM, lit], thicknessM * 0.4, shaded(colour, 1.25));
  };

  // Crop glimpsed through the reel is being beaten down and shows no true edge: it counts as part of the machine.
  const reelFrontM = REEL_AHEAD_M + REEL_RADIUS_M * 0.6;
  const reelTopM = REEL_AXLE_M + REEL_RADIUS_M * 0.85;
  const reelHull: Vector[] = [
    [-tipM, reelFrontM, reelTopM],
    [tipM, reelFrontM, reelTopM],
    [tipM, -1.2, 1],
    [-tipM, -1.2, 1],
  ];
  canvas.fillConvex(reelHull.map(seen), DARK_STEEL, 0);
  plate(shaded(STEEL, 0.6), [-tipM, 0, 0.15], [tipM, 0, 0.15], [tipM, -2.2, 0.15], [-tipM, -2.2, 0.15]);
  plate(shaded(paint, 0.9), [-0.8, -1.2, 1], [0.8, -1.2, 1], [0.8, -2.3, 1.3], [-0.8, -2.3, 1.3]);
  tube(-0.02, 0.16, 0.07, DARK_STEEL);
  tube(-0.65, 0.45, 0.42, shaded(paint, 0.8));
  for (let rightM = 0.2 + ((pose.timeS * 0.9) % 0.5); rightM < tipM; rightM += 0.5) {
    for (const side of [-1, 1]) {
      rod([side * (tipM - rightM), -0.35, 0.6], [side * (tipM - rightM + 0.18), -0.95, 0.45], 0.035, STEEL);
    }
  }
  for (const xM of [-tipM, tipM]) {
    const outM = xM + Math.sign(xM) * 0.14;
    plate(shaded(paint, 0.7), [xM, 0.9, 0.15], [xM, -0.1, 0.8], [xM, -1.2, 1], [xM, -1.2, 0.15]);
    plate(shaded(paint, 1.1), [xM, 0.9, 0.15], [outM, -0.1, 0.8], [outM, -1.2, 1], [xM, -1.2, 1], [xM, -0.1, 0.8]);
    rod([xM * 0.98, -1.2, 1.1], [xM * 0.98, REEL_AHEAD_M, REEL_AXLE_M], 0.08, paint);
  }
  tube(-1.2, 1, 0.2, paint);

  const bats = Array.from({ length: REEL_BATS }, (_, bat) => {
    const angleRad = 2 * Math.PI * (bat / REEL_BATS - pose.timeS * REEL_TURNS_PER_S);
    return {
      aheadM: REEL_AHEAD_M + REEL_RADIUS_M * Math.cos(angleRad),
      upM: REEL_AXLE_M + REEL_RADIUS_M * Math.sin(angleRad),
    };
  }).toSorted((first, second) => first.upM - second.upM);
  for (const [index, { aheadM, upM }] of bats.entries()) {
    if (index === REEL_BATS / 2) tube(REEL_AHEAD_M, REEL_AXLE_M, 0.14, reelColour);
    for (let rightM = -tipM + 0.1; rightM < tipM; rightM += TINE_SPACING_M) {
      rod([rightM, aheadM, upM], [rightM, aheadM - 0.04, upM - 0.2], 0.011, DARK_STEEL);
    }
    for (const share of [-0.97, -0.33, 0.33, 0.97]) {
      rod([share * tipM, REEL_AHEAD_M, REEL_AXLE_M], [share * tipM, aheadM, upM], 0.035, reelColour);
    }
    tube(aheadM, upM, 0.04, reelColour);
  }
}
