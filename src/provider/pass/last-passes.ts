// Remembers what the last pass over each object read. A change of that in Azure wakes the object, and a resync may skip
// one that has changed on neither side.
import { crc32 } from 'node:zlib';
import type { ReadSet } from '../../azure/index.ts';
import { Counter, type KubeObject, type ObjectRef, type Outcome, type Pass } from '../../runtime/index.ts';
import { infraObjectOf } from '../infra-cluster.ts';
import type { Finalizer, KindOptions, Reconciled } from '../kind.ts';
import type { Provider } from '../provider.ts';
import { oncePerSources } from '../sources.ts';
import { clusterKeysOf, clusterNameOf, ownerIn } from '../stores.ts';
import { WakeLimit } from './wake-limit.ts';

interface LastPass {
  readonly reads: ReadSet;
  /** What the pass began with, if it is one whose result later resyncs may rely on. */
  inputs: string | undefined;
  hasEnded: boolean;
  /** The change feed has asked for the next pass. */
  isWoken: boolean;
}

const skippedResyncs = oncePerSources(
  ({ manager }: Provider) =>
    new Counter({
      name: 'capstan_resyncs_skipped_total',
      help: 'Resyncs that were left out, because the object had changed neither in Kubernetes nor in Azure.',
      labelNames: ['kind'],
      registers: [manager.metrics],
    }),
);

export function maySkipResyncs({ settings }: Provider): boolean {
  return settings.changeFeedIntervalMs !== undefined && settings.fullResyncEvery > 1;
}

/** The last passes of one controller. They are kept in memory only, so a new leader reads everything. */
export class LastPasses<T extends Reconciled> {
  readonly #provider: Provider;
  readonly #kind: KindOptions<T> & { readonly finalizer?: Finalizer };
  readonly #wake: (ref: ObjectRef) => void;
  readonly #byUid = new Map<string | undefined, LastPass>();
  readonly #skipped: Counter<'kind'>;
  readonly #wakeLimit: WakeLimit;

  constructor(
    provider: Provider,
    kind: KindOptions<T> & { readonly finalizer?: Finalizer },
    wake: (ref: ObjectRef) => void,
  ) {
    this.#provider = provider;
    this.#kind = kind;
    this.#wake = wake;
    this.#skipped = skippedResyncs(provider);
    this.#wakeLimit = new WakeLimit(provider.settings.syncPeriodMs);
    const store = provider.cache.store(kind.kind);
    store.subscribe(({ previous, current }) => {
      if (previous && previous.metadata.uid !== current?.metadata.uid) this.#forget(previous);
    });
    provider.manager.onHandOver(() => {
      for (const object of store.list()) this.#forgetUnlessHeld(object);
    });
  }

  begin({ object, isResync }: Pass<T>): void {
    const last = this.#byUid.get(object.metadata.uid);
    const reads = this.#provider.azure.readSet(this.#wakerOf(object.metadata));
    if (!reads) return;
    // Any other pass follows a change, whose effects the next resync looks for once more.
    const mayBeReliedOn = isResync && !last?.isWoken && maySkipResyncs(this.#provider);
    const inputs = mayBeReliedOn ? this.#inputsOf(object) : undefined;
    if (inputs && !this.#kind.skipsUnchanged)
      reads.reuseAnswers(last?.hasEnded && last.inputs === inputs ? last.reads : undefined);
    last?.reads.close();
    this.#byUid.set(object.metadata.uid, { reads, inputs, hasEnded: false, isWoken: false });
  }

  /** Runs a step of the pass, and notes what it reads from Azure. */
  track<Result>({ object }: Pass<T>, step: () => Promise<Result>): Promise<Result> {
    return this.#byUid.get(object.metadata.uid)?.reads.track(step) ?? step();
  }

  /** Azure Service Operator's objects are not watched, so only a pass notices that one has become active again. */
  async noteUnwatchedInputs({ object }: Pass<T>, cluster: KubeObject): Promise<void> {
    const last = this.#byUid.get(object.metadata.uid);
    const { namespace = '', name } = cluster.metadata;
    if (last?.inputs && (await this.#provider.serviceOperator.hasObjectsOf({ namespace, name })))
      last.inputs = undefined;
  }

  end({ object }: Pass<T>, { state, requeueAfterMs }: Outcome): void {
    const last = this.#byUid.get(object.metadata.uid);
    if (!last) return;
    if (state !== 'done' || requeueAfterMs !== undefined) last.inputs = undefined;
    last.hasEnded = true;
    if (!last.inputs && !last.reads.isWatched) this.#forget(object);
  }

  /** Whether the resync that is due would find what the last one found. Each that is skipped is counted. */
  skips(object: T): boolean {
    // A change of its subscription can move an object to another replica with no hand-over.
    this.#forgetUnlessHeld(object);
    const last = this.#kind.skipsUnchanged ? this.#byUid.get(object.metadata.uid) : undefined;
    if (!last?.hasEnded || !last.inputs || !last.reads.isUnchanged || last.inputs !== this.#inputsOf(object))
      return false;
    this.#skipped.inc({ kind: this.#kind.kind.kind });
    return true;
  }

  #forgetUnlessHeld(object: T): void {
    if (this.#byUid.has(object.metadata.uid) && !this.#provider.subscriptions.isHeld(object)) this.#forget(object);
  }

  #forget({ metadata: { uid } }: KubeObject): void {
    this.#byUid.get(uid)?.reads.close();
    this.#byUid.delete(uid);
  }

  /** A method of its own, so that the function keeps neither the pass nor the object in memory. */
  #wakerOf({ namespace, name, uid = '' }: KubeObject['metadata']): () => void {
    return () => {
      if (!this.#wakeLimit.allows(uid)) return;
      const last = this.#byUid.get(uid);
      if (last) last.isWoken = true;
      this.#wake({ namespace, name });
    };
  }

  /**
   * The versions of the objects that a pass depends on, and the number of the period between full resyncs. Credentials
   * are not among them, since a change of their objects starts a pass.
   */
  #inputsOf(object: T): string {
    const { stores, claims, settings } = this.#provider;
    const kind = this.#kind;
    const name = (kind.clusterNameOf ?? clusterNameOf)(object) ?? '';
    const cluster = stores.clusters.get({ namespace: object.metadata.namespace, name });
    const infraObject = infraObjectOf(stores, cluster);
    const owner = kind.finalizer && ownerIn(kind.finalizer.owners(stores), object);
    const inputs = [object, owner, cluster, infraObject, ...(infraObject ? claims.sharingGroupWith(infraObject) : [])];
    // A cluster's objects are read in full together, so that they share their lists, and the clusters take turns.
    const offset = crc32(clusterKeysOf(object).join()) / 2 ** 32;
    const period = Math.floor(performance.now() / (settings.syncPeriodMs * settings.fullResyncEvery) + offset);
    return [period, ...inputs.map((input) => input?.metadata.resourceVersion)].join();
  }
}
