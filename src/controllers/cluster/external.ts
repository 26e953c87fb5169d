import { MANAGED_BY_ANNOTATION, type AzureCluster } from '../../api/index.ts';

/** Someone else makes and deletes this cluster's infrastructure, and writes its status. */
export function isExternallyManaged({ metadata }: AzureCluster): boolean {
  return metadata.annotations?.[MANAGED_BY_ANNOTATION] !== undefined;
}
