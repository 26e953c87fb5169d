import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { decideRollout, isLeaving, limitsOf, type Candidate, type Situation } from './rollout.ts';

const STATES = { f: 'failed', e: 'evicted', d: 'draining', x: 'deleting' } as const;

/** Oldest first. `O` is outdated and `N` new; then `-` for unready, `?` for no Node, `!` for marked, and a state's letter. */
function situation(members: string, desired: number, more: Partial<Situation> = {}): Situation {
  const parsed = (members.match(/\S+/g) ?? []).map((code, index) => ({
    name: String(index),
    createdAt: index,
    state: Object.entries(STATES).find(([letter]) => code.includes(letter))?.[1] ?? ('present' as const),
    isReady: !/[-?]/.test(code),
    hasNode: !code.includes('?'),
    isOutdated: code.startsWith('O'),
    isMarked: code.includes('!'),
  }));
  const capacity = parsed.filter(({ state }) => state !== 'deleting').length;
  const calm = { strategy: undefined, scaleSet: 'settled', mayRoll: true, areNodesKnown: true } as const;
  return { ...calm, desired, members: parsed, capacity, ...more };
}

test.each<[string, Situation, string, number]>([
  ['a settled pool needs nothing', situation('N N N', 3), '', 3],
  ['a scale-up is one step', situation('N N N', 50), '', 50],
  ['instances that are not listed yet are not asked for twice', situation('N N N', 50, { capacity: 50 }), '', 50],
  ['a scale-in removes the oldest and leaves the capacity', situation('N N N', 1), '0 1', 3],
  ['the policy Newest removes the newest', situation('N N N', 2, { strategy: { deletePolicy: 'Newest' } }), '2', 3],
  ['unready surplus goes first, however few are ready', situation('N N- N- N-', 2), '1 2', 4],
  ['an instance that is draining is not counted twice', situation('Nd N N', 2), '', 3],
  ['a rollout starts with the surge', situation('O O O', 3), '', 4],
  ['an old instance waits for the new Node', situation('O O O N-', 3), '', 4],
  ['and goes when that is ready', situation('O O O N', 3), '0', 4],
  ['a draining instance counts against the surge', situation('Od O O N', 3), '', 4],
  ['so does one that Azure is deleting', situation('Ox O O N', 3), '', 3],
  ['the surge is no larger than what is left to replace', situation('O N N', 3, { strategy: { maxSurge: 5 } }), '', 4],
  [
    'without surge an old one goes first',
    situation('O O O', 3, { strategy: { maxSurge: 0, maxUnavailable: 1 } }),
    '0',
    3,
  ],
  ['a reverted rollout drops its unready instance', situation('N N N O-', 3), '3', 4],
  ['an outage does not speed a rollout up', situation('O- O- O- N-', 3), '', 4],
  ['a scale-in goes on while a rollout is stuck', situation('O O O O O N-', 2), '0 1 2', 6],
  ['nothing rolls before the model is written', situation('O O O', 3, { mayRoll: false }), '', 3],
  ['a marked instance goes whatever the budget', situation('N- N! N', 3), '1', 3],
  ['failed and evicted instances go', situation('N Nf? Ne-', 3), '2 1', 3],
  ['failed instances that never joined go all at once', situation('Nf? Nf? Nf?', 3), '0 1 2', 3],
  ['a failed instance goes when its Node stops working', situation('N Nf- N', 3), '1', 3],
  ['an outage does not take all the failed instances that had been working', situation('Nf- Nf- Nf-', 3), '0', 3],
  ['the next of them waits for the replacement', situation('Nf- Nf- N?', 3), '', 3],
  ['or for maxUnavailable', situation('Nf- Nf- Nf-', 3, { strategy: { maxUnavailable: 2 } }), '0 1', 3],
  ['a failed instance with a Ready Node stays', situation('N Nf N', 3), '', 3],
  ['nothing is chosen while the Nodes are unknown', situation('O Nf- N N', 1, { areNodesKnown: false }), '', 4],
  ['unless all must go', situation('N N', 0, { areNodesKnown: false }), '0 1', 2],
  ['nothing is chosen during an operation', situation('N N N', 1, { scaleSet: 'busy' }), '', 3],
  ['what a failed scale-up never made is given up', situation('N N N', 2, { scaleSet: 'failed', capacity: 9 }), '0', 3],
  [
    'but not while the count may still include an instance that is being deleted',
    situation('N N N Nx', 3, { scaleSet: 'failed', capacity: 4 }),
    '',
    4,
  ],
])('%s', (_title, given, removed, capacity) => {
  const decision = decideRollout(given);
  expect([decision.removals.map(({ member }) => member.name).join(' '), decision.capacity]).toEqual([
    removed,
    capacity,
  ]);
});

