// The least that an infrastructure provider must do, with VMs that are entries in a map. It lets the stand-in be
// tested against the contract alone.
import {
  createLogger,
  createManager,
  done,
  existingKind,
  mapped,
  ownerOf,
  Secret,
  waiting,
} from '../../src/runtime/index.ts';
import type { Instance } from '../../src/sandbox/simulator/index.ts';
import type { ControlPlane } from '../../src/sandbox/testing.ts';

const group = 'infrastructure.cluster.x-k8s.io';
const kindOf = (kind: string) => existingKind<any>({ group, version: 'v1beta1', kind });

/** Only ToyCluster and ToyMachine have controllers. Tests play the provider of the others. */
export const toy = {
  Cluster: kindOf('ToyCluster'),
  Machine: kindOf('ToyMachine'),
  MachineTemplate: kindOf('ToyMachineTemplate'),
  Pool: kindOf('ToyPool'),
  PoolMachine: kindOf('ToyPoolMachine'),
  ControlPlane: kindOf('ToyControlPlane'),
};

export class ToyFleet {
  readonly #instances = new Map<string, Instance>();
  readonly #listeners: (() => void)[] = [];

  instances = () => [...this.#instances.values()];
  onChange = (listener: () => void) => this.#listeners.push(listener);

  /** Adds or changes a VM, and returns its provider ID. */
  put(namespace: string, name: string, fields: Partial<Instance> = {}) {
    const id = `/subscriptions/${namespace}/resourceGroups/Group/providers/Microsoft.Compute/virtualMachines/${name}`;
    this.#instances.set(`${namespace}/${name}`, {
      id,
      computerName: name,
      zone: undefined,
      tags: {},
      running: true,
      customData: undefined,
      ...fields,
    });
    for (const listener of this.#listeners) listener();
    return `azure://${id.replace('/Group/', '/group/')}`;
  }

  delete(namespace: string, name: string) {
    this.#instances.delete(`${namespace}/${name}`);
    for (const listener of this.#listeners) listener();
  }
}

export function installToyKinds(controlPlane: ControlPlane) {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return controlPlane.install(
    Object.values(toy).map(({ kind, plural }) => ({
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: `${plural}.${group}`, labels: { 'cluster.x-k8s.io/v1beta1': 'v1beta1' } },
      spec: {
        group,
        scope: 'Namespaced',
        names: { kind, plural },
        versions: [{ name: 'v1beta1', served: true, storage: true, schema, subresources: { status: {} } }],
      },
    })),
  );
}

export async function startToyProvider(controlPlane: ControlPlane, fleet: ToyFleet) {
  const manager = createManager({ kubeconfig: controlPlane.kubeconfig, log: createLogger({ level: 'silent' }) });
  const Machine = existingKind<any>({ group: 'cluster.x-k8s.io', version: 'v1beta1', kind: 'Machine' });
  const machines = manager.cache.store(Machine);

  manager.controller(toy.Cluster, {
    async reconcile(cluster, pass) {
      if (!ownerOf(cluster, { group: Machine.group, kind: 'Cluster' })) return waiting('WaitingForOwner', '');
      await pass.update({ spec: { controlPlaneEndpoint: { host: 'toy.example', port: 6443 } } });
      const failureDomains = { 3: { controlPlane: true }, 1: { controlPlane: true }, 2: { controlPlane: true } };
      Object.assign(pass.status, { ready: true, failureDomains });
      return done();
    },
  });

  manager.controller(toy.Machine, {
    concurrency: 5,
    watches: [mapped(machines, ({ metadata }) => [metadata])],
    async reconcile({ metadata: { namespace, name }, spec }, pass) {
      const secretName = machines.get({ namespace, name })?.spec.bootstrap.dataSecretName;
      if (!secretName || spec.size === 'impossible') return waiting('CannotBoot', '');
      if (!spec.providerID) {
        const secret = await pass.client.get(Secret, { namespace, name: secretName });
        await pass.update({ spec: { providerID: fleet.put(namespace, name, { customData: secret!.data!.value }) } });
      }
      Object.assign(pass.status, { ready: true, addresses: [{ type: 'Hostname', address: name }] });
      return done();
    },
    finalizer: {
      name: 'toy.example/vm',
      finalize({ metadata }) {
        fleet.delete(metadata.namespace, metadata.name);
        return done();
      },
    },
  });

  await manager.start();
  return manager;
}
