/** Runs work one piece at a time, in the order given. A piece that fails does not hold up the next. */
export class Turns {
  #last: Promise<unknown> = Promise.resolve();

  take<Result>(work: () => Promise<Result>): Promise<Result> {
    const turn = this.#last.then(work);
    this.#last = turn.catch(() => undefined);
    return turn;
  }

  /** Resolves once all the work given so far has ended. */
  async finished(): Promise<void> {
    await this.#last;
  }
}
