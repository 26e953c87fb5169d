import type { AdmissionAnswer, AdmissionQuery, Classification, MachineQuery } from './contract.ts';

/** A classifier that is ready to be asked. */
export interface Classifier {
  readonly name: string;
  classify(machine: MachineQuery, signal?: AbortSignal): Promise<Classification>;
}

/** An admission plugin that is ready to be asked. */
export interface Admitter {
  readonly name: string;
  /** Absent when it wants every kind. */
  readonly kinds: readonly string[] | undefined;
  readonly failurePolicy: 'Fail' | 'Ignore';
  admit(request: AdmissionQuery, signal?: AbortSignal): Promise<AdmissionAnswer>;
}

/** The parameters that may leave the manager, by name. */
export interface AllowLists {
  readonly labels: readonly string[];
  readonly tags: readonly string[];
}

/** What became of one built-in, file or entry of the config. An `error` stops the manager's start. */
export interface Finding {
  readonly state: 'loaded' | 'unused' | 'skipped' | 'error';
  /** A path, or `built-in`. */
  readonly source: string;
  readonly name?: string | undefined;
  readonly type?: string | undefined;
  readonly version?: string | undefined;
  readonly apiVersion?: string | undefined;
  readonly reason?: string | undefined;
}

/** The plugins in use, by type and in the order in which they are asked. */
export interface Catalogue {
  readonly classifiers: readonly Classifier[];
  readonly admitters: readonly Admitter[];
  readonly publish: AllowLists;
  readonly findings: readonly Finding[];
  /** Stops every plugin. */
  close(this: void): Promise<void>;
}
