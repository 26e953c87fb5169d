import { hash } from 'node:crypto';
import { isJsonObject, type Json } from '../json.ts';
import { memoized } from '../memo.ts';

function isSorted(keys: readonly string[]): boolean {
  return keys.every((key, index) => key >= (keys[index - 1] ?? ''));
}

function withSortedKeys(_key: string, value: unknown): unknown {
  if (!isJsonObject(value) || isSorted(Object.keys(value))) return value;
  return Object.fromEntries(Object.entries(value).toSorted(([one], [other]) => (one < other ? -1 : 1)));
}

const digestOf = memoized((text) => hash('sha256', text, 'base64url').slice(0, 8));

/** A short hash that ignores the order of keys. Records store it, so the method must never change. */
export function fingerprint(value: Json | undefined): string {
  const text = typeof value === 'object' ? JSON.stringify(value, withSortedKeys) : JSON.stringify(value ?? null);
  return digestOf(text);
}
