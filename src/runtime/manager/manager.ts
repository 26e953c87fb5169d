import type { Logger } from 'pino';
import type { Registry } from 'prom-client';
import type { Admission, Converter } from '../admission/admission.ts';
import type { Cache } from '../cache/store.ts';
import type { Client } from '../client/client.ts';
import type { Controller, ControllerOptions } from '../controller/definition.ts';
import type { Kind } from '../kinds/kind.ts';
import type { KubeObject } from '../kinds/object.ts';

/** One process's controllers, webhooks and servers. Make one with `createManager`, register the work, then run it. */
export interface Manager {
  readonly client: Client;
  readonly cache: Cache;
  readonly log: Logger;
  /** What `/metrics` serves. */
  readonly metrics: Registry;
  /** Controllers run only on the leader; their caches are kept warm on every replica. */
  controller<T extends KubeObject>(kind: Kind<T>, options: ControllerOptions<T>): Controller;
  /** Serves the handlers at `/<mutate|validate>-<group with dashes>-<version>-<kind in lower case>`, on every replica. */
  webhook<T extends KubeObject>(kind: Kind<T>, admission: Admission<T>): void;
  /** Serves conversion between the kind's versions at `/convert`. */
  conversion(kind: Kind, convert: Converter): void;
  /** Runs a task from the moment this process leads. The signal aborts when it must stop, and the manager waits for it. */
  whileLeading(task: (signal: AbortSignal) => Promise<void>): void;
  /** Throws unless, by this process's own clock, it still holds the Lease. Call it just before a write to any outside system. */
  assertLeading(): void;
  /** Resolves once servers listen and caches are filled. */
  start(): Promise<void>;
  /** Drains work within the grace period, then releases the Lease. */
  stop(): Promise<void>;
  /** Starts, and runs until SIGTERM or SIGINT. Rejects when leadership is lost. */
  run(): Promise<void>;
}
