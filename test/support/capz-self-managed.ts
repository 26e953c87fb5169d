// A self-managed cluster with machines and a pool, as CAPZ v1.26.0 or v1.4.5 leaves it.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import {
  BOOTSTRAP,
  CAPZ,
  capzEstate,
  INFRASTRUCTURE,
  KEY,
  opaqueOperation,
  ownedTags,
  type Estate,
} from './capz-estate.ts';
import type { TestSandbox } from './sandbox.ts';

const location = 'eastus';
const zones = ['1', '2', '3'];
const vmSize = 'Standard_D2s_v3';
const version = 'v1.34.3';
const additionalTags = { team: 'blue' };
const nodeTags = { ...additionalTags, 'kubernetes.io_cluster_prod': 'owned' };
const osDisk = { osType: 'Linux', diskSizeGB: 64, cachingType: 'None' };
const template = (subnetName: string) => ({
  vmSize,
  osDisk,
  sshPublicKey: btoa(KEY),
  networkInterfaces: [{ subnetName, privateIPConfigs: 1 }],
});
const osProfile = {
  adminUsername: 'capi',
  customData: BOOTSTRAP,
  linuxConfiguration: {
    disablePasswordAuthentication: true,
    ssh: { publicKeys: [{ path: '/home/capi/.ssh/authorized_keys', keyData: KEY }] },
  },
};
const wireDisk = { osType: 'Linux', createOption: 'FromImage', diskSizeGB: 64, caching: 'None' };

