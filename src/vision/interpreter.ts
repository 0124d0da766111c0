import type { Sighting } from '../contract/sighting.ts';
import type { InputMaker, Pass } from './network.ts';
import type { ReadingAids } from './read-edge.ts';

/** What one kind of model makes of a picture before its network, and of the network's outputs after it. */
export interface Interpreter {
  readonly inputsFor: InputMaker;
  sightingFrom(pass: Pass, aids: ReadingAids): Sighting;
}
