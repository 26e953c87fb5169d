import { packagePath } from '../../src/sandbox/package-root.ts';
import { readManifests } from '../../src/sandbox/control-plane/manifests.ts';

/** The objects of examples/clusters/demo.yaml, moved to a subscription and with no VM identity. Edit them freely. */
export function exampleCluster(subscription: string): any[] {
  const objects: any[] = readManifests(packagePath('examples/clusters/demo.yaml'));
  objects.find(({ kind }) => kind === 'AzureCluster').spec.subscriptionID = subscription;
  for (const { spec } of objects.filter(({ kind }) => kind === 'AzureMachineTemplate')) {
    delete spec.template.spec.identity;
    delete spec.template.spec.userAssignedIdentities;
  }
  return objects;
}
