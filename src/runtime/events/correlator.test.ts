import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Correlator } from './correlator.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function newCorrelator() {
  const correlator = new Correlator();
  return (message: string, name = 'a') => {
    const object = { apiVersion: 'v1', kind: 'Thing', metadata: { name } };
    const series = correlator.correlate(object, { source: 'test', type: 'Normal', reason: 'Did', message });
    return series && structuredClone(series.event);
  };
}

test('from the tenth distinct message, reports fold into one event, until ten quiet minutes pass', () => {
  const report = newCorrelator();
  const events = Array.from({ length: 12 }, (_, index) => report(`step ${index + 1}`)!);
  expect(new Set(events.map(({ metadata }) => metadata.name)).size).toBe(10);
  expect(events[8]).toMatchObject({ message: 'step 9', count: 1 });
  expect(events[11]).toMatchObject({ message: '(combined from similar events): step 12', count: 3 });
  vi.advanceTimersByTime(600_001);
  expect(report('step 13')).toMatchObject({ message: 'step 13', count: 1 });
});

test('an object gets a burst of 100, then one event in five minutes, and others are not affected', () => {
  const report = newCorrelator();
  expect(Array.from({ length: 150 }, () => report('again')).filter(Boolean)).toHaveLength(100);
  expect(report('again', 'b')).toBeDefined();
  vi.advanceTimersByTime(300_000);
  expect([report('again')?.count, report('again')]).toEqual([151, undefined]);
});

test('deleted objects are forgotten, and the others go on counting', () => {
  const correlator = new Correlator();
  const objects = Array.from({ length: 33 }, (_, index) => ({
    apiVersion: 'v1',
    kind: 'Thing',
    metadata: { name: 'a', uid: `uid-${index}` },
  }));
  const report = { source: 'test', type: 'Normal', reason: 'Did', message: 'it' } as const;
  const counts = () => objects.map((object) => correlator.correlate(object, report)?.event.count);
  counts();
  for (const object of objects.slice(1)) correlator.forget(object);
  expect(counts()).toEqual([2, ...objects.slice(1).map(() => 1)]);
});
