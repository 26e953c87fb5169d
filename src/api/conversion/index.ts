// Everything about v1alpha3 and v1alpha4 is in this folder. docs/api-versions.md says how to remove them.
import type { CustomKind, Manager, OlderVersion } from '../../runtime/index.ts';
import { AzureManagedCluster } from '../aks/azure-managed-cluster.ts';
import { AzureManagedControlPlane } from '../aks/azure-managed-control-plane.ts';
import { AzureManagedMachinePool } from '../aks/azure-managed-machine-pool.ts';
import { AzureCluster } from '../cluster/azure-cluster.ts';
import { AzureClusterIdentity } from '../identity/azure-cluster-identity.ts';
import { AzureMachineTemplate } from '../machine/azure-machine-template.ts';
import { AzureMachine } from '../machine/azure-machine.ts';
import { AzureMachinePoolMachine } from '../pool/azure-machine-pool-machine.ts';
import { AzureMachinePool } from '../pool/azure-machine-pool.ts';
import { managedClusterVersions, managedControlPlaneVersions, managedMachinePoolVersions } from './aks.ts';
import { clusterVersions } from './cluster.ts';
import { converterOf, servedVersions } from './converter.ts';
import { identityVersions } from './identity.ts';
import { machineTemplateVersions, machineVersions } from './machine.ts';
import type { OldVersions } from './old-version.ts';
import { machinePoolMachineVersions, machinePoolVersions } from './pool.ts';

const oldVersions = new Map<CustomKind, OldVersions>([
  [AzureCluster, clusterVersions],
  [AzureClusterIdentity, identityVersions],
  [AzureMachine, machineVersions],
  [AzureMachineTemplate, machineTemplateVersions],
  [AzureMachinePool, machinePoolVersions],
  [AzureMachinePoolMachine, machinePoolMachineVersions],
  [AzureManagedCluster, managedClusterVersions],
  [AzureManagedControlPlane, managedControlPlaneVersions],
  [AzureManagedMachinePool, managedMachinePoolVersions],
]);

/** Serves conversion to and from v1alpha3 and v1alpha4, for every kind that has them. */
export function addConversions(manager: Pick<Manager, 'conversion'>): void {
  for (const [kind, versions] of oldVersions) manager.conversion(kind, converterOf(kind, versions));
}

/** The deprecated versions of a kind, for its CustomResourceDefinition. */
export function olderVersionsOf(kind: CustomKind): OlderVersion[] {
  return servedVersions(kind, oldVersions.get(kind) ?? {});
}
