import type { Perception } from '../engine/perception.ts';
import type { Eyes } from '../sim/closed-loop.ts';

export function eyesOf(perception: Perception): Eyes {
  return {
    inputSize: perception.model.card.input,
    see: async (picture, aids) => (await perception.see(picture, aids)).sighting,
  };
}