function imageOf(isOld: boolean) {
  return isOld
    ? { publisher: 'cncf-upstream', offer: 'capi', sku: 'ubuntu-2004-gen1', version: '134.3.20220720' }
    : {
        communityGalleryImageId:
          '/CommunityGalleries/ClusterAPI-f72ceb4f-5159-4c26-a0fe-2ea738f0d019/Images/capi-ubun2-2404/Versions/1.34.3',
      };
}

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
async function network({ put, group }: Estate, isOld: boolean) {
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

type Network = Awaited<ReturnType<typeof network>>;

async function azureCluster(estate: Estate, { vnet, controlPlaneSubnet, nodeSubnet }: Network, isOld: boolean) {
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

async function machine(estate: Estate, net: Network, role: 'control-plane' | 'node', isOld: boolean) {
  const { put, create, group, cluster } = estate;
  const name = `prod-${role}-x7k2p`;
  const isNode = role === 'node';
  const frontendIPConfiguration = { id: `${net.api.id}/frontendIPConfigurations/prod-public-lb-frontEnd` };
  const ssh = {
    protocol: 'Tcp',
    frontendPort: 22,
    backendPort: 22,
    enableFloatingIP: false,
    idleTimeoutInMinutes: 4,
    frontendIPConfiguration,
  };
  const attachments = isNode
    ? {
        subnet: net.nodeSubnet,
        loadBalancerBackendAddressPools: isOld
          ? [{ id: `${net.outbound.id}/backendAddressPools/prod-outboundBackendPool` }]
          : [],
      }
    : {
        subnet: net.controlPlaneSubnet,
        loadBalancerBackendAddressPools: [{ id: `${net.api.id}/backendAddressPools/prod-public-lb-backendPool` }],
        loadBalancerInboundNatRules: [await put(`${net.api.id}/inboundNatRules/${name}`, { properties: ssh })],
      };
  const nic = await put(`${group()}/providers/Microsoft.Network/networkInterfaces/${name}-nic`, {
    location,
    tags: { ...nodeTags, ...ownedTags(`${name}-nic`) },
    properties: {
      enableAcceleratedNetworking: true,
      enableIPForwarding: false,
      ipConfigurations: [
        { name: 'pipConfig', properties: { primary: true, privateIPAllocationMethod: 'Dynamic', ...attachments } },
      ],
    },
  });
  const vm = await put(`${group()}/providers/Microsoft.Compute/virtualMachines/${name}`, {
    location,
    zones: ['1'],
    tags: { ...nodeTags, ...ownedTags(name, role), patchGroup: 'a', ...(isNode && { team: 'red' }) },
    properties: {
      hardwareProfile: { vmSize },
      networkProfile: { networkInterfaces: [{ ...nic, properties: { primary: true } }] },
      osProfile: { computerName: name, ...osProfile },
      storageProfile: { imageReference: imageOf(isOld), osDisk: { name: `${name}_OSDisk`, ...wireDisk } },
      diagnosticsProfile: { bootDiagnostics: { enabled: true } },
    },
  });
  const providerID = `azure://${vm.id}`;
  const infrastructureRef = { apiGroup: INFRASTRUCTURE, kind: 'AzureMachine', name };
  const owner = await create('Machine', name, {
    owners: [cluster],
    metadata: {
      labels: isNode ? {} : { 'cluster.x-k8s.io/control-plane': '' },
      finalizers: ['machine.cluster.x-k8s.io'],
    },
    spec: {
      clusterName: 'prod',
      version,
      failureDomain: '1',
      providerID,
      bootstrap: { dataSecretName: 'bootstrap' },
      infrastructureRef,
    },
  });
  await create('AzureMachine', name, {
    owners: [owner],
    metadata: {
      annotations: { [`${CAPZ}-last-applied-tags-vm`]: JSON.stringify(nodeTags) },
      finalizers: [`azuremachine.${INFRASTRUCTURE}`],
    },
    spec: { ...template(isNode ? 'nodes' : 'control'), providerID },
    status: { ready: true, vmState: 'Succeeded' },
  });
}

async function pool(estate: Estate, net: Network, isOld: boolean) {
  const { create, group, cluster, sandbox } = estate;
  const name = 'prod-mp';
  const id = `${group()}/providers/Microsoft.Compute/virtualMachineScaleSets/${name}`;
  const loadBalancerBackendAddressPools = isOld
    ? [{ id: `${net.outbound.id}/backendAddressPools/prod-outboundBackendPool` }]
    : [];
  const address = {
    name: isOld ? name : 'ipConfig0',
    properties: {
      primary: true,
      privateIPAddressVersion: 'IPv4',
      subnet: net.nodeSubnet,
      loadBalancerBackendAddressPools,
    },
  };
  const extension = {
    name: 'CAPZ.Linux.Bootstrapping',
    properties: {
      publisher: 'Microsoft.Azure.ContainerUpstream',
      type: 'CAPZ.Linux.Bootstrapping',
      typeHandlerVersion: '1.0',
    },
  };
  const hash = isOld ? undefined : createHash('sha256').update(BOOTSTRAP).digest('hex');
  const body = {
    location,
    sku: { name: vmSize, tier: 'Standard', capacity: 2 },
    tags: { ...nodeTags, ...ownedTags(name, 'node'), 'capz-custom-data-hash': hash, team: 'red', patchGroup: 'b' },
    properties: {
      orchestrationMode: 'Uniform',
      singlePlacementGroup: false,
      overprovision: false,
      upgradePolicy: { mode: 'Manual' },
      virtualMachineProfile: {
        osProfile: { computerNamePrefix: name, ...osProfile },
        storageProfile: { imageReference: imageOf(isOld), osDisk: wireDisk },
        diagnosticsProfile: { bootDiagnostics: { enabled: true } },
        extensionProfile: { extensions: isOld ? [extension] : [] },
        networkProfile: {
          networkInterfaceConfigurations: [
            {
              name: isOld ? name : `${name}-nic-0`,
              properties: {
                primary: true,
                enableIPForwarding: true,
                enableAcceleratedNetworking: true,
                ipConfigurations: [address],
              },
            },
          ],
        },
      },
    },
  };
  await estate.put(id, body);
  const instances = (await sandbox.arm('GET', `${id}/virtualMachines?api-version=2024-07-01`)).body.value;
  const providerIDList = instances.map(
    (instance: any) => `azure://${isOld ? instance.id : `${id}/virtualMachines/${instance.instanceId}`}`,
  );
  const infrastructureRef = { apiGroup: INFRASTRUCTURE, kind: 'AzureMachinePool', name };
  const machinePool = await create('MachinePool', name, {
    owners: [cluster],
    spec: {
      clusterName: 'prod',
      replicas: 2,
      providerIDList,
      template: {
        spec: { clusterName: 'prod', version, bootstrap: { dataSecretName: 'bootstrap' }, infrastructureRef },
      },
    },
  });
  const azurePool = await create('AzureMachinePool', name, {
    owners: [machinePool],
    metadata: {
      finalizers: ['machinepool.cluster.x-k8s.io'],
      annotations: isOld ? {} : { [`${CAPZ}-last-applied-tags-vmss`]: JSON.stringify(nodeTags) },
    },
    spec: { location, providerID: `azure://${id}`, providerIDList, template: template('nodes') },
    status: { ready: true, replicas: 2, longRunningOperationStates: opaqueOperation('scalesets', name) },
  });
  for (const [index, { instanceId }] of instances.entries()) {
    const labels = {
      [`azuremachinepool.${INFRASTRUCTURE}/machine-pool`]: name,
      'cluster.x-k8s.io/pool-name': isOld ? undefined : name,
      prod: 'owned',
    };
    const ownerReferences = [
      {
        apiVersion: azurePool.apiVersion,
        kind: azurePool.kind,
        name,
        uid: azurePool.metadata.uid,
        blockOwnerDeletion: true,
      },
    ];
    await create('AzureMachinePoolMachine', `${name}-${instanceId}`, {
      metadata: { labels, ownerReferences, finalizers: [`azuremachinepoolmachine.${INFRASTRUCTURE}`] },
      spec: { providerID: providerIDList[index], instanceID: instanceId },
      status: { ready: true, latestModelApplied: true },
    });
  }
  return { id, finishOperation: await estate.putInFlight(id, body) };
}

/** Each has drift, foreign tags and rules, a tag that has left the spec, and a write of its scale set in flight. */
export async function capzSelfManaged(sandbox: TestSandbox, release: 'v1.26.0' | 'v1.4.5') {
  const isOld = release === 'v1.4.5';
  const estate = await capzEstate(sandbox, {
    infrastructureRef: { apiGroup: INFRASTRUCTURE, kind: 'AzureCluster', name: 'prod' },
  });
  const net = await network(estate, isOld);
  const owner = await azureCluster(estate, net, isOld);
  await estate.secret('prod-kubeconfig', { value: btoa(readFileSync(sandbox.info.kubeconfig, 'utf8')) });
  if (!isOld) {
    await estate.service('ResourceGroup', estate.group(), owner, { tags: { retired: 'yes', ...additionalTags } });
    await estate.service('ResourceGroup', estate.group('net'), owner, { policy: 'skip' });
    await estate.service('VirtualNetwork', net.vnet, owner, { policy: 'skip' });
    await estate.service('VirtualNetworksSubnet', net.controlPlaneSubnet.id, owner, { policy: 'skip' });
    // CAPZ was stopped before its pause had reached these two.
    await estate.service('VirtualNetworksSubnet', net.nodeSubnet.id, owner, { paused: false });
    await estate.service('NatGateway', net.outbound.id, owner, { paused: false });
  }
  await machine(estate, net, 'control-plane', isOld);
  await machine(estate, net, 'node', isOld);
  const { id, finishOperation } = await pool(estate, net, isOld);
  return { ...estate, net, scaleSetId: id, finishOperation };
}
