// Finds resources that carry an ownership tag and that no object wants.
import { tagsIdOf } from '../../azure/engine/observe.ts';
import {
  API_VERSIONS,
  AppliedRecord,
  groupIdOf,
  idKey,
  isJsonObject,
  nameOf,
  parseResourceId,
  tagOf,
  textAt,
  type JsonObject,
} from '../../azure/index.ts';
import { planOptionsOf } from '../lifecycle/engine-pass.ts';
import { OWNED_TAG_PREFIX, OWNER_TAG, ROLE_TAG } from '../ownership/tags.ts';
import type { Reader } from './access.ts';
import { holderOf } from './family.ts';
import type { Survey } from './survey.ts';

export interface Orphan {
  readonly id: string;
  readonly type: string;
  /** What its tags say: `namespace/cluster[/member]` for Capstan's, the bare name of the cluster for CAPZ's. */
  readonly owner: string;
  readonly reason: string;
}

function taggedCluster({ tags }: JsonObject): string | undefined {
  const names = Object.entries(isJsonObject(tags) ? tags : {}).flatMap(([name, value]) =>
    value === 'owned' ? name.toLowerCase() : [],
  );
  return names.find((name) => name.startsWith(OWNED_TAG_PREFIX))?.slice(OWNED_TAG_PREFIX.length);
}

/** Whether all that the cluster wants is known. If not, nothing with its name is called an orphan. */
export function isConclusive({ family, parts }: Survey): boolean {
  return parts.some(({ object }) => object === holderOf(family)) && parts.every(({ problem }) => !problem);
}

function wantedKeys(surveys: readonly Survey[]): Set<string> {
  const ids = surveys.flatMap(({ family, parts }) =>
    parts.flatMap(({ object, blueprint, alsoHolds = [] }) => {
      const { subject, record } = planOptionsOf(object, family.cluster);
      return [
        ...alsoHolds,
        ...[...(blueprint?.resources ?? []), ...new AppliedRecord(subject, record).entries()].map(({ id }) => id),
      ];
    }),
  );
  return new Set(ids.map(idKey));
}

/** Azure copies a resource's tags to what it makes for it: a scale set's VMs and disks, or all in AKS's node group. */
function inheritanceTest(
  wanted: ReadonlySet<string>,
  groups: readonly JsonObject[],
): (resource: JsonObject, id: string) => boolean {
  const isManaged = (resource: JsonObject): boolean => wanted.has(idKey(textAt(resource, 'managedBy') ?? ''));
  const nodeGroups = new Set(groups.filter(isManaged).map((group) => idKey(textAt(group, 'id') ?? '')));
  return (resource, id) => {
    const group = idKey(groupIdOf(id) ?? '');
    const name = tagOf(resource, 'Name') ?? nameOf(id);
    const makers = ['microsoft.compute/virtualmachinescalesets', 'microsoft.network/privateendpoints'];
    if (isManaged(resource) || makers.some((type) => wanted.has(`${group}/providers/${type}/${idKey(name)}`)))
      return true;
    return nodeGroups.has(group) && tagOf(resource, ROLE_TAG) !== 'node';
  };
}

/** Those of one subscription. `surveys` must cover every cluster that could want something there. */
export async function findOrphans({ arm, subscriptionId }: Reader, surveys: readonly Survey[]): Promise<Orphan[]> {
  const options = { apiVersion: API_VERSIONS.resources, source: 'fresh' } as const;
  const [groups = [], resources = []] = await Promise.all(
    ['resourcegroups', 'resources'].map((collection) =>
      arm.list(`/subscriptions/${subscriptionId}/${collection}`, options),
    ),
  );
  const wanted = wantedKeys(surveys);
  const isInherited = inheritanceTest(wanted, groups);
  const byName = Map.groupBy(surveys, ({ family }) => family.cluster.metadata.name);
  const orphans: Orphan[] = [];
  for (const resource of [...groups, ...resources]) {
    const id = textAt(resource, 'id') ?? '';
    const cluster = taggedCluster(resource);
    if (!cluster || wanted.has(idKey(id)) || isInherited(resource, id)) continue;
    const namesakes = byName.get(cluster) ?? [];
    // Azure's list still shows what was deleted a while ago.
    if (!namesakes.every(isConclusive) || !(await arm.get(tagsIdOf(id), options))) continue;
    orphans.push({
      id,
      type: parseResourceId(id)?.type ?? '',
      owner: tagOf(resource, OWNER_TAG) ?? cluster,
      reason:
        namesakes.length > 0 ? 'no object of its cluster wants it' : 'its cluster is not in this management cluster',
    });
  }
  return orphans.toSorted((one, other) => idKey(one.id).localeCompare(idKey(other.id), 'en'));
}