test.each([
  [{ maxSurge: '25%', maxUnavailable: '25%' }, 10, { floor: 8, ceiling: 13 }],
  [{ maxSurge: '0%', maxUnavailable: '10%' }, 3, { floor: 2, ceiling: 3 }],
  [{ maxSurge: 2, maxUnavailable: 9 }, 3, { floor: 0, ceiling: 5 }],
  [{ maxSurge: 1, maxUnavailable: 'all' }, 3, { floor: 3, ceiling: 4 }],
  [{ maxSurge: 1, maxUnavailable: -2 }, 3, { floor: 3, ceiling: 4 }],
])('the limits of %j for %i replicas are %j', (strategy, desired, limits) => {
  expect(limitsOf({ desired, strategy })).toEqual(limits);
});

test('the policy Random picks the same instances in any order, and not by age', () => {
  const given = situation('N N N N N N N N', 4, { strategy: { deletePolicy: 'Random' } });
  const picked = (members: readonly Candidate[]) =>
    decideRollout({ ...given, members }).removals.map(({ member }) => member.name);
  expect(picked(given.members.toReversed())).toEqual(picked(given.members));
  expect(picked(given.members)).not.toEqual(['0', '1', '2', '3']);
});

const amount = fc.oneof(fc.nat(4), fc.constantFrom('0%', '10%', '34%', '100%'));
const strategies = fc.record({
  maxSurge: amount,
  maxUnavailable: amount,
  deletePolicy: fc.constantFrom('Oldest', 'Newest', 'Random'),
});
const mishaps = fc.array(
  fc.tuple(
    fc.constantFrom('scale', 'change', 'ready', 'unready', 'fail', 'evict', 'vanish', 'drain', 'blind'),
    fc.nat(12),
  ),
  { maxLength: 60, size: 'max' },
);

test('whatever happens, the floor and the surge hold, and the rollout ends once the nodes are healthy', async () => {
  await fc.assert(
    fc.property(strategies, fc.nat(12), mishaps, (strategy, start, events) => {
      let [desired, made, areNodesKnown] = [start, 0, true];
      let members: { -readonly [Key in keyof Candidate]: Candidate[Key] }[] = [];
      const working = () => members.filter((member) => member.isReady && !isLeaving(member)).length;
      const step = () => {
        const { floor, ceiling } = limitsOf({ desired, strategy });
        const [before, capacity] = [working(), members.length];
        const decision = decideRollout({ ...situation('', desired, { strategy, areNodesKnown, capacity }), members });
        for (const { member } of decision.removals) member.state = 'draining';
        const fresh = { state: 'present', isReady: false, hasNode: false, isOutdated: false, isMarked: false } as const;
        while (members.length < decision.capacity) members.push({ ...fresh, name: String(made), createdAt: made++ });
        return (
          decision.capacity >= capacity &&
          working() >= Math.min(before, floor) &&
          members.length <= Math.max(capacity, ceiling)
        );
      };
      for (const [event, number] of events) {
        const member = members[number % members.length];
        if (event === 'scale') desired = number;
        if (event === 'change') for (const each of members) each.isOutdated = true;
        if (event === 'blind') areNodesKnown = !areNodesKnown;
        if (event === 'drain') members = members.filter((each) => !isLeaving(each));
        if (event === 'vanish') members = members.filter((each) => each !== member);
        if (member?.state === 'present' && ['ready', 'unready', 'fail', 'evict'].includes(event)) {
          member.isReady = event === 'ready';
          member.hasNode ||= member.isReady;
          member.state = event === 'fail' ? 'failed' : event === 'evict' ? 'evicted' : 'present';
        }
        if (!step()) return false;
      }
      areNodesKnown = true;
      for (let round = 0; round < 30; round++) {
        members = members.filter((each) => !isLeaving(each));
        for (const each of members) each.isReady = each.state === 'present';
        if (!step()) return false;
      }
      return members.length === desired && working() === desired && !members.some(({ isOutdated }) => isOutdated);
    }),
    { seed: 7, numRuns: 300 },
  );
});
