// Builds, by raw ARM calls and plain objects, what CAPZ leaves behind. It uses none of Capstan's names or blueprints.
import { expect, onTestFinished } from 'vitest';
import { providerKinds } from '../../src/api/index.ts';
import { CustomResourceDefinition, existingKind, isAlreadyExists, Secret, type Kind } from '../../src/runtime/index.ts';
import type { TestSandbox } from './sandbox.ts';

export const CAPZ = 'sigs.k8s.io/cluster-api-provider-azure';
export const POLICY = 'serviceoperator.azure.com/reconcile-policy';
export const INFRASTRUCTURE = 'infrastructure.cluster.x-k8s.io';
export const CLUSTER = 'prod';
export const KEY = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f';
export const BOOTSTRAP = btoa('#cloud-config\n');

const API_VERSIONS = { Network: '2022-07-01', Compute: '2024-07-01', ContainerService: '2025-08-01' };
const SERVICE_KINDS = {
  ResourceGroup: 'resources.azure.com',
  VirtualNetwork: 'network.azure.com',
  VirtualNetworksSubnet: 'network.azure.com',
  NatGateway: 'network.azure.com',
  ManagedCluster: 'containerservice.azure.com',
  ManagedClustersAgentPool: 'containerservice.azure.com',
};

export function ownedTags(name?: string, role?: string) {
  const prefix = 'sigs.k8s.io_cluster-api-provider-azure_';
  return { [`${prefix}cluster_${CLUSTER}`]: 'owned', Name: name, [`${prefix}role`]: role };
}

async function installServiceKind({ client }: TestSandbox, name: string, group: string) {
  const { kind, plural } = existingKind({ group, version: '', kind: name });
  const ref = { name: `${plural}.${group}` };
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1api20200601', served: true, storage: true, schema }];
  const spec: any = { group, names: { kind, plural }, scope: 'Namespaced', versions };
  await client.create(CustomResourceDefinition, { metadata: ref, spec }).catch((error) => {
    if (!isAlreadyExists(error)) throw error;
  });
  const stored = await client.get(CustomResourceDefinition, ref);
  const served = existingKind<any>({
    group,
    kind,
    version: stored!.spec.versions.find(({ storage }) => storage)!.name,
  });
  await expect.poll(() => client.serves(served)).toBe(true);
  return [name, served] as const;
}

export type Estate = Awaited<ReturnType<typeof capzEstate>>;

