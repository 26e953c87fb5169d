import { LRUCache } from 'lru-cache';
import type { Priority } from '../budget/budget.ts';
import type { ArmResource } from '../http/arm.ts';
import { isSettled } from '../http/reply.ts';
import { collectionOf, type Target } from '../http/target.ts';
import { textAt } from '../json.ts';
import { idKey, parseResourceId } from '../resource-id.ts';
import { isInSubscriptions, type SubscriptionFilter } from '../subscription-filter.ts';
import { fingerprintOf } from './fingerprint.ts';
import { type Answer, type Entry, ResourceGroupCache, type CacheKey } from './resource-group-cache.ts';

const DEFAULT_TTL_MS = {
  default: 60_000,
  'microsoft.compute/virtualmachines': 60_000,
  'microsoft.compute/skus': 3_600_000,
  'microsoft.network/loadbalancers': 120_000,
  'microsoft.network/networksecuritygroups': 120_000,
  'microsoft.network/routetables': 120_000,
};
/** The size counted for an entry in addition to its body, so that cached 404s also count against the limit. */
const ENTRY_BYTES = 600;
/**
 * A resync moves on from cluster to cluster and does not come back to what it read, so little of that is kept. The
 * least count keeps the long lists of the clusters that it is still in.
 */
const RESYNC_BYTES = 2 * 2 ** 20;
const LEAST_RESYNC_ENTRIES = 200;

export interface ReadCacheOptions {
  readonly ttlMs?: Readonly<Record<string, number>> | undefined;
  readonly maxBytes?: number | undefined;
  readonly onRead: (type: string, result: 'hit' | 'shared' | 'miss') => void;
}

/**
 * The IDs of a resource and its parents. The resource group is left out, because writing its contents does not change
 * it.
 */
function withAncestors({ resource, group, subscription }: Target): string[] {
  const ids = [resource];
  const top = group ?? `/subscriptions/${subscription}`;
  for (let id = parseResourceId(resource)?.parent; id && id.length > top.length; id = parseResourceId(id)?.parent)
    ids.push(id);
  // The tags API is the exception: it changes the resource group or subscription that it is called on.
  if (resource === `${top}/providers/microsoft.resources/tags/default`) ids.push(top);
  return ids;
}

/**
 * Caches Azure's replies and invalidates those that a write or a newer reply has made stale. A reply is served only to
 * the identity that received it, but a write invalidates the entries of all identities.
 */
