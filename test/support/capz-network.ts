// The network and the AzureCluster of a self-managed cluster, as CAPZ v1.26.0 or v1.4.5 leaves them.
import { CAPZ, INFRASTRUCTURE, ownedTags, type Estate } from './capz-estate.ts';

export const location = 'eastus';
export const additionalTags = { team: 'blue' };
const zones = ['1', '2', '3'];

function rule(name: string, description: string, priority: number, port: string, source = '*') {
  const common = { description, priority, protocol: 'Tcp', direction: 'Inbound' };
  const ranges = {
    sourceAddressPrefix: source,
    sourcePortRange: '*',
    destinationAddressPrefix: '*',
    destinationPortRange: port,
  };
  return {
    spec: { name, ...common, action: 'Allow', source: '*', sourcePorts: '*', destination: '*', destinationPorts: port },
    wire: { name, properties: { ...common, access: 'Allow', ...ranges } },
  };
}

const SSH = rule('allow_ssh', 'Allow SSH', 2200, '22');
// Drift: someone has narrowed it in Azure.
const API = rule('allow_apiserver', 'Allow K8s API Server', 2201, '6443', '203.0.113.0/24');
// It left the spec while the cluster was paused.
const RETIRED = rule('allow_metrics', 'Metrics', 2300, '9100');
const OF_CLOUD_PROVIDER = rule('k8s-azure-lb_allow_IPv4', '', 500, '443');

function balancer(id: string, ip: object, role: string, probe?: object) {
  const name = id.split('/').at(-1);
  const poolName = `${name}-${probe ? 'backendPool' : 'outboundBackendPool'}`;
  const frontend = { id: `${id}/frontendIPConfigurations/${name}-frontEnd` };
  const backendAddressPool = { id: `${id}/backendAddressPools/${poolName}` };
  const forwarding = {
    protocol: 'Tcp',
    frontendPort: 6443,
    backendPort: 6443,
    idleTimeoutInMinutes: 4,
    disableOutboundSnat: true,
    enableFloatingIP: false,
    loadDistribution: 'Default',
  };
  const properties = {
    frontendIPConfigurations: [{ name: `${name}-frontEnd`, properties: { publicIPAddress: ip } }],
    backendAddressPools: [{ name: poolName }],
    outboundRules: [
      {
        name: 'OutboundNATAllProtocols',
        properties: {
          protocol: 'All',
          idleTimeoutInMinutes: 4,
          frontendIPConfigurations: [frontend],
          backendAddressPool,
        },
      },
    ],
    probes: probe && [probe],
    loadBalancingRules: probe && [
      {
        name: 'LBRuleHTTPS',
        properties: {
          ...forwarding,
          frontendIPConfiguration: frontend,
          backendAddressPool,
          probe: { id: `${id}/probes/${probe['name']}` },
        },
      },
    ],
  };
  return {
    location,
    sku: { name: 'Standard' },
    tags: { ...additionalTags, ...ownedTags(undefined, role) },
    properties,
  };
}

