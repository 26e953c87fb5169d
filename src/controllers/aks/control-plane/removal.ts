import { DELETION_POLICY_ANNOTATION, type Cluster } from '../../../api/index.ts';
import type { TeardownOptions } from '../../../azure/index.ts';
import { goesWhole, groupGuard } from '../../cluster/group-removal.ts';
import type { Lookups } from '../../lifecycle/engine-pass.ts';
import { surroundingsOwner, type Claim } from '../claim.ts';

/** An adopted cluster stays, and with it all that it stands on or in. */
export function isKept({ origin }: Claim, { metadata }: Cluster): boolean {
  return origin === 'adopted' && metadata.annotations?.[DELETION_POLICY_ANNOTATION] !== 'delete';
}

/** How the engine is to tear down a control plane's blueprint. `warn` hears of what goes with a group uninvited. */
export async function removalOptions(
  claim: Claim,
  lookups: Lookups,
  warn: (message: string) => void,
): Promise<Pick<TeardownOptions, 'coveredBy' | 'guard'>> {
  const { layout, neighbourhood, liveCluster } = claim;
  const groupOwner = { cluster: layout.cluster, owner: surroundingsOwner(claim), tenantOf: neighbourhood.tenantOf };
  // The cluster goes first and alone: its nodes are in another group, and hold the subnet.
  const isCovered = !liveCluster && (await goesWhole(lookups, layout, groupOwner));
  return { guard: groupGuard(lookups, groupOwner, warn), coveredBy: isCovered ? layout.groupId : undefined };
}
