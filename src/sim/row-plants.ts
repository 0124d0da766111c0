// A row field's plants and weeds, as flat oval leaves.
import { Random } from '../contract/random.ts';
import type { Vector } from './cab-camera.ts';
import { shaded, type Colour } from './colour.ts';
import { noise } from './noise.ts';
import { rowPlacesM, swingXM, type RowField } from './row-field.ts';

/** Weeds also grow this far beyond the rows, on the headland. */
const WEEDY_MARGIN_M = 2;

export interface Leaf {
  readonly centre: Vector;
  /** From the centre to the tip, and to one side. */
  readonly along: Vector;
  readonly across: Vector;
  readonly colour: Colour;
}

interface Habit {
  readonly heightM: number;
  readonly widthM: number;
  readonly leaves: number;
  readonly leafBreadth: number;
  readonly colour: Colour;
}

function growPlant(leaves: Leaf[], xM: number, yM: number, habit: Habit, random: Random): void {
  const { heightM, widthM, colour } = habit;
  if (heightM > 0.1) {
    const along = [0, 0, 0.4 * heightM] as const;
    leaves.push({ centre: [xM, yM, along[2]], along, across: [0.025 * heightM, 0, 0], colour: shaded(colour, 0.7) });
  }
  for (let leaf = 0, turnRad = random.between(0, 7); leaf < habit.leaves; leaf++) {
    turnRad += 2.4 + 0.4 * random.normal();
    // Old leaves lie low and wide; young ones stand above them, in more light.
    const youth = (leaf + random.next()) / habit.leaves;
    const reachM = (widthM / 4) * random.between(0.75, 1.1) * (1 - 0.4 * youth ** 2);
    const footM = heightM * (0.2 + 0.5 * youth);
    const riseM = heightM * random.between(0.02, 0.17);
    const halfWidthM = Math.min(0.07, reachM * habit.leafBreadth);
    const twist = random.between(-0.7, 0.7);
    const [outX, outY] = [Math.cos(turnRad), Math.sin(turnRad)];
    leaves.push({
      centre: [xM + outX * reachM, yM + outY * reachM, footM + riseM],
      along: [outX * reachM, outY * reachM, riseM],
      across: [-outY * halfWidthM, outX * halfWidthM, twist * halfWidthM],
      colour: shaded(colour, (0.65 + 0.45 * youth) * random.between(0.8, 1.25)),
    });
  }
}

export function growLeaves({ seed, layout, look }: RowField): Leaf[] {
  const random = new Random(seed ^ 0x2545f491);
  const leaves: Leaf[] = [];
  for (const rowM of rowPlacesM(layout)) {
    for (let placeM = random.between(0, layout.plantStepM); placeM < layout.lengthM; placeM += layout.plantStepM) {
      if (random.chance(layout.missingShare)) continue;
      const size = random.between(0.8, 1.15);
      const habit = { ...look, heightM: size * look.heightM, widthM: size * look.widthM, colour: look.leafColour };
      const xM = rowM + swingXM(layout, placeM) + layout.jitterM * random.normal();
      growPlant(leaves, xM, placeM + 2 * layout.jitterM * random.normal(), habit, random);
    }
  }
  const halfWidthM = Math.min(3, (layout.rows * layout.spacingM) / 2 + 1);
  const lengthM = layout.lengthM + 2 * WEEDY_MARGIN_M;
  for (let count = 2 * layout.weedsPerM2 * 2 * halfWidthM * lengthM; count >= 1; count--) {
    const [xM, yM] = [random.between(-halfWidthM, halfWidthM), random.between(0, lengthM) - WEEDY_MARGIN_M];
    // Half are kept, in patches.
    if (noise(xM + (seed % 89), yM) < random.normal()) continue;
    const widthM = random.scale(0.03, 0.13);
    const habit = { widthM, heightM: widthM / 2, leaves: 4, leafBreadth: random.scale(0.15, 0.6) };
    growPlant(leaves, xM, yM, { ...habit, colour: look.weedColour }, random);
  }
  return leaves;
}
