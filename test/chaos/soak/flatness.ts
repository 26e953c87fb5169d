export type Sample = Record<'heapMiB' | 'sockets' | 'listeners' | 'series', number>;

/**
 * How much each may rise from the middle third of a run to the last. The first third warms up. Idle connections come
 * and go with their listeners, bounded tables fill, and a rare reply makes a new series.
 */
const ALLOWANCES: Sample = { heapMiB: 0.5, sockets: 8, listeners: 80, series: 45 };

export const LEAST_SAMPLES = 6;

const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]!;

export function trendsOf(samples: readonly Sample[]) {
  const third = Math.floor(samples.length / 3);
  return (Object.keys(ALLOWANCES) as (keyof Sample)[]).map((measure) => {
    const values = samples.map((sample) => sample[measure]);
    const [middle, last] = [median(values.slice(-2 * third, -third)), median(values.slice(-third))];
    const allowance = ALLOWANCES[measure];
    return { measure, middle, last, allowance, isFlat: last - middle <= allowance };
  });
}