export class ReadCache {
  readonly onRead: ReadCacheOptions['onRead'];
  readonly #ttlMs = new Map(Object.entries(DEFAULT_TTL_MS));
  /** Keyed by cloud, then by resource group or subscription. */
  readonly #groupCaches = new Map<string, Map<string, ResourceGroupCache>>();
  readonly #kept: LRUCache<Entry, ResourceGroupCache>;
  /** Those of the kept entries that only resyncs have used. */
  readonly #ofResyncs = new LRUCache<Entry, true>({
    maxSize: RESYNC_BYTES,
    disposeAfter: (_, entry, reason) => reason === 'evict' && this.#kept.delete(entry),
  });
  #calls = 0;

  constructor({ ttlMs = {}, maxBytes = 32 * 2 ** 20, onRead }: ReadCacheOptions) {
    for (const [type, value] of Object.entries(ttlMs)) {
      if (!/^(default|[\w.]+(\/\w+)+)$/i.test(type)) {
        throw new RangeError(
          `a cache time is for "default" or a type such as Microsoft.Compute/disks, not ${JSON.stringify(type)}`,
        );
      }
      if (!(value >= 0 && Number.isFinite(value)))
        throw new RangeError(`the cache time of ${type} cannot be ${value} ms`);
      this.#ttlMs.set(type.toLowerCase(), value);
    }
    if (!(Number.isSafeInteger(maxBytes) && maxBytes > 0))
      throw new RangeError(`the cache cannot hold ${maxBytes} bytes`);
    this.onRead = onRead;
    this.#kept = new LRUCache({
      maxSize: maxBytes,
      dispose: (groupCache, entry) => {
        groupCache.remove(entry);
        this.#ofResyncs.delete(entry);
      },
    });
  }

  get bytes(): number {
    return this.#kept.calculatedSize;
  }

  ttlMs(type: string): number {
    return this.#ttlMs.get(type) ?? this.#ttlMs.get('default') ?? 0;
  }

  groupCache(cloud: string, { group, subscription }: Pick<Target, 'group' | 'subscription'>): ResourceGroupCache {
    let groupCaches = this.#groupCaches.get(cloud);
    if (!groupCaches) this.#groupCaches.set(cloud, (groupCaches = new Map()));
    let groupCache = groupCaches.get(group ?? subscription);
    if (!groupCache) groupCaches.set(group ?? subscription, (groupCache = new ResourceGroupCache()));
    return groupCache;
  }

  /** Marks an entry as recently used, and keeps it for as long as this reader's `maxAgeMs` would accept it. */
  use(entry: Entry, { maxAgeMs, priority }: { maxAgeMs: number; priority: Priority }): void {
    this.#kept.get(entry);
    entry.isOfResyncs =
      entry.isOfResyncs !== false && priority === 'background' && maxAgeMs <= this.ttlMs(entry.target.type);
    if (entry.isOfResyncs) this.#ofResyncs.get(entry);
    else this.#ofResyncs.delete(entry);
    entry.keepUntil = Math.max(entry.keepUntil, entry.startedAt + maxAgeMs);
  }

  /** Registers a call that is about to start, so that a write in the meantime can outdate it. */
  begin(cacheKey: CacheKey, kind: Entry['kind']): Entry {
    const startedAt = performance.now();
    const entry = {
      ...cacheKey,
      kind,
      number: ++this.#calls,
      startedAt,
      keepUntil: startedAt + this.ttlMs(cacheKey.target.type),
    };
    this.groupCache(cacheKey.cloud, cacheKey.target).add(entry);
    return entry;
  }

  /** Ends a call, and caches its reply unless a write or a newer reply has made it stale. */
  end(entry: Entry, answer: Answer | undefined): void {
    const groupCache = this.groupCache(entry.cloud, entry.target);
    entry.pending = undefined;
    if (answer) {
      entry.answer = answer;
      entry.settled = (answer.items ?? [answer.resource]).every(isSettled);
      if (entry.kind === 'list') {
        entry.members = new Map(answer.items?.map((item) => [idKey(textAt(item, 'id') ?? ''), item as ArmResource]));
      } else {
        entry.fingerprint = fingerprintOf(answer.resource);
      }
      if (entry.outdated !== 'wholly') this.#supersede(groupCache, entry);
      if (entry.outdated !== 'wholly' && answer.lacksGroup)
        groupCache.absence = { identityKey: entry.identityKey, startedAt: entry.startedAt };
      if (entry.outdated !== 'wholly') this.#keep(groupCache, entry, answer.bytes + ENTRY_BYTES);
    }
    if (!this.#kept.has(entry)) groupCache.remove(entry);
  }

  /**
   * Call this when a write is sent. Call the returned function when it ends, with the resource if the reply holds it.
   */
  beginWrite(cacheKey: CacheKey): (result: Answer | undefined) => void {
    const groupCache = this.groupCache(cacheKey.cloud, cacheKey.target);
    const { key, group } = cacheKey.target;
    const absence = key === group ? groupCache.at(key).find(({ answer }) => answer && !answer.resource) : undefined;
    const write = this.begin(cacheKey, 'write');
    return (result) => {
      // When two writes overlap, it is unknown which Azure applied last, so neither reply is cached.
      const contested = write.outdated === 'wholly';
      this.end(write, undefined);
      this.forget(cacheKey.cloud, cacheKey.target);
      if (!result || contested) return;
      this.end(this.begin(cacheKey, 'resource'), result);
      if (absence) groupCache.absence = { identityKey: absence.identityKey, startedAt: absence.startedAt };
    };
  }

  /**
   * Call this when polling of an operation starts, and the returned function when it ends. If the last read of the
   * resource showed that end, it stays cached.
   */
  beginOperation(cloud: string, target: Target): (wasEndRead: boolean) => void {
    const operation = this.begin({ cloud, target, identityKey: '', query: '' }, 'operation');
    return (wasEndRead) => {
      const entries = wasEndRead ? this.groupCache(cloud, target).at(target.key) : [];
      const last = entries.findLast(({ kind, settled, outdated }) => kind === 'resource' && settled && !outdated);
      this.end(operation, undefined);
      this.forget(cloud, target);
      if (!last) return;
      this.end(
        this.begin({ cloud, target, identityKey: last.identityKey, query: last.query }, 'resource'),
        last.answer,
      );
    };
  }

  /** Invalidates a resource, its ancestors and its descendants. Cached lists stay valid for their other members. */
  forget(cloud: string, target: Target): void {
    const groupCache = this.groupCache(cloud, target);
    const ids = withAncestors(target);
    const at = performance.now();
    for (const entry of groupCache.below(target.resource)) this.#outdate(entry);
    for (const id of ids) {
      groupCache.changes.set(id, { at, fingerprint: undefined });
      for (const entry of [...groupCache.at(id), ...groupCache.at(`${id}/instanceview`)]) this.#outdate(entry);
      for (const list of groupCache.at(collectionOf(id))) list.outdated ??= 'partly';
    }
    if (!target.group) return;
    if (target.key === target.group) groupCache.absence = undefined;
    for (const entry of groupCache.at(target.group)) if (entry.answer && !entry.answer.resource) this.#outdate(entry);
    for (const list of groupCache.at(`${target.group}/resources`)) list.outdated ??= 'partly';
    const acrossGroups = collectionOf(target.resource).replace(/\/resourcegroups\/[^/]+/, '');
    const subscription = this.groupCache(cloud, { group: undefined, subscription: target.subscription });
    for (const list of subscription.at(acrossGroups)) list.outdated ??= 'partly';
  }

  forgetSubscriptions(filter: SubscriptionFilter): void {
    for (const [key, groupCache] of this.#groupCaches.values().flatMap((groupCaches) => groupCaches)) {
      if (!(key.startsWith('/') ? isInSubscriptions(key, filter) : key && filter(key))) continue;
      groupCache.absence = undefined;
      for (const entry of [...groupCache.entries.values()].flat()) this.#outdate(entry);
    }
  }

  /** Frees what has expired. */
  sweep(): void {
    const now = performance.now();
    for (const entry of [...this.#kept.keys()].filter(({ keepUntil }) => keepUntil < now)) this.#kept.delete(entry);
    for (const groupCaches of this.#groupCaches.values()) {
      for (const [key, groupCache] of groupCaches) {
        groupCache.sweep(now);
        if (groupCache.entries.size === 0 && groupCache.changes.size === 0) groupCaches.delete(key);
      }
    }
  }

  #keep(groupCache: ResourceGroupCache, entry: Entry, size: number): void {
    this.#kept.set(entry, groupCache, { size });
    if (entry.isOfResyncs && this.#kept.has(entry))
      this.#ofResyncs.set(entry, true, { size: Math.min(size, Math.floor(RESYNC_BYTES / LEAST_RESYNC_ENTRIES)) });
  }

  #outdate(entry: Entry): void {
    entry.outdated = 'wholly';
    this.#kept.delete(entry);
  }

  /**
   * Of two replies to the same request, or two that disagree about a resource, keeps the one that was requested later.
   */
  #supersede(groupCache: ResourceGroupCache, entry: Entry): void {
    const { key } = entry.target;
    for (const other of groupCache.at(key)) {
      if (other === entry || other.kind !== entry.kind || !other.answer) continue;
      const isSameRequest = other.identityKey === entry.identityKey && other.query === entry.query;
      if (isSameRequest || other.fingerprint !== entry.fingerprint)
        this.#outdate(other.number < entry.number ? other : entry);
    }
    if (entry.kind === 'resource' && !entry.outdated) this.#learnFrom(groupCache, entry);
  }

  /** Invalidates the children of a resource, and the lists that hold it, where its newest read contradicts them. */
  #learnFrom(groupCache: ResourceGroupCache, entry: Entry): void {
    const { key } = entry.target;
    if (!entry.answer?.resource) {
      // Someone else deleted this resource group or parent, and that deleted its contents too.
      for (const inner of groupCache.below(key)) {
        if (inner.number < entry.number && (inner.answer?.resource ?? inner.answer?.items)) this.#outdate(inner);
      }
    }
    if (groupCache.changes.get(key)?.fingerprint !== entry.fingerprint) {
      groupCache.changes.set(key, { at: performance.now(), fingerprint: entry.fingerprint });
    }
    for (const list of groupCache.at(collectionOf(key))) {
      if (list.members && fingerprintOf(list.members.get(key)) !== entry.fingerprint) list.outdated ??= 'partly';
    }
  }
}
