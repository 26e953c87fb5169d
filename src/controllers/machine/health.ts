// What a machine's status says about its VM.
import type { AzureMachine, MachineAddress } from '../../api/index.ts';
import {
  isJsonObject,
  nameOf,
  objectsAt,
  provisioningOf,
  sameId,
  textAt,
  valueAt,
  type ArmResource,
  type Report,
} from '../../azure/index.ts';
import { publicIpType } from '../cluster/resources/public-ip.ts';
import type { Lookups } from '../lifecycle/engine-pass.ts';
import type { Problem } from '../status/conditions.ts';
import { userIdentityIdsOf } from './profiles.ts';
import { networkInterfaceType } from './resources/network-interface.ts';

export async function addressesOf(vm: ArmResource, { resources }: Report, lookups: Lookups): Promise<MachineAddress[]> {
  const addresses: MachineAddress[] = [{ type: 'InternalDNS', address: textAt(vm, 'name') ?? nameOf(vm.id) }];
  const nics = resources.filter(({ type }) => type === networkInterfaceType);
  for (const configuration of nics.flatMap(({ live }) => objectsAt(live, 'properties', 'ipConfigurations'))) {
    const internal = textAt(configuration, 'properties', 'privateIPAddress');
    const ipId = textAt(configuration, 'properties', 'publicIPAddress', 'id');
    const external = ipId && textAt(await lookups.look(publicIpType, ipId), 'properties', 'ipAddress');
    if (internal) addresses.push({ type: 'InternalIP', address: internal });
    if (external) addresses.push({ type: 'ExternalIP', address: external });
  }
  return addresses;
}

/** Whether the VM is switched off. `undefined` when it was read from a list, which does not say. */
export function isStopped(vm: ArmResource): boolean | undefined {
  const codes = objectsAt(vm, 'properties', 'instanceView', 'statuses').map((status) => textAt(status, 'code') ?? '');
  const power = codes.find((code) => code.startsWith('PowerState/'));
  return power === undefined || provisioningOf(vm) !== 'succeeded' ? undefined : /\/(deallocat|stop)/.test(power);
}

export function stoppedProblem({ spec }: AzureMachine): Problem {
  return spec.spotVMOptions
    ? {
        reason: 'VMEvicted',
        severity: 'Error',
        message:
          'the spot VM is deallocated, as after an eviction. Delete the Machine to have it replaced, or start the VM',
      }
    : {
        reason: 'VMStopped',
        severity: 'Error',
        message: 'the VM is stopped. Start it, or delete the Machine to have it replaced',
      };
}

export function missingIdentityProblem({ spec }: AzureMachine, vm: ArmResource): Problem | undefined {
  const assigned = valueAt(vm, 'identity', 'userAssignedIdentities');
  const liveIds = Object.keys(isJsonObject(assigned) ? assigned : {});
  const missing = userIdentityIdsOf(spec).filter((id) => !liveIds.some((liveId) => sameId(liveId, id)));
  if (missing.length === 0) return undefined;
  const message = `the VM no longer has the identity ${missing.join(', ')}. Assign it again, or delete the Machine to have it replaced`;
  return { reason: 'UserAssignedIdentityMissing', severity: 'Warning', message };
}
