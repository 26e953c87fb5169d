// The nodes of a pool are the instances of a scale set that AKS keeps in the cluster's node group.
import { isDeepStrictEqual } from 'node:util';
import type { AgentPoolBody, ScaleSetBody, ScaleSetVmBody } from '../../../azure/bodies/index.ts';
import { API_VERSIONS, nameOf, tagOf, type ArmResource } from '../../../azure/index.ts';
import type { Lookups } from '../../../provider/lookups.ts';
import { providerIdOf } from '../../../provider/vm/names.ts';
import { nodeGroupIdOf } from '../claim.ts';
import type { ObservedAgentPool } from './agent-pool.ts';
import { countOf } from './replicas.ts';

/** A pool keeps its scale set. If that is replaced, its instances are gone too, and both lists are read afresh. */
const SCALE_SETS_TTL_MS = 60 * 60_000;

async function listNodes(
  observed: ObservedAgentPool,
  { account, call }: Lookups,
  source: 'cached' | 'fresh',
): Promise<string[] | undefined> {
  const options = { ...call, apiVersion: API_VERSIONS.compute, source };
  const groupId = nodeGroupIdOf(observed);
  if (!groupId) return undefined;
  const scaleSets = await account.arm.list(`${groupId}/providers/Microsoft.Compute/virtualMachineScaleSets`, {
    ...options,
    maxAgeMs: SCALE_SETS_TTL_MS,
  });
  const scaleSet: ScaleSetBody | undefined = scaleSets?.find((each) =>
    ['aks-managed-poolName', 'poolName'].some((tag) => tagOf(each, tag) === nameOf(observed.poolId)),
  );
  const instances = scaleSet && (await account.arm.list(`${scaleSet.id}/virtualMachines`, options));
  return instances?.map((instance: ScaleSetVmBody) => providerIdOf(instance.id ?? '')).toSorted();
}

/**
 * The provider IDs of a pool's nodes, or `undefined` while its scale set is not to be found. Cluster API deletes the
 * Nodes that leave the list, so the cache may only confirm that a pool at rest still has the ones it had.
 */
export async function providerIdsOf(
  observed: ObservedAgentPool,
  lookups: Lookups,
  { live, isAtRest }: { live: ArmResource<AgentPoolBody>; isAtRest: boolean },
): Promise<string[] | undefined> {
  const known = observed.pool.spec?.providerIDList ?? [];
  const mayTrustCache = isAtRest && known.length === countOf(live);
  if (mayTrustCache && isDeepStrictEqual(await listNodes(observed, lookups, 'cached'), known)) return known;
  return listNodes(observed, lookups, 'fresh');
}
