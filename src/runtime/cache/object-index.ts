/**
 * Finds the keys of objects by values derived from them. To save memory, a single key or value is not put in a
 * collection.
 */
export class ObjectIndex<T> {
  readonly #valuesOf: (object: T) => readonly string[];
  readonly #keysByValue = new Map<string, string | Set<string>>();
  /** Each key's indexed values are kept, so that they can be removed even if `valuesOf` now returns others. */
  readonly #valuesByKey = new Map<string, string | readonly string[]>();

  constructor(valuesOf: (object: T) => readonly string[]) {
    this.#valuesOf = valuesOf;
  }

  keys(value: string): Iterable<string> {
    return each(this.#keysByValue.get(value));
  }

  /** If `valuesOf` throws, the key is left out of the index. */
  update(key: string, object: T | undefined): void {
    let values: readonly string[] = [];
    try {
      if (object !== undefined) values = this.#valuesOf(object);
    } finally {
      if (values.length !== 1 || values[0] !== this.#valuesByKey.get(key)) this.#replace(key, values);
    }
  }

  #replace(key: string, values: readonly string[]): void {
    for (const value of each(this.#valuesByKey.get(key))) this.#unlink(value, key);
    this.#valuesByKey.delete(key);
    if (values.length > 0) this.#valuesByKey.set(key, values.length === 1 ? this.#shared(values[0] as string) : values);
    for (const value of values) this.#link(value, key);
  }

  /** The copy of a value that another key already holds, if there is one. */
  #shared(value: string): string {
    const [other = ''] = this.keys(value);
    const held = this.#valuesByKey.get(other);
    return held === value ? held : value;
  }

  #link(value: string, key: string): void {
    const keys = this.#keysByValue.get(value);
    if (typeof keys === 'object') keys.add(key);
    else this.#keysByValue.set(value, keys === undefined ? key : new Set([keys, key]));
  }

  #unlink(value: string, key: string): void {
    const keys = this.#keysByValue.get(value);
    const isLast = typeof keys === 'object' ? keys.delete(key) && keys.size === 0 : keys === key;
    if (isLast) this.#keysByValue.delete(value);
  }
}

function each(some: string | Iterable<string> = []): Iterable<string> {
  return typeof some === 'string' ? [some] : some;
}
