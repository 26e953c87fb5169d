import {
  AzureASOManagedCluster,
  AzureASOManagedControlPlane,
  AzureASOManagedMachinePool,
  AzureCluster,
  AzureClusterIdentity,
  AzureMachine,
  AzureManagedControlPlane,
  CLUSTER_API_GROUP,
  CLUSTER_NAME_LABEL,
  hasUnhealthyNode,
  INFRASTRUCTURE_GROUP,
  type AsoManagedObject,
  type Cluster,
  type CoreKinds,
  type Machine,
  type MachinePool,
} from '../api/index.ts';
import {
  keyOf,
  Namespace,
  ownerOf,
  Secret,
  type Cache,
  type Kind,
  type KubeObject,
  type ObjectRef,
  type Store,
} from '../runtime/index.ts';
import type { ProviderSettings } from './settings.ts';

/** The objects that several kinds look at. A store is empty while the feature gate of its kind is off. */
export interface Stores {
  readonly clusters: Store<Cluster>;
  readonly machines: Store<Machine>;
  readonly machinePools: Store<MachinePool>;
  /** Those of every manager, since two clusters can want the same Azure resource whoever serves them. */
  readonly allAzureClusters: Store<AzureCluster>;
  readonly allControlPlanes: Store<AzureManagedControlPlane>;
  readonly allAsoClusters: Store<AzureASOManagedCluster>;
  readonly allAsoControlPlanes: Store<AzureASOManagedControlPlane>;
  readonly allAsoPools: Store<AzureASOManagedMachinePool>;
  readonly azureMachines: Store<AzureMachine>;
  readonly identities: Store<AzureClusterIdentity>;
  /** Holds only the metadata of each Secret, without annotations, and its owners only if one is of our kinds. */
  readonly secrets: Store<KubeObject>;
  readonly namespaces: Store<KubeObject>;
}

export function servesAks({ gates }: Pick<ProviderSettings, 'gates'>): boolean {
  return gates.MachinePool && gates.AKS;
}

export function servesAso({ gates }: Pick<ProviderSettings, 'gates'>): boolean {
  return gates.MachinePool && gates.ASOAPI;
}

export function asoStores({ allAsoClusters, allAsoControlPlanes, allAsoPools }: Stores): Store<AsoManagedObject>[] {
  return [allAsoClusters, allAsoControlPlanes, allAsoPools];
}

export function openStores(
  cache: Cache,
  core: CoreKinds,
  settings: Pick<ProviderSettings, 'gates' | 'watchFilter'>,
): Stores {
  // The watch filter selects our own objects. Their owners need not carry its label.
  const unscoped = Boolean(settings.watchFilter);
  const all = <T extends KubeObject>(kind: Kind<T>, isServed: boolean): Store<T> =>
    isServed ? cache.store(kind, { unscoped: true }) : fixedStore(kind);
  return {
    clusters: cache.store(core.Cluster, { unscoped, transform: slimCluster }),
    machines: cache.store(core.Machine, { unscoped, transform: slimMachine }),
    machinePools: settings.gates.MachinePool
      ? cache.store(core.MachinePool, { unscoped })
      : fixedStore(core.MachinePool),
    allAzureClusters: cache.store(AzureCluster, { unscoped: true }),
    allControlPlanes: all(AzureManagedControlPlane, servesAks(settings)),
    allAsoClusters: all(AzureASOManagedCluster, servesAso(settings)),
    allAsoControlPlanes: all(AzureASOManagedControlPlane, servesAso(settings)),
    allAsoPools: all(AzureASOManagedMachinePool, servesAso(settings)),
    azureMachines: cache.store(AzureMachine),
    identities: cache.store(AzureClusterIdentity, { unscoped: true }),
    secrets: cache.metadata(Secret, { unscoped: true, transform: slimSecret }),
    namespaces: cache.metadata(Namespace, { unscoped: true, transform: withoutAnnotations }),
  };
}

/** A store that watches nothing, with these objects by `namespace/name`. */
export function fixedStore<T extends KubeObject>(kind: Kind<T>, objects: ReadonlyMap<string, T> = new Map()): Store<T> {
  return {
    kind,
    isCurrent: true,
    synced: () => Promise.resolve(),
    get: (ref) => objects.get(keyOf(ref)),
    list: (namespace) => [...objects.values()].filter(({ metadata }) => !namespace || metadata.namespace === namespace),
    subscribe: () => () => {},
    index(keysOf) {
      let byKey: Map<string, { object: T }[]> | undefined;
      const pairs = (object: T): { key: string; object: T }[] => keysOf(object).map((key) => ({ key, object }));
      return (wanted) => {
        byKey ??= Map.groupBy([...objects.values()].flatMap(pairs), ({ key }) => key);
        return byKey.get(wanted)?.map(({ object }) => object) ?? [];
      };
    },
  };
}

function slimCluster({ status, ...cluster }: Cluster): Cluster {
  return {
    ...cluster,
    status: { infrastructureReady: status?.infrastructureReady, initialization: status?.initialization },
  };
}

/** The references that no controller follows are a third of a Machine. */
function slimMachine(machine: Machine): Machine {
  const { spec, status } = machine;
  return {
    ...machine,
    spec: spec && { ...spec, providerID: undefined, bootstrap: { dataSecretName: spec.bootstrap?.dataSecretName } },
    status: hasUnhealthyNode(machine) ? status : { nodeRef: status?.nodeRef && {} },
  };
}

/** `kubectl apply` keeps a copy of a Secret's contents in an annotation. */
function withoutAnnotations({ metadata, ...object }: KubeObject): KubeObject {
  return { ...object, metadata: { ...metadata, annotations: undefined } };
}

/** Most Secrets hold a machine's bootstrap data, and of those only the version matters. */
function slimSecret(secret: KubeObject): KubeObject {
  const { name, labels, deletionTimestamp, ownerReferences } = secret.metadata;
  if (ownerReferences?.some(({ apiVersion }) => apiVersion.startsWith(`${INFRASTRUCTURE_GROUP}/`)))
    return withoutAnnotations(secret);
  return { ...secret, metadata: { name, labels, deletionTimestamp } };
}

/** The Cluster that owns an object directly. */
export function owningClusterName(object: KubeObject): string | undefined {
  return ownerOf(object, { group: CLUSTER_API_GROUP, kind: 'Cluster' })?.name;
}

/** The Cluster that an object belongs to, by owner or by label. */
export function clusterNameOf(object: KubeObject): string | undefined {
  return owningClusterName(object) ?? object.metadata.labels?.[CLUSTER_NAME_LABEL];
}

/** `namespace/name` of the Cluster that an object belongs to, as a list for an index. */
export function clusterKeysOf(object: KubeObject): string[] {
  const name = clusterNameOf(object);
  return name ? [keyOf({ namespace: object.metadata.namespace, name })] : [];
}

/** The object's owner of this kind, which is in the same namespace. */
export function ownerRefOf(object: KubeObject, kind: { group: string; kind: string }): ObjectRef | undefined {
  const name = ownerOf(object, kind)?.name;
  return name === undefined ? undefined : { namespace: object.metadata.namespace, name };
}

/** The object's owner in a store, matched by name. */
export function ownerIn<T extends KubeObject>(store: Store<T>, object: KubeObject): T | undefined {
  const ref = ownerRefOf(object, store.kind);
  return ref && store.get(ref);
}

/** The `namespace/name` of a reference that may be absent, as a list for an index. */
export function keysOf(ref: ObjectRef | undefined): string[] {
  return ref ? [keyOf(ref)] : [];
}
