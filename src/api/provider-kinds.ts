import type { CustomKind } from '../runtime/index.ts';
import { AzureClusterTemplate } from './cluster/azure-cluster-template.ts';
import { AzureCluster } from './cluster/azure-cluster.ts';
import { AzureClusterIdentity } from './identity/azure-cluster-identity.ts';
import { AzureMachineTemplate } from './machine/azure-machine-template.ts';
import { AzureMachine } from './machine/azure-machine.ts';

/** Every kind that the provider serves. */
export const providerKinds: readonly CustomKind[] = [
  AzureCluster,
  AzureClusterTemplate,
  AzureClusterIdentity,
  AzureMachine,
  AzureMachineTemplate,
];
