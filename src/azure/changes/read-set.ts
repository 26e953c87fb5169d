import { AsyncLocalStorage } from 'node:async_hooks';
import { crc32 } from 'node:zlib';
import type { ArmResource } from '../http/arm.ts';
import { isSettled } from '../http/reply.ts';
import { idKey, topLevelIdOf } from '../resource-id.ts';
import type { WatchedSubscription } from './watched-subscription.ts';

/** Reads are found through the asynchronous context, since one that was not passed an option would go unnoticed. */
const context = new AsyncLocalStorage<ReadSet>();

/**
 * What a read and a change are matched by: the top-level resource, the list or the group. It is a hash, since a fleet has
 * many IDs and a collision costs only a needless pass.
 */
export function changeKeyOf(path: string): number {
  return crc32(idKey(topLevelIdOf(path))) | 0;
}

/** What some work has read from Azure, and whether that may have changed since. Make one with `AzureClient.readSet`. */
export class ReadSet {
  readonly #onChange: () => void;
  readonly #startedAt = performance.now();
  #keys: readonly number[] = [];
  #subscriptions: readonly WatchedSubscription[] = [];
  #expiresAt = Infinity;
  #isTracking = false;
  #isClosed = false;
  /** By request, the answers that the change feed covers. Absent if none are kept. */
  #answers: Map<string, ArmResource | undefined> | undefined;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  /** The set to which a read that starts now belongs. */
  static current(): ReadSet | undefined {
    const reads = context.getStore();
    return reads && reads.#isTracking && !reads.#isClosed ? reads : undefined;
  }

  /** Adds every read that the work makes, as any identity. */
  async track<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#isTracking = true;
    try {
      return await context.run(this, work);
    } finally {
      this.#isTracking = false;
    }
  }

  /** Whether a change could be reported for anything that was read. */
  get isWatched(): boolean {
    return this.#subscriptions.length > 0;
  }

  /** Whether the change feed covers all that was read, and has reported no change of it. It is a hint, never proof. */
  get isUnchanged(): boolean {
    return performance.now() < this.#expiresAt && this.#isCovered();
  }

  /**
   * For work that must run again because the feed covers only some of its reads. The answers to those are kept, and those
   * of `previous` are used again if the feed has reported no change of anything in it.
   */
  reuseAnswers(previous: ReadSet | undefined): void {
    const isReusable = previous && previous.#answers && previous.#isCovered();
    this.#answers = isReusable ? previous.#answers : new Map();
    if (!isReusable) return;
    // A change that is reported before the work has asked again must drop the answers too.
    this.#keys = previous.#keys;
    this.#subscriptions = previous.#subscriptions;
    for (const subscription of this.#subscriptions) subscription.readSets.add(this);
  }

  /** The kept answer to a request that the feed covers, or else that of `read`. */
  async answer(request: string, read: () => Promise<ArmResource | undefined>): Promise<ArmResource | undefined> {
    if (this.#answers?.has(request)) return this.#answers.get(request);
    const resource = await read();
    if (isSettled(resource)) this.#answers?.set(request, resource);
    return resource;
  }

  add(subscription: WatchedSubscription, path: string): void {
    const key = changeKeyOf(path);
    // `concat` leaves no spare capacity, of which `push` would keep more than there are keys.
    if (!this.#keys.includes(key)) this.#keys = this.#keys.concat(key);
    if (this.#subscriptions.includes(subscription)) return;
    this.#subscriptions = this.#subscriptions.concat(subscription);
    subscription.readSets.add(this);
  }

  /** From this moment of `performance.now`, the set no longer counts as unchanged. */
  expire(at = 0): void {
    this.#expiresAt = Math.min(this.#expiresAt, at);
  }

  /** Something that was read has changed, or the work suspects so. */
  invalidate(): void {
    this.expire();
    this.#answers = undefined;
  }

  /** Our own changes wake no one, since whoever made them has read the result. */
  noteChanges(keys: Readonly<Record<'own' | 'outside', ReadonlySet<number>>>): void {
    const isChangedByOthers = this.#keys.some((key) => keys.outside.has(key));
    if (isChangedByOthers || this.#keys.some((key) => keys.own.has(key))) this.invalidate();
    if (isChangedByOthers) this.#onChange();
  }

  /** Stops watching. A subscription in which no set has read is no longer queried. */
  close(): void {
    this.#isClosed = true;
    this.invalidate();
    for (const subscription of this.#subscriptions) subscription.readSets.delete(this);
  }

  #isCovered(): boolean {
    return this.#subscriptions.every((subscription) => subscription.isCoveredSince(this.#startedAt));
  }
}
