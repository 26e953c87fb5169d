import { context, isSpanContextValid, SpanStatusCode, trace, type Span } from '@opentelemetry/api';
import type { Logger } from 'pino';
import type { Registry } from 'prom-client';
import type { Cache, Change, Store } from '../cache/store.ts';
import { messageOf } from '../client/api-error.ts';
import type { Connection } from '../client/connection.ts';
import { createClient } from '../client/rest-client.ts';
import { unlessAborted } from '../client/transport.ts';
import { KEYLESS_BUCKET } from '../election/assignment.ts';
import type { Buckets } from '../election/held-buckets.ts';
import type { EventRecorder } from '../events/recorder.ts';
import type { Kind } from '../kinds/kind.ts';
import { keyOf, refOf, type KubeObject, type ObjectRef } from '../kinds/object.ts';
import { WorkQueue, type Cause, type Ending, type Work } from '../queue/work-queue.ts';
import { standardReport } from './conditions.ts';
import type { Controller, ControllerOptions } from './definition.ts';
import { Execution, isOwnFinalizer, type ExecutionDependencies, type Result } from './execution.ts';
import { FailureReporter } from './failure-reporter.ts';
import { changesMoreThanStatus, ForeignChanges } from './foreign-changes.ts';
import { ControllerMetrics } from './metrics.ts';
import { requestResyncTurn } from './resync-turns.ts';
import { scheduleResyncs } from './resync.ts';

/** What a manager provides to each of its controllers. */
export interface RunnerDependencies {
  connection: Connection;
  /** Must be on the same connection. */
  cache: Cache;
  events: EventRecorder;
  log: Logger;
  metrics: Registry;
  /** 0 turns periodic resyncs off. */
  syncPeriodMs: number;
  /** Throws unless this process may write. */
  assertLeading: () => void;
  /** Where replicas share the work. Default: this process works every object. */
  buckets?: Buckets | undefined;
}

const tracer = trace.getTracer('capstan');
const storeRetryMs = 1000;

/** Runs one controller: queues the keys of changed objects, and runs a pass for each key. */
export class ControllerRunner<T extends KubeObject, Value = void> implements Controller {
  readonly name: string;
  readonly #with: ExecutionDependencies<T, Value>;
  readonly #store: Store<T>;
  readonly #queue: WorkQueue;
  readonly #metrics: ControllerMetrics;
  readonly #events: EventRecorder;
  readonly #failures = new FailureReporter();
  readonly #concurrency: number;
  readonly #syncPeriodMs: number;
  /** The passes that count against `concurrency`. */
  readonly #working = new Set<Execution<T, Value>>();
  /** All running passes, including those that timed out and have not returned, each with a promise of its end. */
  readonly #unfinished = new Map<Execution<T, Value>, { readonly bucket: number; readonly ended: Promise<void> }>();
  readonly #buckets: Buckets | undefined;
  /** Makes a pass's dependencies whose writes all go through a check. */
  readonly #guardedBy: (assertLeading: () => void) => ExecutionDependencies<T, Value>;
  readonly #forced = new AbortController();
  readonly #cleanups: (() => void)[] = [];
  #state: 'new' | 'starting' | 'running' | 'stopped' = 'new';
  #dispatchPending = false;

