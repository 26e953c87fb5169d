// An owned resource group is deleted whole, with what others put in it, but never with another cluster's resources.
import { API_VERSIONS, idKey, nameOf, sameId, textAt, type JsonObject, type RemovalGuard } from '../../azure/index.ts';
import type { Lookups } from '../lifecycle/engine-pass.ts';
import { clusterOfResource, type ClusterName } from '../ownership/owner.ts';
import { OWNED_TAG_PREFIX } from '../ownership/tags.ts';
import type { Neighbourhood } from './neighbours.ts';
import { groupType } from './resources/group.ts';

const MOST_NAMED = 20;
const AKS_TYPE = 'Microsoft.ContainerService/managedClusters';

export interface GroupOwner extends Pick<Neighbourhood, 'owner' | 'tenantOf'> {
  readonly cluster: ClusterName;
}

/** The generic list can miss what is new for many minutes, so the types that every cluster has are listed as well. */
async function contentsOf(
  { account, call }: Lookups,
  groupId: string,
  source: 'fresh' | 'cached',
): Promise<JsonObject[]> {
  const collections = {
    resources: API_VERSIONS.resources,
    'providers/Microsoft.Network/virtualNetworks': API_VERSIONS.network,
    'providers/Microsoft.Network/networkInterfaces': API_VERSIONS.network,
    [`providers/${AKS_TYPE}`]: API_VERSIONS.containerService,
  };
  const lists = await Promise.all(
    Object.entries(collections).map(([path, apiVersion]) =>
      account.arm.list(`${groupId}/${path}`, { ...call, apiVersion, source }),
    ),
  );
  return [
    ...new Map(lists.flatMap((list) => list ?? []).map((item) => [idKey(textAt(item, 'id') ?? ''), item])).values(),
  ];
}

function named(resources: readonly JsonObject[]): string {
  const names = resources.map((resource) => textAt(resource, 'id')?.replace(/^.*?\/providers\//i, '') ?? '').toSorted();
  return (
    names.slice(0, MOST_NAMED).join(', ') + (names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '')
  );
}

function obstacleIn(
  groupId: string,
  contents: readonly JsonObject[],
  { cluster, tenantOf }: GroupOwner,
): string | undefined {
  const others = contents.filter((resource) => {
    const whose = clusterOfResource(cluster, resource);
    // An adopted AKS cluster has no tag to show that it is a cluster's.
    return whose === 'other' || (whose === 'nobody' && sameId(textAt(resource, 'type'), AKS_TYPE));
  });
  const tenant = tenantOf(groupId);
  return others.length > 0 ? `holds another cluster's resources (${named(others)})` : tenant && `is used by ${tenant}`;
}

/** Whether deleting the group will take all of the cluster's resources in it, so that none need be deleted alone. */
export async function goesWhole(
  lookups: Lookups,
  layout: { groupId: string; vnetGroupId: string },
  groupOwner: GroupOwner,
): Promise<boolean> {
  const { groupId, vnetGroupId } = layout;
  // Two groups hold each other: the NICs of one are in the subnets of the other, which use the first one's gateway.
  if (!sameId(groupId, vnetGroupId)) return false;
  const live = await lookups.look(groupType, groupId, { fresh: true });
  if (!live || groupOwner.owner.judge(groupId, live).state !== 'ours') return false;
  return obstacleIn(groupId, await contentsOf(lookups, groupId, 'cached'), groupOwner) === undefined;
}

/** Checks a group's contents just before its deletion, and warns of what goes with it that is not the cluster's. */
export function groupGuard(lookups: Lookups, groupOwner: GroupOwner, warn: (message: string) => void): RemovalGuard {
  return async ({ type, id }) => {
    if (type !== groupType) return undefined;
    const { cluster } = groupOwner;
    const contents = await contentsOf(lookups, id, 'fresh');
    const obstacle = obstacleIn(id, contents, groupOwner);
    if (obstacle)
      return `${obstacle}, so it is not deleted. Remove those, or keep the group by removing its tag ${OWNED_TAG_PREFIX}${cluster.name}`;
    const foreign = contents.filter(
      (resource) => clusterOfResource(cluster, resource) === 'nobody' && !textAt(resource, 'managedBy'),
    );
    if (foreign.length > 0)
      warn(
        `Resource group ${nameOf(id)} is being deleted with resources that are not the cluster's: ${named(foreign)}`,
      );
    return undefined;
  };
}
