// An AzureManagedCluster exists because Cluster API wants an infrastructure object. It makes no Azure call.
import { AzureManagedCluster } from '../../../api/index.ts';
import { isAzureCluster } from '../../../provider/infra-cluster.ts';
import type { ClusterKind } from '../../../provider/kind.ts';
import { isExternallyManaged } from '../../../provider/layout/self-managed.ts';
import { owningClusterName } from '../../../provider/stores.ts';
import { done, mapped, waiting } from '../../../runtime/index.ts';

export const azureManagedCluster: ClusterKind<AzureManagedCluster> = {
  kind: AzureManagedCluster,
  contract: 'infrastructure',
  concurrency: 'cluster',
  clusterNameOf: owningClusterName,
  ignores: isExternallyManaged,
  skipsUnchanged: true,
  watches: ({ stores }, inClusterOf) => [mapped(stores.allControlPlanes, inClusterOf)],
  async reconcile({ pass, cluster, infraObject }) {
    if (!infraObject || isAzureCluster(infraObject))
      return waiting('WaitingForControlPlane', `Cluster ${cluster.metadata.name} has no AzureManagedControlPlane`);
    const { controlPlaneEndpoint } = infraObject.spec;
    if (controlPlaneEndpoint?.host) await pass.update({ spec: { controlPlaneEndpoint } });
    pass.status.ready = true;
    return done();
  },
};
