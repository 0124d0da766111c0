import type { Measures } from '../contract/advice.ts';
import { RAD_PER_DEG } from '../contract/numbers.ts';

/** A large error shows in a short way; a small one must outlast a bend. */
const CHECKS = [
  { overM: 6, maxErrorRad: 7 * RAD_PER_DEG },
  { overM: 25, maxErrorRad: 3.5 * RAD_PER_DEG },
];
const LONGEST_M = Math.max(...CHECKS.map(({ overM }) => overM));
const MARK_SPACING_M = 0.25;
/** From the front axle, about which a combine turns, to the cutter bar: on a bend the header points this far wide. */
const HEADER_REACH_M = 3.5;
/** Stretches in which the machine turned more than this against the edge say little of the camera. */
const MAX_TURN_RAD = 3 * RAD_PER_DEG;

interface Mark {
  readonly travelledM: number;
  /** How far the edge should have moved sideways by now, going by its heading. */
  readonly expectedM: number;
  readonly offsetM: number;
  readonly headingRad: number;
}

/**
 * Notices a camera that has been turned or tipped. An edge that points to one side must drift to that side as the
 * machine advances; if it keeps pointing and does not drift, it is the camera that points.
 */
export class MountCheck {
  moved = false;
  #marks: Mark[] = [];
  #travelledM = 0;
  #expectedM = 0;

  /** The edge was lost or changed: what follows is not comparable with what went before. */
  interrupt(): void {
    this.#marks = [];
  }

  advance(distanceM: number, { offsetM, headingRad, bendRadPerM }: Measures): void {
    this.#travelledM += distanceM;
    this.#expectedM += distanceM * (Math.tan(headingRad) - HEADER_REACH_M * bendRadPerM);
    if (this.#travelledM - (this.#marks.at(-1)?.travelledM ?? -Infinity) < MARK_SPACING_M) return;
    const now: Mark = { travelledM: this.#travelledM, expectedM: this.#expectedM, offsetM, headingRad };
    this.#marks = [...this.#marks.filter((mark) => now.travelledM - mark.travelledM < LONGEST_M + 1), now];
    for (const { overM, maxErrorRad } of CHECKS) {
      const then = this.#marks.findLast((mark) => now.travelledM - mark.travelledM >= overM);
      if (!then || Math.abs(now.headingRad - then.headingRad) > MAX_TURN_RAD) continue;
      const pointedM = now.expectedM - then.expectedM;
      // An offset that moved while the edge pointed straight ahead is no sign of the camera.
      const unexplainedM = Math.min(Math.abs(pointedM), Math.abs(pointedM - (now.offsetM - then.offsetM)));
      const errorRad = unexplainedM / (now.travelledM - then.travelledM);
      if (errorRad > maxErrorRad) this.moved = true;
      else if (overM === LONGEST_M && errorRad < maxErrorRad / 2) this.moved = false;
    }
  }
}
