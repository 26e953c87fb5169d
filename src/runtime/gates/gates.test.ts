import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { defineGates } from './gates.ts';

const gates = defineGates({
  Early: { default: false },
  Tried: { default: true },
  Settled: { default: true, stage: 'stable' },
  Fixed: { default: true, locked: true },
});
const defaults = { Early: false, Tried: true, Settled: true, Fixed: true };

test.each([
  [undefined, {}],
  [' Early = True ,, Tried=0,', { Early: true, Tried: false }],
  ['AllAlpha=true,AllBeta=false', { Early: true, Tried: false }],
  ['Early=false,AllAlpha=true', {}],
  ['Settled=false,Fixed=true', { Settled: false }],
])('%j changes %j', (list, changed) => {
  expect(gates.parse(list)).toEqual({ ...defaults, ...changed });
});

test.each([
  ['Nope=true', 'unknown feature gate "Nope"; the gates are Early, Tried'],
  ['early=true', 'unknown feature gate "early"'],
  ['constructor=true', 'unknown feature gate "constructor"'],
  ['Early', 'Early needs =true or =false'],
  ['Early=yes', 'Early needs =true or =false'],
  ['Early=true=false', 'Early needs =true or =false'],
  ['Fixed=false', 'Fixed is locked to true'],
])('%j is refused', (list, message) => {
  expect(() => gates.parse(list)).toThrow(message);
});

test("a gate follows its last mention, else its stage's, else its default", async () => {
  const entry = fc.tuple(fc.constantFrom('Early', 'Tried', 'Settled', 'AllAlpha', 'AllBeta'), fc.boolean());
  await fc.assert(
    fc.property(fc.array(entry), (entries) => {
      const last = (name: string) => entries.findLast(([given]) => given === name)?.[1];
      expect(gates.parse(entries.map((pair) => pair.join('=')).join(','))).toEqual({
        Early: last('Early') ?? last('AllAlpha') ?? false,
        Tried: last('Tried') ?? last('AllBeta') ?? true,
        Settled: last('Settled') ?? true,
        Fixed: true,
      });
    }),
    { seed: 7, numRuns: 300 },
  );
});
