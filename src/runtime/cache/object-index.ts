/** Finds the keys of objects by values derived from them. */
export class ObjectIndex<T> {
  readonly #valuesOf: (object: T) => readonly string[];
  readonly #keysByValue = new Map<string, Set<string>>();
  /** Remembered, so that an entry is removed even if `valuesOf` would now answer otherwise. */
  readonly #valuesByKey = new Map<string, readonly string[]>();

  constructor(valuesOf: (object: T) => readonly string[]) {
    this.#valuesOf = valuesOf;
  }

  keys(value: string): Iterable<string> {
    return this.#keysByValue.get(value) ?? [];
  }

  update(key: string, object: T | undefined): void {
    for (const value of this.#valuesByKey.get(key) ?? []) {
      const keys = this.#keysByValue.get(value);
      keys?.delete(key);
      if (keys?.size === 0) this.#keysByValue.delete(value);
    }
    this.#valuesByKey.delete(key);
    const values = object === undefined ? [] : this.#valuesOf(object);
    if (values.length > 0) this.#valuesByKey.set(key, values);
    for (const value of values)
      this.#keysByValue.set(value, (this.#keysByValue.get(value) ?? new Set<string>()).add(key));
  }
}
