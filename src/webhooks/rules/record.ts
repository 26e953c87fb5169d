import { isPaused, RECORD_ANNOTATION } from '../../api/index.ts';
import type { KubeObject } from '../../runtime/index.ts';
import { clusterOf, type Lookups } from '../lookups.ts';

/** Undoes any change to the record, unless the object or its Cluster is paused. Returns a warning for a deliberate one. */
export async function restoreRecord(object: KubeObject, stored: KubeObject, lookups: Lookups): Promise<string[]> {
  const record = stored.metadata.annotations?.[RECORD_ANNOTATION];
  const sent = object.metadata.annotations?.[RECORD_ANNOTATION];
  if (sent === record || isPaused(object, undefined)) return [];
  // The stored labels name the Cluster, so that the same update cannot point at some other, paused one. A Cluster that
  // cannot be read counts as running, which keeps the record and lets the update through.
  if (isPaused(object, await clusterOf(stored, lookups).catch(() => undefined))) return [];

  const annotations = (object.metadata.annotations ??= {});
  if (record === undefined) delete annotations[RECORD_ANNOTATION];
  else annotations[RECORD_ANNOTATION] = record;
  return sent === undefined
    ? []
    : [`metadata.annotations[${RECORD_ANNOTATION}]: the change was ignored; pause the cluster to edit the record`];
}
