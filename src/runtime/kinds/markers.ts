import { z } from 'zod';

/** A field that takes a whole number or text, such as `1` or `"25%"`. */
export function intOrString(): z.ZodUnion<readonly [z.ZodInt, z.ZodString]> {
  return z.union([z.int(), z.string()]).meta({ 'x-kubernetes-int-or-string': true });
}

/**
 * A list whose items are told apart by some of their fields. The API server refuses duplicates, and server-side apply
 * merges the list item by item. Each key must be required or have a default.
 *
 * @example
 * listMap(z.object({ name: z.string(), port: z.int() }), 'name');
 */
export function listMap<Item extends z.ZodObject>(
  item: Item,
  ...keys: [keyof Item['shape'] & string, ...(keyof Item['shape'] & string)[]]
): z.ZodArray<Item> {
  return z.array(item).meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': keys });
}

/** A list of scalars without duplicates, which server-side apply merges value by value. */
export function listSet<Item extends z.ZodType>(item: Item): z.ZodArray<Item> {
  return z.array(item).meta({ 'x-kubernetes-list-type': 'set' });
}

/** Makes server-side apply replace a list, object or record as a whole. */
export function atomic<Schema extends z.ZodArray | z.ZodObject | z.ZodRecord>(schema: Schema): Schema {
  const marker = schema instanceof z.ZodArray ? 'x-kubernetes-list-type' : 'x-kubernetes-map-type';
  return schema.meta({ [marker]: 'atomic' }) as Schema;
}

/** An object that keeps the fields which its shape does not name. The API server prunes them from any other object. */
export function preserveUnknownFields<Shape extends z.ZodRawShape = Record<never, never>>(
  shape?: Shape,
): z.ZodObject<Shape, z.core.$loose> {
  return z.looseObject(shape ?? ({} as Shape));
}
