import { existingKind, type Kind } from '../kinds/kind.ts';
import type { KubeObject } from '../kinds/object.ts';

/** Something that happened to an object. */
export interface EventReport {
  /** The `source.component`. */
  readonly source: string;
  readonly type: 'Normal' | 'Warning';
  readonly reason: string;
  readonly message: string;
}

/** A core `v1` Event. */
export interface Event extends KubeObject {
  involvedObject: {
    apiVersion: string;
    kind: string;
    name: string;
    namespace?: string | undefined;
    uid?: string | undefined;
    resourceVersion?: string | undefined;
  };
  source: { component: string };
  reportingComponent: string;
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
  count: number;
  firstTimestamp: string;
  lastTimestamp: string;
}
export const Event: Kind<Event> = existingKind({ group: '', version: 'v1', kind: 'Event' });
