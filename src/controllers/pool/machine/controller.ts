// An AzureMachinePoolMachine shows the state of one instance and its Node, and deletes the instance when it goes.
import { AzureMachinePoolMachine, referencedName, type Machine } from '../../../api/index.ts';
import type { ClusterKind } from '../../../provider/kind.ts';
import { mapped, type ObjectRef } from '../../../runtime/index.ts';
import { POOL_MACHINE_FINALIZER } from '../names.ts';
import { registryOf } from '../registry.ts';
import { limitDrain } from './drain-timeouts.ts';
import { poolMachineStatus } from './status.ts';
import { finalizePoolMachine } from './teardown.ts';

export const azureMachinePoolMachine: ClusterKind<AzureMachinePoolMachine> = {
  kind: AzureMachinePoolMachine,
  contract: 'infrastructure',
  concurrency: 'machinePoolMachine',
  // No resync is skipped, since only a pass notices that the workload cluster has become unreachable.
  finalizer: {
    name: POOL_MACHINE_FINALIZER,
    owners: ({ machines }) => machines,
    isDerived: true,
    finalize: finalizePoolMachine,
  },
  watches(provider) {
    const { poolMachines } = registryOf(provider);
    // While either is being deleted, a pool machine follows its Machine, also before that Machine owns it.
    const deletingPoolMachineOf = ({ metadata: { namespace, deletionTimestamp }, spec }: Machine): ObjectRef[] => {
      const name = referencedName(spec?.infrastructureRef, AzureMachinePoolMachine);
      const metadata = name ? poolMachines.get({ namespace, name })?.metadata : undefined;
      return metadata && (deletionTimestamp ?? metadata.deletionTimestamp) ? [metadata] : [];
    };
    return [mapped(provider.stores.machines, deletingPoolMachineOf)];
  },
  async reconcile(context) {
    const outcome = poolMachineStatus(context);
    // A timeout may be set while the drain is stuck.
    return (await limitDrain(context)) ? { ...outcome, requeueAfterMs: context.provider.settings.requeueMs } : outcome;
  },
};