  constructor(kind: Kind<T>, options: ControllerOptions<T, Value>, dependencies: RunnerDependencies) {
    const { connection, cache, events, metrics } = dependencies;
    const { name = kind.kind.toLowerCase(), eventSource: source = `${name}-reconciler`, concurrency = 1 } = options;
    checkLimits(name, options);
    this.name = name;
    this.#concurrency = concurrency;
    this.#events = events;
    this.#syncPeriodMs = dependencies.syncPeriodMs;
    this.#store = options.store ?? cache.store(kind);
    this.#buckets = dependencies.buckets;
    const common = {
      kind,
      options,
      connection,
      log: dependencies.log.child({ controller: name }),
      changes: new ForeignChanges<T>((change) => this.#objectChanged(change)),
      report: options.report === false ? () => {} : (options.report ?? standardReport(kind)),
    };
    this.#guardedBy = (assertLeading) => ({
      ...common,
      assertLeading,
      client: createClient(connection, { beforeWrite: assertLeading }),
      recordEvent: (object, type, reason, message) => {
        if (!throws(assertLeading)) events.record(object, { source, type, reason, message });
      },
    });
    this.#with = this.#guardedBy(dependencies.assertLeading);
    this.#metrics = new ControllerMetrics(metrics, name, () => ({
      concurrency,
      depth: this.#queue.depth,
      startTimes: Array.from(this.#unfinished.keys(), (execution) => execution.startedAt),
    }));
    const onDue = () => {
      this.#metrics.added();
      this.#dispatchSoon();
    };
    this.#queue = new WorkQueue({ coalesceMs: options.coalesceMs, goesFirst: (key) => this.#goesFirst(key), onDue });
  }

  trigger(ref: ObjectRef, { urgent = false }: { urgent?: boolean } = {}): void {
    this.#enqueue(ref, urgent ? 'urgent' : 'trigger');
  }

  resync(ref: ObjectRef): void {
    this.#enqueue(ref, 'resync');
  }

  /** Queues every cached object as a resync, and begins passes, as soon as the controller's stores are filled. */
  start(): void {
    if (this.#state !== 'new') return;
    this.#state = 'starting';
    void this.#startWhenSynced();
  }

  /** Starts no more passes, and waits for the running ones. After `abort` it does not wait for one that ignores its signal. */
  async drain(): Promise<void> {
    this.#stop();
    await Promise.all(this.#unfinished.values().map(({ ended }) => ended));
  }

  /** Starts no more passes, and aborts the signals of the running ones. */
  abort(reason: unknown = new DOMException('the controller is stopping', 'AbortError')): void {
    this.#stop();
    for (const execution of this.#working) execution.abort(reason);
    this.#forced.abort(reason);
  }

  bucketsOfObjects(): number[] {
    return this.#store.list().map((object) => this.#bucketOf(object));
  }

  /** Queues the objects of buckets that this replica has taken, with no back-off from an earlier time here. */
  openBuckets(buckets: ReadonlySet<number>): void {
    if (this.#state !== 'running') return;
    for (const object of this.#store.list()) {
      if (!buckets.has(this.#bucketOf(object))) continue;
      this.#queue.forget(keyOf(object.metadata));
      this.#failures.forget(object);
      this.#queue.add(keyOf(object.metadata), 'resync');
    }
  }

  /** Waits for the running passes of a bucket that is no longer open. */
  async drainBucket(bucket: number): Promise<void> {
    await Promise.all(this.#unfinished.values().flatMap((pass) => (pass.bucket === bucket ? [pass.ended] : [])));
  }

  abortBucket(bucket: number): void {
    const reason = new DOMException("another replica is taking the object's bucket", 'AbortError');
    for (const execution of this.#working)
      if (this.#unfinished.get(execution)?.bucket === bucket) execution.abort(reason);
  }

  #stop(): void {
    this.#state = 'stopped';
    for (const cleanup of this.#cleanups.splice(0)) cleanup();
    this.#queue.close();
  }

  async #startWhenSynced(): Promise<void> {
    const { kind, options, changes, log } = this.#with;
    const { watches = [], resyncGroup: groupOf } = options;
    try {
      await Promise.all([this.#store.synced(), ...watches.map(({ store }) => store.synced())]);
    } catch (error) {
      if (this.#state === 'stopped') return;
      log.error({ error: messageOf(error) }, 'The controller cannot start yet');
      setTimeout(() => void this.#startWhenSynced(), storeRetryMs).unref();
      return;
    }
    if (this.#state === 'stopped') return;
    this.#state = 'running';
    const resync = (object: T) => {
      if (this.#isOurs(object)) this.#queue.add(keyOf(object.metadata), 'resync');
    };
    this.#cleanups.push(
      this.#store.subscribe((change) => changes.observe(change)),
      ...watches.map(({ store, targetsOf }) =>
        store.subscribe((change) => targetsOf(change, kind).forEach((ref) => this.#enqueue(ref, 'change'))),
      ),
      scheduleResyncs(this.#store, { periodMs: this.#syncPeriodMs, groupOf, resync, skips: options.skipsResync }),
    );
    this.#store.list().forEach(resync);
    this.#dispatchSoon();
  }

  #enqueue(ref: ObjectRef, cause: Cause): void {
    const object = this.#buckets && this.#store.get(ref);
    if (object && !this.#isOurs(object)) return;
    // The owner of a namespaced object may be cluster-scoped.
    this.#queue.add(this.#with.kind.namespaced ? keyOf(ref) : ref.name, cause);
  }

  #bucketOf(object: T): number {
    try {
      return this.#buckets?.of(this.#with.options.bucketKey?.(object)) ?? KEYLESS_BUCKET;
    } catch {
      // An object too malformed to have a key still needs a replica.
      return KEYLESS_BUCKET;
    }
  }

  #isOurs(object: T): boolean {
    return this.#buckets?.isOpen(this.#bucketOf(object)) ?? true;
  }

  /** Whether a pass that began in a bucket must stop writing, because that bucket has gone or the object has left it. */
  #hasMoved(object: T, bucket: number): boolean {
    if (!this.#buckets) return false;
    return !this.#buckets.mayWrite(bucket) || this.#bucketOf(this.#store.get(object.metadata) ?? object) !== bucket;
  }

  #goesFirst(key: string): boolean {
    const { goesFirst } = this.#with.options;
    const object = goesFirst && this.#store.get(refOf(key));
    try {
      return object ? goesFirst(object) : false;
    } catch {
      // If `goesFirst` throws on a malformed object, the object is still reconciled, at normal priority.
      return false;
    }
  }

  #objectChanged(change: Change<T>): void {
    const { previous, current } = change;
    if (current) {
      const deletionBegan = current.metadata.deletionTimestamp && !previous?.metadata.deletionTimestamp;
      const hasNewBucket = previous && this.#bucketOf(previous) !== this.#bucketOf(current);
      if (deletionBegan || hasNewBucket) this.#enqueue(current.metadata, 'urgent');
      else if (this.#passesFilter(change)) this.#enqueue(current.metadata, 'change');
    } else if (previous) {
      this.#queue.forget(keyOf(previous.metadata));
      this.#failures.forget(previous);
      this.#events.forget(previous);
    }
  }

  #passesFilter(change: Change<T>): boolean {
    try {
      return (this.#with.options.filter ?? changesMoreThanStatus)(change);
    } catch (error) {
      this.#with.log.error({ error: messageOf(error) }, 'The filter threw an error, so the object is reconciled');
      return true;
    }
  }

  /**
   * Dispatches on the next turn of the event loop, so that a burst of changes merges and a long resync cannot delay
   * Lease renewals.
   */
  #dispatchSoon(): void {
    if (this.#dispatchPending || this.#state !== 'running') return;
    this.#dispatchPending = true;
    setImmediate(() => {
      this.#dispatchPending = false;
      this.#dispatch({ isResyncTurn: false });
    });
  }

  readonly #takeResyncTurn = (): void => this.#dispatch({ isResyncTurn: true });

  #dispatch({ isResyncTurn }: { isResyncTurn: boolean }): void {
    for (let begun = 0; this.#state === 'running' && this.#working.size < this.#concurrency; begun++) {
      const { asked, resyncs } = this.#queue.depth;
      if (asked + resyncs === 0) return;
      if (asked === 0 && (begun > 0 || !isResyncTurn)) return requestResyncTurn(this.#takeResyncTurn);
      this.#begin(this.#queue.take() as Work);
    }
  }

  #begin({ key, isResync, waitedMs }: Work): void {
    this.#metrics.taken(waitedMs);
    const object = this.#store.get(refOf(key));
    if (!object || !this.#needsPass(object) || !this.#isOurs(object)) return this.#queue.end(key, { state: 'waiting' });
    const bucket = this.#bucketOf(object);
    let hasMoved = false;
    const assertLeading = (): void => {
      this.#with.assertLeading();
      hasMoved ||= this.#hasMoved(object, bucket);
      if (hasMoved) throw new Error("this replica no longer holds the object's bucket, so it may not write");
    };
    const dependencies = this.#buckets ? this.#guardedBy(assertLeading) : this.#with;
    const execution = new Execution(object, { isResync, wake: this.#wakerOf(key) }, dependencies);
    this.#working.add(execution);
    const attributes = { controller: this.name, 'k8s.object.kind': object.kind, 'k8s.object.key': key };
    const span = tracer.startSpan(`Reconcile ${this.name}`, { root: true, attributes });
    const run = (): Promise<Ending> => this.#runPass(execution, span, () => hasMoved);
    // Without tracing, a context would be made for nothing.
    const ended = isSpanContextValid(span.spanContext())
      ? context.with(trace.setSpan(context.active(), span), run)
      : run();
    const released = ended.then((ending) => {
      this.#unfinished.delete(execution);
      this.#queue.end(key, ending);
    });
    this.#unfinished.set(execution, { bucket, ended: released });
  }

  /** A method of its own, because a closure made in `#begin` would keep that pass and its object in memory. */
  #wakerOf(key: string): () => void {
    return () => this.#queue.add(key, 'urgent');
  }

  /** An object that is being deleted and lacks our finalizer needs no cleanup, and nothing may be created for it. */
  #needsPass({ metadata }: T): boolean {
    const { finalizer, includesDeleting = false } = this.#with.options;
    if (!metadata.deletionTimestamp) return true;
    return finalizer ? !!metadata.finalizers?.some((name) => isOwnFinalizer(finalizer, name)) : includesDeleting;
  }

  /** Runs a pass and records its result. Resolves when the object may be reconciled again. */
  async #runPass(execution: Execution<T, Value>, span: Span, hasMoved: () => boolean): Promise<Ending> {
    const ran = await execution.run();
    // A write that was refused because the object moved is no failure: its next pass runs wherever it now belongs.
    const result = hasMoved() ? { outcome: undefined, timedOut: ran.timedOut } : ran;
    const { pass } = execution;
    this.#metrics.ended(result, performance.now() - execution.startedAt);
    this.#failures.note(pass, result);
    if (this.#store.get(pass.object.metadata)?.metadata.uid !== pass.object.metadata.uid)
      this.#failures.forget(pass.object);
    endSpan(span, result);
    this.#working.delete(execution);
    this.#dispatchSoon();
    // A reconciler that ignores its timeout frees its worker, but its object gets no new pass until it returns.
    if (result.timedOut) await unlessAborted(execution.returned(), this.#forced.signal).catch(() => {});
    return endingOf(result, pass.object);
  }
}

function endingOf({ outcome }: Result, object: KubeObject): Ending {
  if (!outcome) return { state: 'interrupted' };
  const { state, requeueAfterMs } = outcome;
  if (state === 'failed' || state === 'waiting') return { state, requeueAfterMs };
  // No step of a deletion waits for the coalescing window.
  return { state: object.metadata.deletionTimestamp ? 'waiting' : 'finished', requeueAfterMs };
}

function endSpan(span: Span, { outcome }: Result): void {
  span.setAttribute('outcome', outcome?.state ?? 'interrupted');
  if (outcome?.state === 'failed' || outcome?.state === 'stalled') {
    span.setStatus({ code: SpanStatusCode.ERROR, message: outcome.reason });
  }
  span.end();
}

function checkLimits(name: string, limits: { concurrency?: number; timeoutMs?: number; coalesceMs?: number }): void {
  const { concurrency = 1, timeoutMs = 1, coalesceMs = 0 } = limits;
  const problem =
    (!(Number.isInteger(concurrency) && concurrency > 0) &&
      `concurrency must be a whole number above 0, not ${concurrency}`) ||
    (!(timeoutMs > 0) && `timeoutMs must be above 0, not ${timeoutMs}`) ||
    (!(Number.isFinite(coalesceMs) && coalesceMs >= 0) && `coalesceMs must be 0 or more, not ${coalesceMs}`);
  if (problem) throw new RangeError(`controller ${name}: ${problem}`);
}

function throws(check: () => void): boolean {
  try {
    check();
    return false;
  } catch {
    return true;
  }
}
