import { useSyncExternalStore } from 'react';

/** A value from outside React that components can follow. */
export class Observable<Value> {
  #value: Value;
  readonly #listeners = new Set<() => void>();
  #onFollowed: (() => void) | undefined;

  constructor(value: Value) {
    this.#value = value;
  }

  readonly get = (): Value => this.#value;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    this.whenFollowed(this.#onFollowed);
    return () => void this.#listeners.delete(listener);
  };

  /** Does `work` now if a component follows the value, or else once one does. It takes the place of any work that waits. */
  whenFollowed(work: (() => void) | undefined): void {
    const isFollowed = this.#listeners.size > 0;
    this.#onFollowed = isFollowed ? undefined : work;
    if (isFollowed) work?.();
  }

  set(value: Value): void {
    this.#value = value;
    for (const listener of this.#listeners) listener();
  }
}

export function useObserved<Value>({ subscribe, get }: Observable<Value>): Value {
  return useSyncExternalStore(subscribe, get);
}
