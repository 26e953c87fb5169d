// Objects that a kind's CustomResourceDefinition accepts, for property tests.
import * as fc from 'fast-check';
import { crdOf, type CustomKind, type KubeObject, type StructuralSchema } from '../../src/runtime/index.ts';

/** Pass to `fc.assert`, so that every run tries the same objects. */
export const seeded = { seed: 20_260_101, numRuns: 100 };

// Random text alone would hardly ever get past the first check of a rule.
const tellingTexts = [
  '',
  'a',
  'b',
  'node-subnet',
  'Public',
  'Internal',
  'Standard',
  'Linux',
  'Windows',
  'System',
  'User',
  '10.0.0.0/8',
  '10.0.0.0/16',
  '10.1.0.0/16',
  '10.0.0.10',
  '2001:db8::/56',
  '10.0.0.0/33',
  '*',
  '22',
  '10m',
  'Premium_LRS',
  'UltraSSD_LRS',
  'v1.32.0',
  '1.2',
  'AzureClusterIdentity',
  'constructor',
  'ü\n"/~',
  '/subscriptions/s/resourceGroups/g/providers/Microsoft.Network/virtualNetworks/n',
];
const anyText = fc.oneof({ weight: 4, arbitrary: fc.constantFrom(...tellingTexts) }, fc.string({ maxLength: 12 }));
const anyName = fc.stringMatching(/^[a-z][a-z0-9]{1,8}$/);

/**
 * Objects of a kind as the API server would hand them to a webhook: valid by the schema, with its defaults filled in.
 * `spec` is sometimes absent where the schema allows that.
 *
 * @example
 * await fc.assert(fc.property(arbitraryObject(AzureCluster), (cluster) => { ... }), seeded);
 */
export function arbitraryObject<T extends KubeObject>(kind: CustomKind<T>): fc.Arbitrary<T> {
  return arbitraryObjectOf(kind.apiVersion, kind.kind, crdOf(kind).spec.versions[0]!.schema.openAPIV3Schema);
}

/** The same for one version of a CustomResourceDefinition, given its `openAPIV3Schema`. */
export function arbitraryObjectOf<T = any>(apiVersion: string, kind: string, root: StructuralSchema): fc.Arbitrary<T> {
  const { spec, status } = root.properties!;
  const often = (schema: StructuralSchema) => fc.option(arbitraryValue(schema), { nil: undefined, freq: 20 });
  return fc
    .record({
      metadata: fc.record({ name: anyName, namespace: fc.constant('default') }),
      spec: root.required?.includes('spec') ? arbitraryValue(spec!) : often(spec!),
      status: status ? often(status) : fc.constant(undefined),
    })
    .map((parts) => JSON.parse(JSON.stringify({ apiVersion, kind, ...parts })));
}

function arbitraryValue(schema: StructuralSchema): fc.Arbitrary<unknown> {
  if (schema.nullable) return fc.option(arbitraryValue({ ...schema, nullable: false }));
  if (schema.enum) return fc.constantFrom(...schema.enum);
  if (schema['x-kubernetes-int-or-string']) return fc.oneof(arbitraryInteger(schema), arbitraryText(schema));
  switch (schema.type) {
    case 'object':
      return arbitraryFields(schema);
    case 'array':
      return arbitraryList(schema);
    case 'string':
      return arbitraryText(schema);
    case 'integer':
    case 'number':
      return arbitraryInteger(schema);
    case 'boolean':
      return fc.boolean();
    default:
      return fc.jsonValue({ maxDepth: 2 });
  }
}

function arbitraryFields({ properties = {}, required = [], additionalProperties }: StructuralSchema) {
  if (additionalProperties) return fc.dictionary(anyText, arbitraryValue(additionalProperties), { maxKeys: 2 });
  const fields = Object.entries(properties).map(([name, field]) => {
    const value = arbitraryValue(field);
    return [name, required.includes(name) ? value : fc.option(value, { nil: withDefaults(field), freq: 3 })];
  });
  return fc.record(Object.fromEntries(fields));
}

function withDefaults(schema: StructuralSchema, value = schema.default): unknown {
  if (value === undefined || !schema.properties) return value;
  const given = value as Record<string, unknown>;
  const fields = Object.entries(schema.properties).map(([name, field]) => [name, withDefaults(field, given[name])]);
  return Object.fromEntries(fields);
}

function arbitraryList(schema: StructuralSchema) {
  const item = arbitraryValue(schema.items!);
  const minLength = schema.minItems ?? 0;
  const lengths = { minLength, maxLength: Math.min(schema.maxItems ?? Infinity, minLength + 3) };
  const keys = schema['x-kubernetes-list-map-keys'];
  if (keys) return fc.uniqueArray(item, { ...lengths, selector: (it: any) => JSON.stringify(keys.map((k) => it[k])) });
  return schema['x-kubernetes-list-type'] === 'set' ? fc.uniqueArray(item, lengths) : fc.array(item, lengths);
}

function arbitraryText({ format, pattern, minLength = 0, maxLength = Infinity }: StructuralSchema) {
  if (format === 'date-time') return fc.constantFrom('2024-02-29T12:00:00Z', '2025-01-01T00:00:00Z');
  if (format === 'byte') return fc.base64String({ maxLength: 12 });
  const texts = pattern ? fc.stringMatching(new RegExp(pattern), { size: 'xsmall' }) : anyText;
  return texts.filter((text) => text.length >= minLength && text.length <= maxLength);
}

function arbitraryInteger({ minimum: min = -(2 ** 31), maximum = 2 ** 31 - 1 }: StructuralSchema) {
  const max = Math.min(maximum, 2 ** 31 - 1);
  const telling = [min, max, -1, 0, 1, 2, 4, 30, 100, 128].filter((value) => value >= min && value <= max);
  return fc.oneof({ weight: 4, arbitrary: fc.constantFrom(...telling) }, fc.integer({ min, max }));
}
