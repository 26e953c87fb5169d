import { idKey } from '../resource-id.ts';

/** Someone to wake, once however often they ask. */
export interface Waiter {
  readonly subject: string;
  readonly wake: () => void;
}

/** One writer at a time for each parent, across the process. Nobody waits for a lock: they are woken when it is free. */
export class Locks {
  readonly #waitersByKey = new Map<string, Map<string, () => void>>();

  /** Takes all of the locks or none. Returns the function that frees them. */
  tryAcquire(ids: readonly string[], waiter?: Waiter): (() => void) | undefined {
    const keys = [...new Set(ids.map(idKey))];
    const held = keys.map((key) => this.#waitersByKey.get(key)).find(Boolean);
    if (held) {
      if (waiter) held.set(waiter.subject, waiter.wake);
      return undefined;
    }
    const waiters = new Map<string, () => void>();
    for (const key of keys) this.#waitersByKey.set(key, waiters);
    return () => {
      for (const key of keys) if (this.#waitersByKey.get(key) === waiters) this.#waitersByKey.delete(key);
      for (const wake of waiters.values()) wake();
      waiters.clear();
    };
  }
}
