import { Counter, Gauge, Histogram, type Registry } from 'prom-client';
import type { Budget } from '../budget/budget.ts';

/** What the gauges read when they are scraped. */
export interface Levels {
  readonly budget: () => ReturnType<Budget['levels']>;
  readonly cacheBytes: () => number;
  readonly operations: () => number;
}

export interface Metrics {
  readonly calls: Counter<'type' | 'method' | 'status'>;
  readonly latency: Histogram<'type' | 'method'>;
  readonly throttled: Counter<'subscription' | 'bucket' | 'by'>;
  readonly deferred: Counter<'subscription' | 'bucket'>;
  readonly cacheReads: Counter<'type' | 'result'>;
}

export function registerMetrics(registry: Registry | undefined, levels: Levels): Metrics {
  const registers = registry ? [registry] : [];
  const metric = (name: string, help: string) => ({ name: `capstan_azure_${name}`, help, registers });
  new Gauge({
    ...metric('budget_remaining', 'Calls that may be made at once, for the principal that has the fewest.'),
    labelNames: ['subscription', 'bucket'],
    collect() {
      this.reset();
      for (const { subscription, bucket, left } of levels.budget()) this.set({ subscription, bucket }, left);
    },
  });
  new Gauge({
    ...metric('cache_bytes', 'Size of the cached answers, as JSON.'),
    collect() {
      this.set(levels.cacheBytes());
    },
  });
  new Gauge({
    ...metric('operations_in_flight', 'Long-running operations that are being polled.'),
    collect() {
      this.set(levels.operations());
    },
  });
  return {
    calls: new Counter({
      ...metric('requests_total', 'Calls to Azure Resource Manager; the status is "none" when no answer came.'),
      labelNames: ['type', 'method', 'status'],
    }),
    latency: new Histogram({
      ...metric('request_duration_seconds', 'Time from sending a call to the end of its answer.'),
      labelNames: ['type', 'method'],
      buckets: [0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60],
    }),
    throttled: new Counter({
      ...metric(
        'throttled_seconds_total',
        'Time for which Azure closed a bucket, or calls stood in line for our budget.',
      ),
      labelNames: ['subscription', 'bucket', 'by'],
    }),
    deferred: new Counter({
      ...metric(
        'deferred_requests_total',
        'Calls that were not sent, because the budget told them to come back later.',
      ),
      labelNames: ['subscription', 'bucket'],
    }),
    cacheReads: new Counter({
      ...metric(
        'cache_reads_total',
        'Reads that the cache answered (hit), that joined a call (shared) or made one (miss).',
      ),
      labelNames: ['type', 'result'],
    }),
  };
}
