import { AzureCluster, AzureManagedControlPlane, type MachinePool } from '../../api/index.ts';
import { valueAt } from '../../azure/index.ts';
import { OutcomeError, stalled } from '../../runtime/index.ts';
import { controlPlaneBlueprint } from '../aks/control-plane/blueprint.ts';
import { controlPlaneFacts } from '../aks/control-plane/facts.ts';
import { isKept } from '../aks/control-plane/removal.ts';
import { managedLayoutOf } from '../aks/layout.ts';
import { ManagedNeighbours } from '../aks/neighbours.ts';
import { managedPoolBlueprint } from '../aks/pool/blueprint.ts';
import { managedPoolFacts } from '../aks/pool/facts.ts';
import { reachedPoolVersionOf } from '../aks/resources/agent-pool-type.ts';
import { isNewer } from '../aks/versions.ts';
import { siteInManagedCluster } from '../pool/site.ts';
import { titleOf } from './inventory.ts';
import { isGoing, planPart, type NodeChange, type Part, type Scene } from './part.ts';
import { surveyPools } from './pools.ts';

/** AKS upgrades a pool by replacing or reimaging each of its nodes. */
function upgradeOf({ resources: [pool] }: Part, machinePool: MachinePool): NodeChange[] {
  // An upgrade that still waits for the control plane's is not among the fields yet.
  const isDue = isNewer(machinePool.spec?.template?.spec?.version, reachedPoolVersionOf(pool?.live));
  if (!pool?.live || !(isDue || pool.fields?.includes('orchestratorVersion'))) return [];
  const count = Number(valueAt(pool.live, 'properties', 'count') ?? 0);
  return [{ action: 'replace', group: titleOf(machinePool), count, names: [], reason: 'AKS upgrades the pool' }];
}

/** An AzureManagedControlPlane, with its agent pools and self-managed pools. */
export async function surveyAks(scene: Scene, controlPlane: AzureManagedControlPlane): Promise<Part[]> {
  const { inventory, family, reader } = scene;
  const { cluster, managedPools } = family;
  const neighbours = new ManagedNeighbours(inventory.store(AzureManagedControlPlane), inventory.store(AzureCluster));
  const objects = { cluster, controlPlane, neighbours };
  const layout = managedLayoutOf(controlPlane, cluster.metadata.name, reader.subscriptionId);
  const isRemoved = isGoing(scene, controlPlane);
  const parts = [
    await planPart(scene, { object: controlPlane }, async (lookups) => {
      const facts = await controlPlaneFacts({ ...objects, pools: managedPools }, lookups);
      if (facts.firstPools.lack) throw new OutcomeError(stalled('WaitingForPools', facts.firstPools.lack));
      const blueprint = controlPlaneBlueprint(facts);
      const kept = { ...blueprint, resources: blueprint.resources.map((resource) => ({ ...resource, keep: true })) };
      return { blueprint: isRemoved && isKept(facts, cluster) ? kept : blueprint, alsoHolds: [layout.nodeGroupId] };
    }),
  ];
  const siblings = managedPools.map(({ pool }) => pool);
  // Agent pools go, or stay, with their cluster.
  for (const { pool, machinePool } of isRemoved ? [] : managedPools) {
    const part = await planPart(scene, { object: pool }, async (lookups) => ({
      blueprint: managedPoolBlueprint(await managedPoolFacts({ ...objects, pool, machinePool, siblings }, lookups)),
    }));
    parts.push(
      { object: machinePool, resources: [] },
      { ...part, parent: machinePool, nodes: upgradeOf(part, machinePool) },
    );
  }
  return [...parts, ...(await surveyPools(scene, siteInManagedCluster(layout)))];
}
