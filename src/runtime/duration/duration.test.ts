import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatDuration, parseDuration } from './duration.ts';

const seeded = { seed: 7, numRuns: 500 };

test.each([
  ['0', 0],
  ['-0s', 0],
  ['+5s', 5000],
  ['-1.5h', -5_400_000],
  ['1h30m', 5_400_000],
  ['500ms', 500],
  ['.5s', 500],
  ['5.s', 5000],
  ['1.004s', 1004],
  ['1m1m', 120_000],
  ['1500us', 1.5],
  ['1500µs', 1.5],
  ['1500μs', 1.5],
  ['10ns', 0.00001],
])('%s is %d milliseconds', (text, milliseconds) => {
  expect(parseDuration(text)).toBe(milliseconds);
});

test.each(['', '3', '00', '-', 's', '.s', '1d', '1S', '1h30', '1 s', ' 1s', '1s\n', '1h-5m', '--1s', '1e3s', '1.2.3s'])(
  '%j is refused, with an example of what is right',
  (text) => {
    expect(() => parseDuration(text)).toThrow('is not a duration such as 500ms');
  },
);

test('the range ends where that of Go does', () => {
  expect(parseDuration('2562047h47m16.854775807s')).toBeCloseTo(2 ** 63 / 1e6, 1);
  expect(() => parseDuration('2562047h47m16.854775808s')).toThrow('longer than the longest');
  expect(() => parseDuration('1s'.repeat(1e6))).toThrow('at most 200 characters');
});

test('a duration is the sum of its terms, in any order', async () => {
  const units = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
  const term = fc.tuple(fc.nat(9999), fc.constantFrom(...Object.entries(units)));
  await fc.assert(
    fc.property(fc.array(term, { minLength: 1 }), (terms) => {
      const text = terms.map(([count, [unit]]) => `${count}${unit}`).join('');
      expect(parseDuration(text)).toBe(terms.reduce((sum, [count, [, scale]]) => sum + count * scale, 0));
    }),
    seeded,
  );
});

test('what is formatted reads back the same', async () => {
  await fc.assert(
    fc.property(fc.integer(), (milliseconds) => parseDuration(formatDuration(milliseconds)) === milliseconds),
    seeded,
  );
  expect([5_400_000, 1500, 20].map(formatDuration)).toEqual(['1h30m', '1.5s', '20ms']);
});

test('text is accepted exactly when it fits the grammar', async () => {
  const grammar = /^[-+]?(0|((\d+\.?\d*|\.\d+)(ns|us|ms|s|m|h))+)$/;
  await fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'019.-+smhnu '.split('')), maxLength: 6 }), (text) => {
      if (grammar.test(text)) expect(Number.isFinite(parseDuration(text))).toBe(true);
      else expect(() => parseDuration(text)).toThrow(SyntaxError);
    }),
    { ...seeded, numRuns: 3000 },
  );
});
