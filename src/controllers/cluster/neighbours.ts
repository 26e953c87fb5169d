// Which other AzureClusters want the same Azure resources. Tags cannot tell: CAPZ's holds only a cluster's name, and
// using someone else's network leaves no mark on it.
import type { AzureCluster } from '../../api/index.ts';
import { groupIdOf, idKey, InvalidNameError, sameId, type Owner } from '../../azure/index.ts';
import { keyOf, type Store } from '../../runtime/index.ts';
import { subscriptionOf } from '../identity/accounts.ts';
import { clusterOwner, isOlder } from '../ownership/owner.ts';
import { clusterNameOf } from '../stores.ts';
import { clusterBlueprint } from './blueprint.ts';
import { layoutOf, type ClusterLayout } from './layout.ts';

/** One cluster's view of the others. */
export interface Neighbourhood {
  readonly owner: Owner;
  readonly isWantedElsewhere: (id: string) => boolean;
  /** A running cluster that wants the same resource. */
  readonly userOf: (id: string) => string | undefined;
  /** A running cluster that has, or uses, something in this group. */
  readonly tenantOf: (groupId: string) => string | undefined;
}

/** A name that Azure would refuse means that the cluster has nothing there. */
function unlessInvalid<T>(compute: () => T): T | undefined {
  try {
    return compute();
  } catch (error) {
    if (error instanceof InvalidNameError) return undefined;
    throw error;
  }
}

/** The layout of a stored AzureCluster, if it has a Cluster and a subscription. */
export function storedLayoutOf(azureCluster: AzureCluster): ClusterLayout | undefined {
  const clusterName = clusterNameOf(azureCluster);
  const subscriptionId = subscriptionOf(azureCluster);
  return clusterName && subscriptionId
    ? unlessInvalid(() => layoutOf(azureCluster, clusterName, subscriptionId))
    : undefined;
}

function groupKeysOf(layout: ClusterLayout | undefined): string[] {
  return [layout?.groupId, layout?.vnetGroupId, groupIdOf(layout?.dnsZoneId ?? '')].flatMap((id) =>
    id ? idKey(id) : [],
  );
}

/** Every ID that a spec could lead to. */
function claimsOf(azureCluster: AzureCluster): Set<string> {
  const layout = storedLayoutOf(azureCluster);
  const blueprint =
    layout &&
    unlessInvalid(() =>
      clusterBlueprint({
        layout,
        owner: clusterOwner(layout.cluster),
        gates: { APIServerILB: true },
        apiServerPort: 0,
        dnsSuffix: '',
        failureDomains: [],
        liveVnet: undefined,
        record: new Map(),
        isWantedElsewhere: () => false,
      }),
    );
  return new Set(blueprint?.resources.map(({ id }) => idKey(id)));
}

export class Neighbours {
  readonly #inGroup: (groupKey: string) => readonly AzureCluster[];
  readonly #claims = new WeakMap<AzureCluster, Set<string>>();

  constructor(azureClusters: Pick<Store<AzureCluster>, 'index'>) {
    this.#inGroup = azureClusters.index((azureCluster) => groupKeysOf(storedLayoutOf(azureCluster)));
  }

  /** The other AzureClusters that name one of this one's groups. */
  around(self: AzureCluster, layout = storedLayoutOf(self)): AzureCluster[] {
    const all = new Set(groupKeysOf(layout).flatMap((key) => this.#inGroup(key)));
    return [...all].filter(({ metadata }) => keyOf(metadata) !== keyOf(self.metadata));
  }

  of(self: AzureCluster, layout: ClusterLayout): Neighbourhood {
    const others = this.around(self, layout);
    const isNamesake = (other: AzureCluster): boolean => clusterNameOf(other) === layout.cluster.name;
    const olderNamesakes = others.filter((other) => isNamesake(other) && isOlder(other, self));
    const isRunning = ({ status, spec, metadata }: AzureCluster): boolean =>
      status?.ready === true || Boolean(spec.controlPlaneEndpoint?.host && metadata.finalizers?.length);
    const describe = (other: AzureCluster | undefined): string | undefined =>
      other && `AzureCluster ${keyOf(other.metadata)}`;
    const userOf = (id: string): string | undefined =>
      describe(others.find((other) => isRunning(other) && !other.metadata.deletionTimestamp && this.#wants(other, id)));
    return {
      owner: clusterOwner(layout.cluster, {
        olderClaimant: (id) => describe(olderNamesakes.find((other) => this.#wants(other, id))),
      }),
      userOf,
      isWantedElsewhere: (id) => userOf(id) !== undefined,
      tenantOf: (groupId) =>
        describe(
          others.find(
            (other) =>
              isRunning(other) &&
              // What a cluster of another name has left is known by its tags.
              (isNamesake(other) || !other.metadata.deletionTimestamp) &&
              groupKeysOf(storedLayoutOf(other)).some((key) => sameId(key, groupId)),
          ),
        ),
    };
  }

  #wants(other: AzureCluster, id: string): boolean {
    const claims = this.#claims.get(other) ?? claimsOf(other);
    this.#claims.set(other, claims);
    return claims.has(idKey(id));
  }
}
