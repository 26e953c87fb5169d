import { AsyncLocalStorage } from 'node:async_hooks';
import { ArmError } from '../http/errors.ts';
import type { Reply } from '../http/reply.ts';
import { collectionOf, type Target, targetOf } from '../http/target.ts';
import { ChangePoller } from './change-poller.ts';
import { changeKeyOf, type ReadSet } from './read-set.ts';
import type { Caller, ResourceChange } from './resource-graph.ts';
import { LONGEST_LAG_MS } from './watched-subscription.ts';

/** With many identities each is polled less often, so that the feed never costs more than the reads that it saves. */
const MOST_POLLS_PER_SECOND = 4;
const MOST_INTERVALS_AFTER_FAILURES = 16;
/** The time that a poll itself may take. */
const POLL_ALLOWANCE_MS = 60_000;
/** Resource Graph refuses a whole query for one subscription that is not a GUID. */
const GUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

/**
 * Whether Resource Graph is relied on to report changes of what a path names. It covers child resources only as parts of
 * their parent's body.
 */
export function isReported({ isResource, type }: Target): boolean {
  return isResource && /^microsoft\.(resources\/resourcegroups|(network|compute)\/\w+)$/.test(type);
}

/** An identity in a cloud. */
export interface Principal {
  readonly identityKey: string;
  readonly caller: Caller;
}

export interface ChangeFeedOptions {
  readonly intervalMs: number;
  readonly log: { warn(fields: object, message: string): void } | undefined;
  /** Drops what is cached about a resource. */
  readonly forget: (cloud: string, target: Target) => void;
  readonly onChange: (origin: 'own' | 'outside') => void;
}

interface Polling {
  readonly key: string;
  readonly cloud: string;
  readonly poller: ChangePoller;
  failures: number;
  timer?: NodeJS.Timeout;
}

const keyOf = ({ caller, identityKey }: Principal): string => `${caller.cloud.name} ${identityKey}`;

/** Polls Resource Graph as each identity that has read something, and tells the cache and the read sets what changed. */
export class ChangeFeed {
  readonly #options: ChangeFeedOptions;
  readonly #pollings = new Map<string, Polling>();
  /** When each of our recent writes was accepted, by correlation ID, oldest first. */
  readonly #ownCalls = new Map<string, number>();
  /** A poll is no part of the work, or the trace, whose read started the polling. */
  readonly #detached = AsyncLocalStorage.snapshot();

  constructor(options: ChangeFeedOptions) {
    const { intervalMs } = options;
    if (!(intervalMs > 0 && intervalMs <= LONGEST_LAG_MS))
      throw new RangeError(`the interval of the change feed cannot be ${intervalMs} ms`);
    this.#options = options;
  }

  /** Call this before the read, so that a change that arrives during it counts. */
  noteRead(principal: Principal, target: Target, reads: ReadSet): void {
    if (GUID.test(target.subscription)) reads.add(this.#pollerOf(principal).watch(target.subscription), target.key);
    else reads.invalidate();
  }

  /** Call this when Azure has accepted a write. */
  noteWrite(principal: Principal, target: Target, reply: Reply): void {
    const correlationId = reply.header('x-ms-correlation-request-id');
    if (correlationId) this.#ownCalls.set(correlationId.toLowerCase(), performance.now());
    if (isReported(target) && reply.status !== 204)
      this.#pollings.get(keyOf(principal))?.poller.subscriptions.get(target.subscription)?.noteOwnWrite();
  }

  /** For each subscription that is watched, whether the feed covers it now for all its identities. */
  coverage(): Map<string, boolean> {
    const now = performance.now();
    const coverage = new Map<string, boolean>();
    for (const { poller } of this.#pollings.values()) {
      for (const [id, subscription] of poller.subscriptions)
        coverage.set(id, coverage.get(id) !== false && subscription.isCoveredSince(now));
    }
    return coverage;
  }

  /** Forgets the writes whose changes should have been reported by now. One that comes later costs a needless pass. */
  sweep(): void {
    for (const [correlationId, acceptedAt] of this.#ownCalls) {
      if (performance.now() - acceptedAt < LONGEST_LAG_MS) return;
      this.#ownCalls.delete(correlationId);
    }
  }

  close(): void {
    for (const { timer } of this.#pollings.values()) clearTimeout(timer);
    this.#pollings.clear();
  }

  get #intervalMs(): number {
    return Math.max(this.#options.intervalMs, (1000 * (this.#pollings.size - 1)) / MOST_POLLS_PER_SECOND);
  }

  #pollerOf(principal: Principal): ChangePoller {
    const key = keyOf(principal);
    const known = this.#pollings.get(key);
    if (known) return known.poller;
    const polling = {
      key,
      cloud: principal.caller.cloud.name,
      poller: new ChangePoller(principal.caller),
      failures: 0,
    };
    this.#pollings.set(key, polling);
    // Identities that start together are spread over the interval.
    this.#schedule(polling, Math.random() * this.#intervalMs);
    return polling.poller;
  }

  #schedule(polling: Polling, waitMs: number): void {
    polling.timer = this.#detached(() => setTimeout(() => void this.#poll(polling), waitMs).unref());
  }

  async #poll(polling: Polling): Promise<void> {
    const { key, poller } = polling;
    poller.sweep();
    if (poller.subscriptions.size === 0) return void this.#pollings.delete(key);
    let waitMs = this.#intervalMs;
    try {
      await poller.poll(waitMs + POLL_ALLOWANCE_MS, (changes) => this.#deliver(polling, changes));
      polling.failures = 0;
    } catch (error) {
      if (polling.failures === 0 && this.#pollings.has(key)) {
        const fields = {
          subscriptions: [...poller.subscriptions.keys()].slice(0, 10),
          reason: (error as Error).message,
        };
        this.#options.log?.warn(fields, 'Resource Graph cannot be queried, so each resync reads Azure until it can');
      }
      waitMs *= Math.min(2 ** polling.failures++, MOST_INTERVALS_AFTER_FAILURES);
      if (error instanceof ArmError) waitMs = Math.max(waitMs, error.retryAfterMs ?? 0);
    }
    if (this.#pollings.get(key) === polling) this.#schedule(polling, waitMs);
  }

  #deliver({ cloud, poller }: Polling, changes: readonly ResourceChange[]): void {
    const keys = { own: new Set<number>(), outside: new Set<number>() };
    const subscriptions = new Set<string>();
    for (const { resourceId, correlationId } of changes) {
      const target = targetOf(resourceId);
      const origin = this.#ownCalls.has(correlationId.toLowerCase()) ? 'own' : 'outside';
      this.#options.onChange(origin);
      if (origin === 'outside') this.#options.forget(cloud, target);
      keys[origin].add(changeKeyOf(target.key)).add(changeKeyOf(collectionOf(target.key)));
      subscriptions.add(target.subscription);
    }
    for (const id of subscriptions)
      for (const reads of poller.subscriptions.get(id)?.readSets ?? []) reads.noteChanges(keys);
  }
}
