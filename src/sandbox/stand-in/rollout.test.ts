import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { nextStep } from './rollout.ts';

test('any group ends at its size and up to date, and never dips below it on the way', async () => {
  const size = fc.integer({ min: 0, max: 6 });
  const property = fc.property(
    fc.array(fc.record({ isUpToDate: fc.boolean(), isMarked: fc.boolean() }), { maxLength: 6 }),
    size,
    fc.boolean(),
    fc.array(fc.nat(), { minLength: 1 }),
    (start, replicas, oneByOne, choices) => {
      let members = start.map((member) => ({ ...member, isReady: true, isDeleting: false }));
      for (let turn = 0; turn < 40; turn++) {
        const { create, remove } = nextStep(members, replicas, oneByOne);
        for (const member of remove) member.isDeleting = true;
        const fresh = { isUpToDate: true, isMarked: false, isReady: false, isDeleting: false };
        members.push(...Array.from({ length: create }, () => ({ ...fresh })));

        const serving = members.filter(({ isReady, isDeleting }) => isReady && !isDeleting);
        const changing = members.filter((member) => !serving.includes(member));
        expect(serving.length).toBeGreaterThanOrEqual(Math.min(start.length, replicas));
        expect(members.length).toBeLessThanOrEqual(Math.max(start.length, replicas + 1));
        if (oneByOne) expect(changing.length).toBeLessThanOrEqual(1);

        const finished = changing[choices[turn % choices.length] % changing.length];
        if (finished?.isDeleting) members = members.filter((member) => member !== finished);
        else if (finished) finished.isReady = true;
      }
      expect(members).toMatchObject(Array.from({ length: replicas }, () => ({ isUpToDate: true, isReady: true })));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
