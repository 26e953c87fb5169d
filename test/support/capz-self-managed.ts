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
import { additionalTags, azureCluster, location, network, type Network } from './capz-network.ts';
import type { TestSandbox } from './sandbox.ts';

const vmSize = 'Standard_D2s_v3';
const version = 'v1.34.3';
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
