import { expect, test } from 'vitest';
import { labelValueOf } from './names.ts';

test('a name too long for a label becomes its hash, as in Cluster API', () => {
  expect(labelValueOf('a'.repeat(63))).toBe('a'.repeat(63));
  expect(labelValueOf('a'.repeat(64))).toBe('hash_2W8PhQ_z');
});
