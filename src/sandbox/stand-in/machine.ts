import { done, Node, waiting, type Outcome, type Pass } from '../../runtime/index.ts';
import { joinCluster } from './cluster.ts';
import type { Cluster, Machine } from './kinds.ts';
import type { ProviderObject } from './providers.ts';
import { current, isNodeReady, setStatus, type World } from './world.ts';

export const MACHINE_FINALIZER = 'machine.cluster.x-k8s.io';

/** The name of a bootstrap config's Secret, once that is written. */
export function dataSecretNameOf(config: ProviderObject | undefined): string | undefined {
  const status = config?.status;
  return (status?.initialization?.dataSecretCreated ?? status?.ready) ? status?.dataSecretName : undefined;
}

export function controlMachines(world: World): void {
  const { kinds, providers } = world;

  async function reconcile(machine: Machine, cluster: Cluster, pass: Pass<Machine>): Promise<Outcome> {
    if (!machine.metadata.ownerReferences?.some((owner) => owner.controller)) await joinCluster(cluster, pass);
    if (!machine.status?.phase) setStatus(pass, { phase: 'Pending' });
    const { bootstrap, infrastructureRef } = machine.spec ?? {};
    const infrastructure = await providers.adopt(pass.client, machine, infrastructureRef, cluster);
    const config = bootstrap?.configRef && (await providers.adopt(pass.client, machine, bootstrap.configRef, cluster));

    const dataSecretName = bootstrap?.dataSecretName ?? dataSecretNameOf(config);
    if (dataSecretName === undefined) return waiting('WaitingForBootstrapData', 'The bootstrap data is not written.');
    await pass.update({ spec: { bootstrap: { dataSecretName } } });
    return followInfrastructure(machine, infrastructure, pass);
  }

  async function followInfrastructure(machine: Machine, infrastructure: ProviderObject, pass: Pass<Machine>) {
    const initialization = { ...machine.status?.initialization, bootstrapDataSecretCreated: true };
    const { spec, status } = infrastructure;
    if (status?.ready && spec?.providerID) {
      const failureDomain = status.failureDomain || spec.failureDomain;
      await pass.update({ spec: { providerID: spec.providerID, ...(failureDomain && { failureDomain }) } });
      setStatus(pass, { addresses: status.addresses });
      initialization.infrastructureProvisioned = true;
    }
    if (!initialization.infrastructureProvisioned) {
      setStatus(pass, { initialization, phase: 'Provisioning' });
      return waiting('WaitingForInfrastructure', `The ${infrastructure.kind} is not ready.`);
    }

    const node = world.nodeOf(pass.object);
    const nodeRef = node ? { name: node.metadata.name } : machine.status?.nodeRef;
    setStatus(pass, { initialization, nodeRef, phase: nodeRef ? 'Running' : 'Provisioned' });
    if (!node) return waiting('WaitingForNode', 'No Node has this provider ID.');
    return isNodeReady(node) ? done() : waiting('NodeNotReady', `Node ${node.metadata.name} is not ready.`);
  }

  async function finalize(machine: Machine, { client }: Pass<Machine>): Promise<Outcome> {
    const node = world.nodeOf(machine);
    // With no pods to evict, a drain is only its first step.
    if (node && !node.spec?.unschedulable) await client.patch(Node, node.metadata, { spec: { unschedulable: true } });
    for (const reference of [machine.spec?.infrastructureRef, machine.spec?.bootstrap?.configRef]) {
      const isGone = await providers.remove(client, machine, reference);
      if (!isGone) return waiting('Deleting', `The ${reference?.kind} is being deleted.`);
    }
    if (node) await client.delete(Node, node.metadata);
    return done();
  }

  world.controller(kinds.Machine, {
    reconcile,
    finalizer: { name: MACHINE_FINALIZER, finalize },
    watches: [
      world.watchNodes(kinds.Machine, ({ spec }) => (spec?.providerID ? [spec.providerID] : [])),
      ...providers.watches(kinds.Machine, (machine) => {
        const { spec } = current(machine);
        return [spec?.infrastructureRef, spec?.bootstrap?.configRef];
      }),
    ],
  });
}
