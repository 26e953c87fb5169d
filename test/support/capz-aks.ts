// An AKS cluster as CAPZ v1.26.0 leaves it: with drift, a foreign tag, a tag that has left the spec, and a write in flight.
import { capzEstate, INFRASTRUCTURE, ownedTags } from './capz-estate.ts';
import type { TestSandbox } from './sandbox.ts';

const location = 'eastus';

export async function capzAks(sandbox: TestSandbox) {
  const reference = (kind: string, name = 'prod') => ({ apiGroup: INFRASTRUCTURE, kind, name });
  const estate = await capzEstate(sandbox, {
    infrastructureRef: reference('AzureManagedCluster'),
    controlPlaneRef: reference('AzureManagedControlPlane'),
  });
  const { put, create, service, group, cluster } = estate;
  const tags = { team: 'blue', ...ownedTags('prod', 'common') };
  const vnet = `${group()}/providers/Microsoft.Network/virtualNetworks/prod`;
  const id = `${group()}/providers/Microsoft.ContainerService/managedClusters/prod`;
  await put(group(), { location, tags });
  await put(vnet, { location, tags, properties: { addressSpace: { addressPrefixes: ['10.0.0.0/8'] } } });
  const subnet = await put(`${vnet}/subnets/prod`, { properties: { addressPrefix: '10.240.0.0/16' } });
  const profile = {
    type: 'VirtualMachineScaleSets',
    mode: 'System',
    osType: 'Linux',
    vmSize: 'Standard_D2s_v3',
    count: 2,
    enableAutoScaling: false,
    osDiskSizeGB: 0,
    orchestratorVersion: '1.34.3',
    vnetSubnetID: subnet.id,
  };
  await put(id, {
    location,
    tags: { ...tags, team: 'red', retired: 'yes', costCentre: '42' },
    sku: { name: 'Base', tier: 'Free' },
    identity: { type: 'SystemAssigned' },
    properties: {
      enableRBAC: true,
      servicePrincipalProfile: { clientId: 'msi' },
      kubernetesVersion: '1.34.3',
      dnsPrefix: 'prod',
      nodeResourceGroup: 'MC_prod_prod_eastus',
      networkProfile: { networkPlugin: 'azure', loadBalancerSku: 'standard' },
      agentPoolProfiles: [{ name: 'pool0', ...profile }],
    },
  });

  const controlPlaneEndpoint = { host: (await estate.live(id)).properties.fqdn, port: 443 };
  await create('AzureManagedCluster', 'prod', {
    owners: [cluster],
    spec: { controlPlaneEndpoint },
    status: { ready: true },
  });
  const controlPlane = await create('AzureManagedControlPlane', 'prod', {
    owners: [cluster],
    metadata: { finalizers: [`azuremanagedcontrolplane.${INFRASTRUCTURE}`] },
    spec: {
      location,
      controlPlaneEndpoint,
      version: 'v1.34.3',
      subscriptionID: sandbox.subscription,
      resourceGroupName: 'prod',
      additionalTags: { team: 'blue' },
      identityRef: await estate.identity('WorkloadIdentity'),
    },
    status: { ready: true, initialized: true },
  });
  const template = {
    spec: {
      clusterName: 'prod',
      version: 'v1.34.3',
      bootstrap: { dataSecretName: '' },
      infrastructureRef: reference('AzureManagedMachinePool', 'prod-mp'),
    },
  };
  const machinePool = await create('MachinePool', 'prod-mp', {
    owners: [cluster],
    spec: { clusterName: 'prod', replicas: 2, template },
  });
  const pool = await create('AzureManagedMachinePool', 'prod-mp', {
    owners: [machinePool],
    metadata: { finalizers: [`azurecluster.${INFRASTRUCTURE}`] },
    spec: { name: 'pool0', mode: 'System', sku: 'Standard_D2s_v3', subnetName: 'prod' },
    status: { ready: true, replicas: 2 },
  });
  await service('ResourceGroup', group(), controlPlane, { tags: { team: 'blue' } });
  await service('VirtualNetwork', vnet, controlPlane);
  await service('VirtualNetworksSubnet', subnet.id, controlPlane);
  await service('ManagedCluster', id, controlPlane, { tags: { retired: 'yes', team: 'blue' } });
  await service('ManagedClustersAgentPool', `${id}/agentPools/pool0`, pool, { paused: false });
  return {
    ...estate,
    id,
    finishOperation: await estate.putInFlight(`${id}/agentPools/pool0`, { properties: profile }),
  };
}
