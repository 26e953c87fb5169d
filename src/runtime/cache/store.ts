import type { Kind } from '../kinds/kind.ts';
import type { KubeObject, ObjectRef } from '../kinds/object.ts';

/** `previous` is absent for an object that is new to the cache, `current` for a deleted one. */
export interface Change<T> {
  readonly previous: T | undefined;
  readonly current: T | undefined;
}

/** The watched objects of one kind. They are shared and frozen: copy before changing one. */
export interface Store<T extends KubeObject> {
  readonly kind: Kind<T>;
  /** False until the first list is in, and while the watch is known to be down. */
  readonly isCurrent: boolean;
  /** Resolves once the first list is in. The manager waits for the stores made before it starts; await it for a later one. */
  synced(): Promise<void>;
  get(ref: ObjectRef): T | undefined;
  list(namespace?: string): readonly T[];
  /** Adds an index, at any time, and returns its look-up function. */
  index(keysOf: (object: T) => readonly string[]): (key: string) => readonly T[];
  /** Returns a function that ends the subscription. */
  subscribe(listener: (change: Change<T>) => void): () => void;
}

export interface StoreOptions<T> {
  /** Shrinks each object before it is kept. */
  transform?: (object: T) => T;
  /** Narrows the watch on the server. */
  labelSelector?: string;
  /** Ignores the manager's namespace and label selector: for objects that its own refer to. */
  unscoped?: boolean;
}

/** One watch per kind and options, shared by all who ask. It never holds an object older than this process's last write of it. */
export interface Cache {
  store<T extends KubeObject>(kind: Kind<T>, options?: StoreOptions<T>): Store<T>;
  /** Watches metadata alone, so that the contents of Secrets and other large objects are never held. */
  metadata(kind: Kind, options?: StoreOptions<KubeObject>): Store<KubeObject>;
}
