import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { AppliedRecord } from './record.ts';

const ids = ['a', 'A', 'b'].map((name) => `/subscriptions/s/resourceGroups/g/providers/P/things/${name}`);
const field = fc.record({ state: fc.constantFrom('intended', 'applied'), hash: fc.constantFrom('x', 'y') });
const entry = fc.record(
  {
    id: fc.constantFrom(...ids),
    confirmed: fc.boolean(),
    kept: fc.boolean(),
    inputs: fc.constantFrom('x', 'y'),
    fields: fc.array(fc.tuple(fc.constantFrom('f', 'g'), field), { maxLength: 2 }).map((pairs) => new Map(pairs)),
  },
  { requiredKeys: ['id'] },
);
const edit = fc.oneof(
  entry.map((next) => (record: AppliedRecord) => record.set(next)),
  fc.constantFrom(...ids).map((id) => (record: AppliedRecord) => record.delete(id)),
  fc.tuple(fc.constantFrom('spec', 'refresh'), fc.constantFrom('x', 'y')).map(
    ([name, value]) =>
      (record: AppliedRecord) =>
        void (record[name] = value),
  ),
);

test('a record that was stored and read between two edits gives the text of one that was not', async () => {
  const property = fc.property(fc.array(edit, { maxLength: 4 }), edit, (earlier, last) => {
    const unbroken = new AppliedRecord('thing', undefined);
    for (const each of earlier) each(unbroken);
    const reread = new AppliedRecord('thing', unbroken.toString());
    for (const record of [unbroken, reread]) last(record);
    expect(reread.toString()).toBe(unbroken.toString());
  });
  await fc.assert(property, { seed: 1, numRuns: 5000 });
});
