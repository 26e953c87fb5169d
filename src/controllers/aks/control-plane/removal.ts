import { DELETION_POLICY_ANNOTATION, type Cluster } from '../../../api/index.ts';
import { API_VERSIONS, nameOf, textAt, type RemovalGuard, type TeardownOptions } from '../../../azure/index.ts';
import { goesWhole, groupGuard } from '../../cluster/group-removal.ts';
import { groupType } from '../../cluster/resources/group.ts';
import type { Lookups } from '../../lifecycle/engine-pass.ts';
import { OWNED_TAG_PREFIX } from '../../ownership/tags.ts';
import { surroundingsOwner, type Claim } from '../claim.ts';
import { CONTAINER_SERVICE } from '../layout.ts';

/** An adopted cluster stays, and with it all that it stands on or in. */
export function isKept({ origin }: Claim, { metadata }: Cluster): boolean {
  return origin === 'adopted' && metadata.annotations?.[DELETION_POLICY_ANNOTATION] !== 'delete';
}

async function aksClustersIn({ account, call }: Lookups, groupId: string): Promise<string[]> {
  const path = `${groupId}/providers/${CONTAINER_SERVICE}/managedClusters`;
  const clusters = await account.arm.list(path, {
    ...call,
    apiVersion: API_VERSIONS.containerService,
    source: 'fresh',
  });
  return (clusters ?? []).flatMap((cluster) => textAt(cluster, 'id') ?? []);
}

/** How the engine is to tear down a control plane's blueprint. `warn` hears of what goes with a group uninvited. */
export async function removalOptions(
  claim: Claim,
  lookups: Lookups,
  warn: (message: string) => void,
): Promise<Pick<TeardownOptions, 'coveredBy' | 'guard'>> {
  const { layout, neighbourhood, liveCluster } = claim;
  const groupOwner = { cluster: layout.cluster, owner: surroundingsOwner(claim), tenantOf: neighbourhood.tenantOf };
  const guardContents = groupGuard(lookups, groupOwner, warn);
  const guard: RemovalGuard = async (target, live) => {
    // Ours has gone by now. Any other may be an adopted one, which no tag shows to be a cluster's.
    const others = target.type === groupType ? await aksClustersIn(lookups, target.id) : [];
    if (others.length === 0) return guardContents(target, live);
    return (
      `holds the AKS cluster ${others.map(nameOf).toSorted().join(', ')}, so it is not deleted. ` +
      `Remove that, or keep the group by removing its tag ${OWNED_TAG_PREFIX}${layout.cluster.name}`
    );
  };
  // The cluster goes first and alone: its nodes are in another group, and hold the subnet.
  const isCovered = !liveCluster && (await goesWhole(lookups, layout, groupOwner));
  return { guard, coveredBy: isCovered ? layout.groupId : undefined };
}
