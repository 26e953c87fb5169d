// What an AzureCluster tells Cluster API and its users about Azure.
import type { AzureCluster, AzureClusterSpec, AzureClusterStatus } from '../../api/index.ts';
import { isJsonObject, sameId, textAt, type Report } from '../../azure/index.ts';
import type { MergePatch } from '../../runtime/index.ts';
import type { ClusterFacts } from './facts.ts';
import { apiPublicIpOf } from './resources/load-balancer.ts';
import { privateHostOf } from './resources/private-dns.ts';
import { publicIpId } from './resources/public-ip.ts';
import { LAST_APPLIED_RULES_ANNOTATION, lastAppliedRules } from './resources/security-group.ts';

type FailureDomains = AzureClusterStatus['failureDomains'];

/** A zone is never dropped once machines may have been placed in it. */
export function failureDomainsOf(
  spec: AzureClusterSpec,
  zones: readonly string[],
  known: FailureDomains,
): FailureDomains {
  const names = [...new Set([...Object.keys(known ?? {}), ...zones])];
  const entries = names.map((zone) => {
    const override = spec.failureDomains?.[zone];
    return [
      zone,
      { controlPlane: override ? override.controlPlane === true : true, attributes: override?.attributes },
    ] as const;
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function apiHostOf(facts: ClusterFacts, { resources }: Report): string | undefined {
  const { layout } = facts;
  if (layout.isPrivate) return privateHostOf(layout);
  const ip = apiPublicIpOf(facts);
  if (!ip) return undefined;
  const { live, borrowed } = resources.find(({ id }) => sameId(id, publicIpId(layout, ip.name))) ?? {};
  const isNamedInSpec = layout.apiBalancer?.spec.frontendIPs?.some(({ publicIP }) => publicIP?.dnsName);
  // The name that we would have given someone else's address does not resolve.
  if (!borrowed || isNamedInSpec) return ip.dnsName;
  return textAt(live, 'properties', 'dnsSettings', 'fqdn') ?? textAt(live, 'properties', 'ipAddress');
}

/** The endpoint, the vnet's read-only fields and CAPZ's note of the rules, for a cluster whose resources all exist. */
export function outputsOf(azureCluster: AzureCluster, facts: ClusterFacts, report: Report): MergePatch<AzureCluster> {
  const { layout, apiServerPort } = facts;
  const { controlPlaneEndpoint: endpoint, networkSpec } = azureCluster.spec;
  const host = endpoint?.host || apiHostOf(facts, report);
  const liveTags = report.resources.find(({ id }) => sameId(id, layout.vnetId))?.live?.tags;
  const staleTags = Object.keys(networkSpec?.vnet?.tags ?? {}).map((name) => [name, null] as const);
  const tags = {
    ...Object.fromEntries(staleTags),
    ...(isJsonObject(liveTags) ? (liveTags as Record<string, string>) : {}),
  };
  const hasRulesNote = azureCluster.metadata.annotations?.[LAST_APPLIED_RULES_ANNOTATION] !== undefined;
  return {
    metadata: {
      annotations: { [LAST_APPLIED_RULES_ANNOTATION]: lastAppliedRules(facts) ?? (hasRulesNote ? '{}' : undefined) },
    },
    spec: {
      controlPlaneEndpoint: layout.apiBalancer && host ? { host, port: endpoint?.port || apiServerPort } : undefined,
      networkSpec: networkSpec?.vnet && {
        vnet: { id: layout.vnetId, tags: Object.keys(tags).length > 0 ? tags : undefined },
      },
    },
  };
}