/** The paused Cluster `prod`, and the means to fill in the rest. */
export async function capzEstate(sandbox: TestSandbox, clusterSpec: object) {
  const { client, namespace, subscription } = sandbox;
  const installed = await Promise.all(
    Object.entries(SERVICE_KINDS).map(([name, group]) => installServiceKind(sandbox, name, group)),
  );
  const serviceKinds = new Map(installed);
  const kindOf = (name: string): Kind<any> =>
    serviceKinds.get(name) ??
    providerKinds.find(({ kind }) => kind === name) ??
    existingKind({ group: 'cluster.x-k8s.io', version: 'v1beta2', kind: name });
  const patch = (kind: string, name: string, change: object) => client.patch(kindOf(kind), { namespace, name }, change);
  const labels = { 'cluster.x-k8s.io/cluster-name': CLUSTER };

  async function create(kind: string, name: string, { owners = [], metadata = {}, status, ...rest }: any) {
    const ownerReferences = owners.map((owner: any, index: number) => ({
      apiVersion: owner.apiVersion,
      kind: owner.kind,
      name: owner.metadata.name,
      uid: owner.metadata.uid,
      controller: index === 0 && !kind.startsWith('Machine'),
    }));
    const own = { namespace, name, ownerReferences, ...metadata, labels: { ...labels, ...metadata.labels } };
    const created = await client.create(kindOf(kind), { ...rest, metadata: own });
    return status ? client.patch(kindOf(kind), own, { status }, { subresource: 'status' }) : created;
  }

  async function send(id: string, body: object) {
    const provider = /.*\/providers\/Microsoft\.(\w+)/.exec(id)?.[1] ?? '';
    const reply = await sandbox.arm('PUT', `${id}?api-version=${API_VERSIONS[provider] ?? '2020-06-01'}`, body);
    expect(reply.status, JSON.stringify(reply.body)).toBeLessThan(300);
  }

  const cluster = await create('Cluster', CLUSTER, {
    metadata: { finalizers: ['cluster.cluster.x-k8s.io'] },
    spec: { paused: true, ...clusterSpec },
    status: { initialization: { infrastructureProvisioned: true, controlPlaneInitialized: true } },
  });
  onTestFinished(() =>
    patch('Cluster', CLUSTER, { spec: { paused: true } })
      .then(Boolean, Boolean)
      .then(() => {}),
  );
  const secret = (name: string, data: Record<string, string>) =>
    client.create(Secret, { metadata: { namespace, name, labels }, data });
  await secret('bootstrap', { value: BOOTSTRAP });
  await secret('credentials', { clientSecret: btoa('a-secret-of-capz') });

  return {
    sandbox,
    cluster,
    create,
    patch,
    secret,
    serviceKinds,
    get: (kind: string, name: string) => client.get(kindOf(kind), { namespace, name }),
    list: (kind: string) => client.list(kindOf(kind), { namespace }),
    remove: (kind: string, name: string) => client.delete(kindOf(kind), { namespace, name }),
    group: (name = CLUSTER) => `/subscriptions/${subscription}/resourceGroups/${name}`,
    live: (id: string) => sandbox.sim('GET', `resource?id=${encodeURIComponent(id)}`),

    async identity(type: string) {
      const ids = {
        tenantID: '11111111-1111-4111-8111-111111111111',
        clientID: '22222222-2222-4222-8222-222222222222',
      };
      const clientSecret = type === 'WorkloadIdentity' ? undefined : { name: 'credentials', namespace };
      await create('AzureClusterIdentity', CLUSTER, { spec: { type, ...ids, clientSecret, allowedNamespaces: {} } });
      return { apiVersion: `${INFRASTRUCTURE}/v1beta1`, kind: 'AzureClusterIdentity', name: CLUSTER };
    },

    /** Writes a resource, waits for the end, and returns a reference to it. */
    put: async (id: string, body: object) => {
      await send(id, body);
      await expect
        .poll(() => sandbox.sim('GET', `operations?subscription=${subscription}`), { interval: 10 })
        .toEqual([]);
      return { id };
    },

    /** Starts a write that runs until the returned function is called. */
    async putInFlight(id: string, body: object) {
      const release = await sandbox.addFault({
        kind: 'operation-held',
        method: 'PUT',
        path: `${id.split('/').slice(-2).join('/')}$`,
      });
      await send(id, body);
      return release;
    },

    /** An object of Azure Service Operator: by default as CAPZ's pause leaves one that it manages. */
    service: (kind: string, id: string, owner: object, { policy = 'manage', paused = true, tags }: any = {}) => {
      const azureName = id.split('/').at(-1)!;
      const annotations = {
        [POLICY]: paused ? 'skip' : policy,
        [`${CAPZ}-pre-pause-reconcile-policy`]: paused ? policy : undefined,
        [`${CAPZ}-last-applied-tags`]: tags && JSON.stringify(tags),
        'serviceoperator.azure.com/credential-from': `${CLUSTER}-aso-secret`,
      };
      const metadata = { annotations, finalizers: ['serviceoperator.azure.com/finalizer'] };
      const name = kind === 'VirtualNetworksSubnet' ? `${id.split('/').at(-3)}-${azureName}` : azureName;
      return create(kind, name, { owners: [owner], metadata, spec: { azureName } });
    },
  };
}

/** An entry of `longRunningOperationStates`, whose data only CAPZ can read. */
export function opaqueOperation(serviceName: string, name: string) {
  return [{ type: 'PUT', serviceName, name, resourceGroup: CLUSTER, data: btoa('{"type":"poller","token":{}}') }];
}
