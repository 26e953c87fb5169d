import { z } from 'zod';
import { subnetEndpoints } from '../cluster/endpoints.ts';
import { alwaysDefaulted, defaulted, flag, integer, optional, required, text, texts } from '../common/fields.ts';

const subnet = z.object({
  name: required(text, "The name of the subnet. Default: this object's name. Immutable."),
  cidrBlock: alwaysDefaulted(text, '10.240.0.0/16', 'The address range, inside that of the network. Immutable.'),
  ...subnetEndpoints,
});

const virtualNetwork = z.object({
  name: required(text, "The name of the virtual network. Default: the control plane's name. Immutable."),
  resourceGroup: optional(text, 'The group of the virtual network. Default: `resourceGroupName`. Immutable.'),
  cidrBlock: alwaysDefaulted(text, '10.0.0.0/8', 'The address space. Immutable.'),
  subnet: optional(subnet, 'The subnet of every pool that names no other.'),
});
export type ManagedControlPlaneVirtualNetwork = z.input<typeof virtualNetwork>;

const loadBalancerProfile = z.object({
  managedOutboundIPs: optional(integer, 'How many outbound addresses AKS makes, from 1 to 100.'),
  outboundIPs: optional(texts, 'Resource IDs of your own public addresses to use instead.'),
  outboundIPPrefixes: optional(texts, 'Resource IDs of your own public address prefixes to use instead.'),
  allocatedOutboundPorts: optional(integer, 'SNAT ports for each node, up to 64000. With 0, Azure decides.'),
  idleTimeoutInMinutes: optional(integer, 'How long an idle outbound connection stays open, from 4 to 120.'),
});
export type LoadBalancerProfile = z.input<typeof loadBalancerProfile>;

const apiServerAccessProfile = z.object({
  authorizedIPRanges: optional(texts, 'The only CIDRs that may reach a public API server.'),
  enablePrivateCluster: optional(flag, 'Serve the API only on a private address. Immutable.'),
  enablePrivateClusterPublicFQDN: optional(flag, 'Also publish that address in public DNS. Immutable.'),
  privateDNSZone: optional(
    text,
    'The DNS zone of a private cluster: `System`, `None`, or the resource ID of your own. Immutable.',
  ),
});
export type APIServerAccessProfile = z.input<typeof apiServerAccessProfile>;

const httpProxyConfig = z.object({
  httpProxy: optional(text, 'The URL of the proxy for HTTP.'),
  httpsProxy: optional(text, 'The URL of the proxy for HTTPS.'),
  noProxy: optional(texts, 'Hosts and CIDRs to reach directly.'),
  trustedCa: optional(text, "The proxy's CA certificate: PEM, in base64."),
});

/** The fields of an AKS control plane that shape its network. */
export const clusterNetworkFields = {
  virtualNetwork: optional(
    virtualNetwork,
    'The network of the nodes. One that already exists is used, and is not deleted with the cluster.',
  ),
  networkPlugin: defaulted(
    z.enum(['azure', 'kubenet', 'none']),
    'azure',
    'The CNI; with `none` you install your own. Immutable.',
  ),
  networkPluginMode: optional(z.enum(['overlay']), 'Give pods addresses from outside the subnet. Not with `kubenet`.'),
  networkPolicy: optional(z.enum(['azure', 'calico', 'cilium']), 'What enforces NetworkPolicies. Immutable.'),
  networkDataplane: optional(
    z.enum(['azure', 'cilium']),
    'What carries pod traffic. `cilium` needs overlay mode and the `cilium` policy. Immutable.',
  ),
  dnsServiceIP: optional(
    text,
    "The address of cluster DNS, inside the Cluster's service CIDR and ending in `.10`. Default: the first such. Immutable.",
  ),
  outboundType: optional(
    z.enum(['loadBalancer', 'managedNATGateway', 'userAssignedNATGateway', 'userDefinedRouting']),
    'How traffic leaves the cluster. Default: `loadBalancer`. Immutable.',
  ),
  loadBalancerSKU: defaulted(z.enum(['Basic', 'Standard']), 'Standard', 'The tier of the load balancer. Immutable.'),
  loadBalancerProfile: optional(
    loadBalancerProfile,
    'Outbound settings of the load balancer. Give at most one source of addresses.',
  ),
  apiServerAccessProfile: optional(apiServerAccessProfile, 'Who can reach the API server.'),
  httpProxyConfig: optional(httpProxyConfig, 'A proxy for the nodes to use. Immutable.'),
};
