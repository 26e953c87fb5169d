// Finds spec fields that are accepted and then ignored.
import { crdOf, type CustomKind, type StructuralSchema } from '../../src/runtime/index.ts';

export interface FieldWalk {
  /** Specs to vary. A field counts if it matters in any one of them, so give one for each mode of the kind. */
  specs: readonly object[];
  /** Everything that follows from a spec, as JSON. It must not hold the spec itself. Throwing is no output. */
  output: (spec: any) => unknown;
  /** Values to try where arbitrary ones make no sense, by the end of the path, such as `cidrBlocks[]`. */
  values?: Record<string, readonly unknown[]>;
}

const ITEM = '[]';
const ENTRY = '{}';

function leavesOf(schema: StructuralSchema, path: string[] = []): { path: string[]; schema: StructuralSchema }[] {
  if (schema.items) return leavesOf(schema.items, [...path, ITEM]);
  if (schema.additionalProperties) return leavesOf(schema.additionalProperties, [...path, ENTRY]);
  const properties = Object.entries(schema.properties ?? {});
  return properties.length > 0
    ? properties.flatMap(([name, child]) => leavesOf(child, [...path, name]))
    : [{ path, schema }];
}

function samplesOf(schema: StructuralSchema): unknown[] {
  if (schema.enum) return schema.enum;
  if (schema.type === 'boolean') return [true, false];
  if (schema.type === 'string') return ['first', 'second'];
  if (schema.type === 'array') return [[]];
  if (schema.type !== 'object') return [5, 6];
  const required = (schema.required ?? []).map((name) => [name, samplesOf(schema.properties![name]!)[0]]);
  return [Object.fromEntries(required), undefined];
}

/** A copy with the value at a path: in every item of a list, and with missing parents made. */
function withValue(schema: StructuralSchema, parent: any, [step, ...rest]: string[], value: unknown): unknown {
  if (step === undefined) return value;
  if (step === ITEM)
    return (parent?.length ? parent : [undefined]).map((item: unknown) => withValue(schema.items!, item, rest, value));
  const object = parent ?? samplesOf(schema)[0];
  const key = step === ENTRY ? (Object.keys(object)[0] ?? 'key') : step;
  const child = step === ENTRY ? schema.additionalProperties! : schema.properties![step]!;
  return { ...object, [key]: withValue(child, object[key], rest, value) };
}

/**
 * The paths under `spec`, such as `dataDisks[].lun` and `additionalTags{}`, whose value changes no output.
 *
 * @example
 * expect(await inertFields(AzureMachine, { specs, output })).toEqual(['roleAssignmentName']);
 */
export async function inertFields(kind: CustomKind, { specs, output, values = {} }: FieldWalk): Promise<string[]> {
  const root = crdOf(kind).spec.versions[0]!.schema.openAPIV3Schema.properties!.spec!;
  const outputOf = (spec: unknown) => Promise.try(output, spec).then(JSON.stringify, () => undefined);
  for (const spec of specs) {
    // An output that differs by itself would make every field look used.
    if (JSON.stringify(await output(spec)) !== (await outputOf(spec))) throw new Error('the output is not repeatable');
  }

  const inert: string[] = [];
  for (const { path, schema } of leavesOf(root)) {
    const label = path.join('.').replace(/\.(\[]|{})/g, '$1');
    const tried = Object.entries(values).find(([end]) => label.endsWith(end))?.[1] ?? samplesOf(schema);
    const matters = async (spec: object) => {
      const outputs = await Promise.all(tried.map((value) => outputOf(withValue(root, spec, path, value))));
      return new Set(outputs.filter((text) => text !== undefined)).size > 1;
    };
    if (!(await Promise.all(specs.map(matters))).includes(true)) inert.push(label);
  }
  return inert.toSorted();
}
