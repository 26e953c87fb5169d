import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { asJson, isInEffect, isSameJson, patchBetween, patched } from './merge-patch.ts';

test.for([
  [{ a: 1, b: { c: 1, d: 2 } }, { a: 1, b: { c: 1, d: 3 } }, { b: { d: 3 } }],
  [{ a: 1 }, {}, { a: null }],
  [{ a: [1, 2] }, { a: [1] }, { a: [1] }],
  [{ a: [{ x: 1, y: 2 }] }, { a: [{ y: 2, x: 1, z: undefined }], b: undefined, c: null }, undefined],
  [{ at: '2026-01-01T00:00:00.000Z' }, { at: new Date('2026-01-01') }, undefined],
  [{}, { constructor: 'x' }, { constructor: 'x' }],
])('from %j to %j the patch is %j', ([from, to, patch]) => {
  expect(patchBetween(asJson(from), asJson(to))).toEqual(patch);
});

test('removing a key from a map that is absent changes nothing', () => {
  expect(patched({ metadata: {} }, { metadata: { annotations: { a: null } } })).toEqual({ metadata: {} });
});

test('a patch leads from any object to any other', async () => {
  const { object } = fc.letrec((tie) => ({
    object: fc.dictionary(fc.constantFrom('a', 'b', '__proto__'), tie('value')),
    value: fc.oneof({ maxDepth: 3 }, fc.nat(2), fc.array(fc.nat(2), { maxLength: 2 }), tie('object')),
  }));
  const json = object.map(asJson);
  const property = fc.property(json, json, (from, to) => {
    expect(patched(from, patchBetween(from, to) ?? {})).toEqual(to);
  });
  await fc.assert(property, { seed: 3, numRuns: 300 });
});

test('the quick checks know a copy, and never pass a value that needs a patch', async () => {
  const { object } = fc.letrec((tie) => ({
    object: fc.dictionary(fc.constantFrom('a', '__proto__'), tie('value'), { noNullPrototype: true }),
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(0, null, undefined, new Date(0)),
      fc.array(tie('value'), { maxLength: 1 }),
      tie('object'),
    ),
  }));
  const property = fc.property(object.map(asJson), object, (from, to) => {
    expect(isSameJson(from, asJson(from))).toBe(true);
    expect(isSameJson(from, to) && patchBetween(from, asJson(to))).toBeFalsy();
    expect(isInEffect(asJson(from), from) || JSON.stringify(from).includes('null')).toBe(true);
    expect(isInEffect(to, from) && patchBetween(from, patched(from, asJson(to)))).toBeFalsy();
  });
  await fc.assert(property, { seed: 3, numRuns: 2000 });
});
