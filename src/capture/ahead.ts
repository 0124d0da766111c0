/** Starts the work on a few items before their turn, and gives each one's outcome in order. */
export async function* workingAhead<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
  width = 3,
): AsyncGenerator<[Item, PromiseSettledResult<Result>]> {
  const started: Promise<[PromiseSettledResult<Result>]>[] = [];
  let next = 0;
  for (const item of items) {
    while (started.length < width && next < items.length) started.push(Promise.allSettled([work(items[next++])]));
    const [outcome] = await started.splice(0, 1)[0];
    yield [item, outcome];
  }
}
