import { coreKinds, discoverCoreKinds, type CoreKinds } from '../api/index.ts';
import { groupOf, type Client, type Kind, type KubeObject } from '../runtime/index.ts';
import type { ObjectSource } from './lookups.ts';

/** Reads from the API server, never from a cache: a Cluster applied a moment ago must be found. */
export function liveSource(client: Client): ObjectSource {
  let discovered: CoreKinds | undefined;
  return {
    get: (kind, ref, options) => client.get(kind, ref, options),
    list: (kind, options) => client.list(kind, options),
    coreKinds: async () => (discovered ??= await discoverCoreKinds(client)),
  };
}

/** Reads from a list of objects, such as those of a manifest, at whatever version they have. */
export function listSource(objects: readonly KubeObject[]): ObjectSource {
  const select = <T extends KubeObject>({ group, kind }: Kind<T>, namespace: string | undefined): T[] =>
    objects.filter(
      (object): object is T =>
        object.kind === kind && groupOf(object.apiVersion) === group && object.metadata.namespace === namespace,
    );
  return {
    get: async (kind, { namespace, name }) => select(kind, namespace).find(({ metadata }) => metadata.name === name),
    list: async (kind, options) => select(kind, options?.namespace),
    coreKinds: async () => coreKinds('v1beta2'),
  };
}
