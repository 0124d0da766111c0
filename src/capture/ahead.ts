import { MAX_BATCH } from './still-batches.ts';

/** Starts the work on some items before their turn, by default enough to fill the decoder, and gives each outcome in order. */
export async function* workingAhead<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
  width = 2 * MAX_BATCH,
): AsyncGenerator<[Item, PromiseSettledResult<Result>]> {
  const started: Promise<[PromiseSettledResult<Result>]>[] = [];
  let next = 0;
  for (const item of items) {
    while (started.length < width && next < items.length) started.push(Promise.allSettled([work(items[next++])]));
    const [outcome] = await started.splice(0, 1)[0];
    yield [item, outcome];
  }
}
