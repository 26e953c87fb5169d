import { CONTROL_PLANE_LABEL } from '../../api/cluster-api/index.ts';
import {
  done,
  mapped,
  ownerOf,
  waiting,
  type KubeObject,
  type Kind,
  type ObjectRef,
  type Outcome,
} from '../../runtime/index.ts';
import { bootstrapDataOf } from './bootstrap-data.ts';
import type { Cluster, KubeadmConfig, MachineSpec } from './kinds.ts';
import { digestOf } from './names.ts';
import { writeSecret } from './secrets.ts';
import { current, setStatus, type World } from './world.ts';

const DATA_HASH_ANNOTATION = 'sandbox.capstan.cluster.x-k8s.io/data-hash';

/** Writes bootstrap data: once for a Machine, and for a pool whenever its version or join token changes. */
export function controlKubeadmConfigs(world: World): void {
  const { kinds, manager } = world;
  const machines = manager.cache.store(kinds.Machine);
  const pools = manager.cache.store(kinds.MachinePool);

  world.controller(kinds.KubeadmConfig, {
    watches: [
      mapped(machines, (machine) => configOf(machine, current(machine).spec)),
      mapped(pools, (pool) => configOf(pool, current(pool).spec?.template?.spec)),
    ],
    async reconcile(config, cluster, pass) {
      const { name, namespace, annotations } = config.metadata;
      const ownerRef = (kind: Kind): ObjectRef => ({ namespace, name: ownerOf(config, kind)?.name ?? '' });
      const machine = machines.get(ownerRef(kinds.Machine));
      const spec = machine?.spec ?? pools.get(ownerRef(kinds.MachinePool))?.spec?.template?.spec;
      if (!spec) return waiting('WaitingForOwner', 'No Machine or MachinePool owns it yet.');
      if (machine && config.status?.dataSecretName) return done();

      const obstacle = obstacleTo(cluster, machine?.metadata.labels?.[CONTROL_PLANE_LABEL] === undefined);
      if (obstacle) return obstacle;

      const value = bootstrapDataOf({
        namespace,
        cluster: cluster.metadata.name,
        kubeletVersion: spec.version,
        token: tokenOf(config),
      });
      const hash = digestOf(value, 16);
      if (annotations?.[DATA_HASH_ANNOTATION] !== hash) {
        await writeSecret(pass, name, { value, format: 'cloud-config' });
        // Providers watch the config and not the Secret, so the config changes second.
        if (!machine) await pass.update({ metadata: { annotations: { [DATA_HASH_ANNOTATION]: hash } } });
      }
      setStatus(pass, { initialization: { dataSecretCreated: true }, dataSecretName: name });
      return done();
    },
  });
}

function obstacleTo({ spec, status }: Cluster, isWorker: boolean): Outcome | undefined {
  const { infrastructureProvisioned, controlPlaneInitialized } = status?.initialization ?? {};
  if (!infrastructureProvisioned) return waiting('WaitingForInfrastructure', 'The Cluster has no infrastructure.');
  const mustWait = isWorker && spec?.controlPlaneRef && !controlPlaneInitialized;
  return mustWait ? waiting('WaitingForControlPlane', 'There is no control plane to join yet.') : undefined;
}

function tokenOf({ metadata, spec }: KubeadmConfig): string {
  return spec?.joinConfiguration?.discovery?.bootstrapToken?.token ?? digestOf(metadata.uid ?? '', 16);
}

function configOf({ metadata }: KubeObject, spec: MachineSpec | undefined): ObjectRef[] {
  const name = spec?.bootstrap?.configRef?.name;
  return name ? [{ namespace: metadata.namespace, name }] : [];
}