/** v1.26.0 lives in a vnet that is someone else's, and made one subnet there. v1.4.5 has its own, in a second group. */
export async function network({ put, group }: Estate, isOld: boolean) {
  const own = (path: string) => `${group()}/providers/Microsoft.Network/${path}`;
  const vnet = `${group('net')}/providers/Microsoft.Network/virtualNetworks/prod-vnet`;
  const tagged = (name: string, role?: string) => ({ location, tags: { ...additionalTags, ...ownedTags(name, role) } });
  const address = (name: string, dnsSettings?: object) =>
    put(own(`publicIPAddresses/${name}`), {
      ...tagged(name),
      zones,
      sku: { name: 'Standard' },
      properties: { publicIPAllocationMethod: 'Static', publicIPAddressVersion: 'IPv4', dnsSettings },
    });

  await put(group(), { location, tags: { ...tagged('prod', 'common').tags, retired: 'yes', costCentre: '42' } });
  await put(group('net'), { location });
  await put(vnet, {
    ...(isOld ? tagged('prod-vnet', 'common') : { location }),
    properties: { addressSpace: { addressPrefixes: ['10.0.0.0/8'] } },
  });
  const attachment = (path: string, properties = {}) =>
    isOld
      ? put(own(path), { ...tagged(path.split('/')[1]!), properties })
      : put(`${group('net')}/providers/Microsoft.Network/${path}`, { location, properties });
  const guard = await attachment('networkSecurityGroups/prod-controlplane-nsg', {
    securityRules: [SSH, API, RETIRED].map(({ wire }) => wire),
  });
  const networkSecurityGroup = await attachment('networkSecurityGroups/prod-node-nsg', {
    securityRules: [OF_CLOUD_PROVIDER.wire],
  });
  const routeTable = await attachment('routeTables/prod-node-routetable');
  const outboundIp = await address(isOld ? 'pip-prod-node-outbound' : 'pip-prod-node-natgw');
  const outbound = isOld
    ? await put(own('loadBalancers/prod'), balancer(own('loadBalancers/prod'), outboundIp, 'nodeOutbound'))
    : await put(own('natGateways/prod-node-natgw'), {
        ...tagged('prod-node-natgw'),
        sku: { name: 'Standard' },
        properties: { publicIpAddresses: [outboundIp] },
      });
  const controlPlaneSubnet = await put(`${vnet}/subnets/control`, {
    properties: {
      addressPrefix: '10.0.0.0/16',
      networkSecurityGroup: guard,
      routeTable: isOld ? undefined : routeTable,
    },
  });
  const nodeSubnet = await put(`${vnet}/subnets/nodes`, {
    properties: {
      addressPrefix: '10.1.0.0/16',
      networkSecurityGroup,
      routeTable,
      natGateway: isOld ? undefined : outbound,
    },
  });
  const apiIp = await address('pip-prod-apiserver', { domainNameLabel: 'prod-1a2b3c4d' });
  const probe = isOld
    ? { name: 'TCPProbe', properties: { protocol: 'Tcp', port: 6443, intervalInSeconds: 15, numberOfProbes: 4 } }
    : {
        name: 'HTTPSProbe',
        properties: { protocol: 'Https', port: 6443, requestPath: '/readyz', intervalInSeconds: 15, probeThreshold: 1 },
      };
  const api = await put(
    own('loadBalancers/prod-public-lb'),
    balancer(own('loadBalancers/prod-public-lb'), apiIp, 'apiserver', probe),
  );
  return { vnet, controlPlaneSubnet, nodeSubnet, outbound, api };
}

export type Network = Awaited<ReturnType<typeof network>>;

export async function azureCluster(estate: Estate, { vnet, controlPlaneSubnet, nodeSubnet }: Network, isOld: boolean) {
  const host = 'prod-1a2b3c4d.eastus.cloudapp.azure.com';
  const balancerSpec = (name: string, publicIP: object) => ({
    name,
    sku: 'Standard',
    type: 'Public',
    idleTimeoutInMinutes: 4,
    frontendIPs: [{ name: `${name}-frontEnd`, publicIP }],
  });
  const routeTable = { name: 'prod-node-routetable' };
  const natGateway = isOld ? undefined : { name: 'prod-node-natgw', ip: { name: 'pip-prod-node-natgw' } };
  const rules = { allow_apiserver: API.spec.description, allow_metrics: 'Metrics', allow_ssh: 'Allow SSH' };
  const annotations = {
    [`${CAPZ}-last-applied-security-rules`]: JSON.stringify({ 'prod-controlplane-nsg': rules }),
    [`${CAPZ}-last-applied-tags-rg`]: isOld ? JSON.stringify({ retired: 'yes', ...additionalTags }) : undefined,
  };
  return estate.create('AzureCluster', 'prod', {
    owners: [estate.cluster],
    metadata: { annotations, finalizers: [`azurecluster.${INFRASTRUCTURE}`] },
    spec: {
      location,
      additionalTags,
      subscriptionID: estate.sandbox.subscription,
      resourceGroup: 'prod',
      identityRef: await estate.identity(isOld ? 'ServicePrincipal' : 'WorkloadIdentity'),
      controlPlaneEndpoint: { host, port: 6443 },
      networkSpec: {
        vnet: { id: vnet, name: 'prod-vnet', resourceGroup: 'net', cidrBlocks: ['10.0.0.0/8'] },
        subnets: [
          {
            ...controlPlaneSubnet,
            name: 'control',
            role: 'control-plane',
            cidrBlocks: ['10.0.0.0/16'],
            securityGroup: { name: 'prod-controlplane-nsg', securityRules: [SSH.spec, API.spec] },
            routeTable: isOld ? undefined : routeTable,
          },
          {
            ...nodeSubnet,
            name: 'nodes',
            role: 'node',
            cidrBlocks: ['10.1.0.0/16'],
            securityGroup: { name: 'prod-node-nsg' },
            routeTable,
            natGateway,
          },
        ],
        apiServerLB: balancerSpec('prod-public-lb', { name: 'pip-prod-apiserver', dnsName: host }),
        nodeOutboundLB: isOld
          ? { ...balancerSpec('prod', { name: 'pip-prod-node-outbound' }), frontendIPsCount: 1 }
          : undefined,
      },
    },
    status: { ready: true, failureDomains: Object.fromEntries(zones.map((zone) => [zone, { controlPlane: true }])) },
  });
}
