import { CONTROL_PLANE_LABEL } from '../../api/cluster-api/index.ts';
import { done, mapped, waiting, type Client, type Kind, type Outcome, type Pass } from '../../runtime/index.ts';
import { convert, failureDomainList, versionOf } from './conversion.ts';
import type { Cluster, CoreObject, Endpoint } from './kinds.ts';
import { adoptedBy, type ProviderObject } from './providers.ts';
import { clusterNameOf, current, setStatus, type World } from './world.ts';

export function isComplete(endpoint: Endpoint | undefined): boolean {
  return Boolean(endpoint?.host && endpoint.port);
}

/** Makes the Cluster an owner of the pass's object. */
export async function joinCluster(cluster: Cluster, pass: Pass<CoreObject>): Promise<void> {
  const metadata = adoptedBy(convert(cluster, versionOf(pass.object)), pass.object, cluster);
  if (metadata) await pass.update({ metadata });
}

/** Deletes those of the objects that are not going already, and tells whether all are gone. */
export async function removeAll(client: Client, kind: Kind, objects: readonly CoreObject[]): Promise<boolean> {
  for (const { metadata } of objects) if (!metadata.deletionTimestamp) await client.delete(kind, metadata);
  return objects.length === 0;
}

export function controlClusters(world: World): void {
  const { kinds, providers, manager } = world;
  const groupKinds: Kind<CoreObject>[] = [kinds.MachineDeployment, kinds.MachinePool];
  const groups = groupKinds.map((kind) => ({ kind, of: world.membersOf(kind) }));
  const machinesOf = world.membersOf(kinds.Machine);

  async function reconcile(cluster: Cluster, _: Cluster, pass: Pass<Cluster>): Promise<Outcome> {
    const { infrastructureRef, controlPlaneRef } = cluster.spec ?? {};
    const initialization = { ...cluster.status?.initialization };
    if (!cluster.status?.phase) setStatus(pass, { phase: 'Provisioning' });

    async function copyEndpoint(from: ProviderObject): Promise<void> {
      const controlPlaneEndpoint = from.spec?.controlPlaneEndpoint;
      if (isComplete(pass.object.spec?.controlPlaneEndpoint) || !isComplete(controlPlaneEndpoint)) return;
      await pass.update({ spec: { controlPlaneEndpoint } });
    }

    const infrastructure =
      infrastructureRef && (await providers.adopt(pass.client, cluster, infrastructureRef, cluster));
    if (infrastructure?.status?.ready) {
      await copyEndpoint(infrastructure);
      const failureDomains = failureDomainList(infrastructure.status.failureDomains ?? {});
      setStatus(pass, { failureDomains: failureDomains.length > 0 ? failureDomains : undefined });
    }
    if (!infrastructure || infrastructure.status?.ready) initialization.infrastructureProvisioned = true;
    if (initialization.infrastructureProvisioned) setStatus(pass, { initialization, phase: 'Provisioned' });

    const controlPlane = controlPlaneRef && (await providers.adopt(pass.client, cluster, controlPlaneRef, cluster));
    const { status } = controlPlane ?? {};
    if (controlPlane && (status?.initialization?.controlPlaneInitialized ?? status?.initialized)) {
      await copyEndpoint(controlPlane);
      initialization.controlPlaneInitialized = true;
      setStatus(pass, { initialization });
    }

    if (!initialization.infrastructureProvisioned) {
      return waiting('WaitingForInfrastructure', `The ${infrastructure?.kind} is not ready.`);
    }
    if (controlPlane && !initialization.controlPlaneInitialized) {
      return waiting('WaitingForControlPlane', `The ${controlPlane.kind} is not initialized.`);
    }
    return done();
  }

  async function finalize(cluster: Cluster, { client }: Pass<Cluster>): Promise<Outcome> {
    const machines = machinesOf(cluster);
    const workers = machines.filter(({ metadata }) => metadata.labels?.[CONTROL_PLANE_LABEL] === undefined);
    const loneWorkers = workers.filter(({ metadata }) => !metadata.ownerReferences?.some((owner) => owner.controller));
    const gone = await Promise.all([
      ...groups.map(({ kind, of }) => removeAll(client, kind, of(cluster))),
      removeAll(client, kinds.Machine, loneWorkers),
    ]);
    if (gone.includes(false) || workers.length > 0) return waiting('DeletingWorkers', 'Workers and pools go first.');
    if (
      !(await providers.remove(client, cluster, cluster.spec?.controlPlaneRef)) ||
      !(await removeAll(client, kinds.Machine, machines))
    ) {
      return waiting('DeletingControlPlane', 'The control plane goes before the infrastructure.');
    }
    const isGone = await providers.remove(client, cluster, cluster.spec?.infrastructureRef);
    return isGone ? done() : waiting('DeletingInfrastructure', 'The infrastructure is being deleted.');
  }

  world.controller(kinds.Cluster, {
    reconcile,
    finalizer: { name: 'cluster.cluster.x-k8s.io', finalize },
    watches: [
      ...providers.watches(kinds.Cluster, (cluster) => {
        const { spec } = current(cluster);
        return [spec?.infrastructureRef, spec?.controlPlaneRef];
      }),
      ...[...groupKinds, kinds.Machine].map((kind) =>
        mapped(
          manager.cache.store<CoreObject>(kind),
          (member) => [{ namespace: member.metadata.namespace, name: clusterNameOf(member) }],
          (change) => !change.previous || !change.current,
        ),
      ),
    ],
  });
}
