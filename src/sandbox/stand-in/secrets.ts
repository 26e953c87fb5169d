import { CLUSTER_NAME_LABEL } from '../../api/cluster-api/index.ts';
import { controllerReference, Secret, type Pass } from '../../runtime/index.ts';
import type { CoreObject } from './kinds.ts';
import { clusterNameOf } from './world.ts';

/** Writes a Secret of the kind that Cluster API makes, owned by the pass's object. */
export async function writeSecret(pass: Pass<CoreObject>, name: string, values: Record<string, string>): Promise<void> {
  const owner = pass.object;
  await pass.client.apply(Secret, {
    metadata: {
      name,
      namespace: owner.metadata.namespace,
      labels: { [CLUSTER_NAME_LABEL]: clusterNameOf(owner) },
      ownerReferences: [controllerReference(owner)],
    },
    type: 'cluster.x-k8s.io/secret',
    data: Object.fromEntries(
      Object.entries(values).map(([key, value]) => [key, Buffer.from(value).toString('base64')]),
    ),
  });
}
