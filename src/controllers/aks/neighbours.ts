// Which other clusters want the same Azure resources as an AKS cluster. Tags cannot tell: CAPZ's holds only a cluster's
// name, and an adopted AKS cluster has none.
import type { AzureCluster, AzureManagedControlPlane } from '../../api/index.ts';
import { idKey, InvalidNameError, isWithin, sameId } from '../../azure/index.ts';
import { keyOf, type KubeObject, type Store } from '../../runtime/index.ts';
import { storedLayoutOf } from '../cluster/neighbours.ts';
import { subscriptionOf } from '../identity/accounts.ts';
import { isOlder } from '../ownership/owner.ts';
import { clusterNameOf } from '../stores.ts';
import { managedLayoutOf, type ManagedLayout } from './layout.ts';

/** One control plane's view of the other clusters. */
export interface ManagedNeighbourhood {
  /** Names an older object that wants this ID, and whose resources CAPZ's tag cannot tell from ours. */
  readonly olderClaimant: (id: string) => string | undefined;
  /** A running cluster that has, or uses, something in this group. */
  readonly tenantOf: (groupId: string) => string | undefined;
}

export const NO_NEIGHBOURS: ManagedNeighbourhood = { olderClaimant: () => undefined, tenantOf: () => undefined };

type Neighbour = AzureCluster | AzureManagedControlPlane;
type Place = Pick<ManagedLayout, 'cluster' | 'groupId' | 'vnetGroupId' | 'vnetId'> & { managedClusterId?: string };

function placeOf(neighbour: Neighbour): Place | undefined {
  if (neighbour.kind === 'AzureCluster') return storedLayoutOf(neighbour as AzureCluster);
  const clusterName = clusterNameOf(neighbour);
  const subscriptionId = subscriptionOf(neighbour);
  if (!clusterName || !subscriptionId || !neighbour.spec) return undefined;
  try {
    return managedLayoutOf(neighbour as AzureManagedControlPlane, clusterName, subscriptionId);
  } catch (error) {
    if (error instanceof InvalidNameError) return undefined;
    throw error;
  }
}

function groupKeysOf(place: Place | undefined): string[] {
  return place ? [...new Set([place.groupId, place.vnetGroupId].map(idKey))] : [];
}

function describe({ kind, metadata }: KubeObject): string {
  return `${kind} ${keyOf(metadata)}`;
}

function isRunning({ status, spec, metadata }: Neighbour): boolean {
  return status?.ready === true || Boolean(spec.controlPlaneEndpoint?.host && metadata.finalizers?.length);
}

export class ManagedNeighbours {
  readonly #indexes: readonly ((groupKey: string) => readonly Neighbour[])[];

  /** The stores must hold the objects of every manager. */
  constructor(...stores: readonly Pick<Store<Neighbour>, 'index'>[]) {
    this.#indexes = stores.map((store) => store.index((neighbour) => groupKeysOf(placeOf(neighbour))));
  }

  /** The other clusters that name one of this one's groups. */
  around(self: Neighbour, place = placeOf(self)): Neighbour[] {
    const all = new Set(groupKeysOf(place).flatMap((key) => this.#indexes.flatMap((inGroup) => inGroup(key))));
    return [...all].filter((other) => describe(other) !== describe(self));
  }

  of(self: AzureManagedControlPlane, layout: ManagedLayout): ManagedNeighbourhood {
    const others = this.around(self, layout).flatMap((object) => {
      const place = placeOf(object);
      return place ? { object, place, isNamesake: place.cluster.name === layout.cluster.name } : [];
    });
    return {
      olderClaimant(id) {
        const claimant = others.find(
          ({ object, place, isNamesake }) =>
            isOlder(object, self) &&
            (sameId(id, place.managedClusterId) ||
              (isNamesake && (groupKeysOf(place).includes(idKey(id)) || isWithin(id, place.vnetId)))),
        );
        return claimant && describe(claimant.object);
      },
      tenantOf(groupId) {
        const tenant = others.find(
          ({ object, place, isNamesake }) =>
            isRunning(object) &&
            // What a cluster of another name has left is known by its tags.
            (isNamesake || !object.metadata.deletionTimestamp) &&
            groupKeysOf(place).includes(idKey(groupId)),
        );
        return tenant && describe(tenant.object);
      },
    };
  }
}
