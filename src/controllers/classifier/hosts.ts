import type { AzureMachinePoolMachine } from '../../api/index.ts';

/** The name of a pool's VM in Azure: its own in a Flexible scale set, and `<scale set>_<instance ID>` in a Uniform one. */
export function poolHostOf({ spec }: Pick<AzureMachinePoolMachine, 'spec'>): string | undefined {
  const pattern = /(?:\/virtualMachineScaleSets\/([^/]+))?\/virtualMachines\/([^/]+)$/i;
  const [, scaleSet, vm] = pattern.exec(spec?.providerID ?? '') ?? [];
  return scaleSet && /^\d+$/.test(vm ?? '') ? `${scaleSet}_${vm}` : vm;
}
