import type { AzureCluster, NetworkSpec } from '../../api/index.ts';
import type { Field } from '../rules/field.ts';
import { hasIPv6Nodes } from './subnet-defaults.ts';

export function checkClusterChange(cluster: Field<AzureCluster>): void {
  const spec = cluster.at('spec');
  spec.mustNotChangeAt(
    'resourceGroup',
    'subscriptionID',
    'location',
    'azureEnvironment',
    'cloudProviderConfigOverrides',
  );
  spec.at('controlPlaneEndpoint').at('host').mustNotChangeOnceSet();
  spec.at('controlPlaneEndpoint').at('port').mustNotChangeOnceSet();
  spec.at('bastionSpec').at('azureBastion').mustNotChangeOnceSet();

  const network = spec.at('networkSpec');
  network.mustNotChangeAt('privateDNSZoneName', 'privateDNSZoneResourceGroup', 'privateDNSZone');
  checkBalancerChanges(network);

  const ownerTag = `sigs.k8s.io_cluster-api-provider-azure_cluster_${cluster.value?.metadata.name}`;
  const ownsVnet = network.before?.vnet?.tags?.[ownerTag] === 'owned';
  for (const subnet of network.at('subnets').items('name')) {
    if (!subnet.before) continue;
    subnet.at('securityGroup').at('name').mustNotChange();
    subnet.at('routeTable').at('name').mustNotChangeOnceSet();
    subnet.at('natGateway').at('name').mustNotChangeOnceSet();
    if (ownsVnet) subnet.at('cidrBlocks').mustNotChange('add another subnet');
  }
}

function checkBalancerChanges(network: Field<NetworkSpec>): void {
  const api = network.at('apiServerLB');
  if (api.value) {
    for (const key of ['name', 'sku', 'type', 'idleTimeoutInMinutes'] as const) api.at(key).mustNotChangeOnceSet();
    const address = api.before?.type === 'Internal' ? api.before.frontendIPs?.[0]?.privateIP : undefined;
    const first = api.at('frontendIPs').items()[0]?.at('privateIP');
    if (address && first?.value !== address) first?.invalid(`is immutable and must stay "${address}"`);
  } else if (api.before) {
    api.advise('is removed from the spec because controlPlaneEnabled is false');
  }

  const nodes = network.at('nodeOutboundLB');
  if (nodes.value && nodes.before && hasIPv6Nodes(network.value?.subnets)) {
    nodes.mustNotChangeAt('id', 'name', 'sku', 'type', 'idleTimeoutInMinutes');
  }

  const controlPlane = network.at('controlPlaneOutboundLB');
  controlPlane.mustNotChangeExcept([controlPlane.at('availabilityZones')]);
  for (const balancer of [api, nodes, controlPlane]) {
    if (balancer.value && balancer.before) balancer.at('availabilityZones').mustKeepMembers();
  }
}
