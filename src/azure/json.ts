export type Json = string | number | boolean | null | readonly Json[] | JsonObject;

/** `undefined` stands for an omitted key, as in `JSON.stringify`. */
export interface JsonObject {
  readonly [key: string]: Json | undefined;
}

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isJsonArray(value: unknown): value is readonly Json[] {
  return Array.isArray(value);
}

/** The value under a path of keys, if every step exists. */
export function valueAt(value: Json | undefined, ...keys: readonly string[]): Json | undefined {
  let found = value;
  for (const key of keys) found = isJsonObject(found) ? found[key] : undefined;
  return found;
}

export function textAt(value: Json | undefined, ...keys: readonly string[]): string | undefined {
  const found = valueAt(value, ...keys);
  return typeof found === 'string' ? found : undefined;
}

/** The objects in the list under a path; none if there is no such list. */
export function objectsAt(value: Json | undefined, ...keys: readonly string[]): JsonObject[] {
  const found = valueAt(value, ...keys);
  return isJsonArray(found) ? found.filter(isJsonObject) : [];
}

/** The strings in the list under a path; none if there is no such list. */
export function textsAt(value: Json | undefined, ...keys: readonly string[]): string[] {
  const found = valueAt(value, ...keys);
  return isJsonArray(found) ? found.filter((item) => typeof item === 'string') : [];
}

/** The items of a list in a typed body. Azure can send `null` for a list, or for an item of one. */
export function itemsOf<Item>(list: readonly Item[] | undefined): Item[] {
  return isJsonArray(list) ? list.filter((item) => item !== null) : [];
}

/** The IDs that an ARM resource names under these properties, each of which is a reference or a list of them. */
export function referencedIds<Body extends JsonObject>(
  resource: Body,
  ...properties: readonly (keyof NonNullable<Body['properties']> & string)[]
): string[] {
  return properties
    .flatMap((property) => [valueAt(resource, 'properties', property)].flat())
    .flatMap((reference) => textAt(reference, 'id') ?? []);
}
