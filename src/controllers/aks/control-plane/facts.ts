import type { AzureManagedControlPlane, Cluster } from '../../../api/index.ts';
import type { AppliedRecord } from '../../../azure/index.ts';
import type { Lookups } from '../../lifecycle/engine-pass.ts';
import { readClaim, type Claim } from '../claim.ts';
import { customHeadersOf } from '../custom-headers.ts';
import { managedLayoutOf } from '../layout.ts';
import { NO_NEIGHBOURS, type ManagedNeighbours } from '../neighbours.ts';
import { readPatches, type Patches } from '../patches.ts';
import { firstPoolsOf, type FirstPools, type OwnedPool } from './first-pools.ts';

/** Everything that a control plane's blueprint is a function of. */
export interface ControlPlaneFacts extends Claim {
  readonly podCidr: string | undefined;
  readonly serviceCidr: string | undefined;
  readonly patches: Patches;
  readonly headers: Readonly<Record<string, string>>;
  /** Empty once the cluster exists. */
  readonly firstPools: FirstPools;
  readonly isDeleting: boolean;
  readonly record: Pick<AppliedRecord, 'get'>;
}

export interface ManagedClusterObjects {
  readonly cluster: Cluster;
  readonly controlPlane: AzureManagedControlPlane;
  /** Default: there is no other cluster. */
  readonly neighbours?: Pick<ManagedNeighbours, 'of'> | undefined;
}

/** Reads the AKS cluster that the objects name, and decides whose it is. */
export function claimOf(objects: ManagedClusterObjects, lookups: Lookups, options: { fresh: boolean }): Promise<Claim> {
  const { cluster, controlPlane, neighbours } = objects;
  const layout = managedLayoutOf(controlPlane, cluster.metadata.name, lookups.account.subscriptionId);
  return readClaim({ layout, neighbourhood: neighbours?.of(controlPlane, layout) ?? NO_NEIGHBOURS }, lookups, options);
}

function onlyBlock({ cidrBlocks = [] }: { cidrBlocks?: string[] } = {}): string | undefined {
  return cidrBlocks.length === 1 ? cidrBlocks[0] : undefined;
}

/** Gathers the facts for `controlPlaneBlueprint`. */
export async function controlPlaneFacts(
  objects: ManagedClusterObjects & { readonly pools: readonly OwnedPool[] },
  lookups: Lookups,
): Promise<ControlPlaneFacts> {
  const { cluster, controlPlane, pools } = objects;
  const isDeleting = controlPlane.metadata.deletionTimestamp !== undefined;
  const claim = await claimOf(objects, lookups, { fresh: isDeleting });
  return {
    ...claim,
    podCidr: onlyBlock(cluster.spec?.clusterNetwork?.pods),
    serviceCidr: onlyBlock(cluster.spec?.clusterNetwork?.services),
    patches: readPatches(controlPlane.spec.asoManagedClusterPatches, 'cluster'),
    headers: customHeadersOf(controlPlane),
    firstPools: claim.liveCluster || isDeleting ? { profiles: [], lack: undefined } : firstPoolsOf(claim, pools),
    isDeleting,
    record: lookups.record,
  };
}
