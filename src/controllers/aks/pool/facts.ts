import type { AzureManagedMachinePool, MachinePool } from '../../../api/index.ts';
import { childId, type ArmResource } from '../../../azure/index.ts';
import type { Lookups } from '../../lifecycle/engine-pass.ts';
import { isOlder } from '../../ownership/owner.ts';
import type { Claim } from '../claim.ts';
import { claimOf, type ManagedClusterObjects } from '../control-plane/facts.ts';
import { readPatches, type Patches } from '../patches.ts';
import { agentPoolType } from '../resources/agent-pool-type.ts';
import { poolNameOf } from '../resources/agent-pool.ts';

/** Everything that a pool's blueprint is a function of. */
export interface ManagedPoolFacts extends Claim {
  readonly pool: AzureManagedMachinePool;
  /** A pool that is being deleted may have lost it. */
  readonly machinePool: MachinePool | undefined;
  readonly poolId: string;
  readonly livePool: ArmResource | undefined;
  readonly patches: Patches;
  /** An older object of the same cluster that has the same name in AKS. */
  readonly olderClaimant: string | undefined;
}

export interface ManagedPoolObjects extends ManagedClusterObjects, Pick<ManagedPoolFacts, 'pool' | 'machinePool'> {
  /** All pools of the cluster. */
  readonly siblings?: readonly AzureManagedMachinePool[] | undefined;
}

/** Gathers the facts for `managedPoolBlueprint`. */
export async function managedPoolFacts(objects: ManagedPoolObjects, lookups: Lookups): Promise<ManagedPoolFacts> {
  const { pool, machinePool, siblings = [] } = objects;
  const fresh = pool.metadata.deletionTimestamp !== undefined;
  const claim = await claimOf(objects, lookups, { fresh });
  const poolId = childId(claim.layout.managedClusterId, 'agentPools', poolNameOf(pool));
  const twin = siblings.find((other) => other.spec && poolNameOf(other) === poolNameOf(pool) && isOlder(other, pool));
  return {
    ...claim,
    pool,
    machinePool,
    poolId,
    livePool: claim.liveCluster && (await lookups.look(agentPoolType(claim.layout.spec), poolId, { fresh })),
    patches: readPatches(pool.spec.asoManagedClustersAgentPoolPatches, 'pool'),
    olderClaimant: twin && `${twin.kind} ${twin.metadata.name}`,
  };
}
