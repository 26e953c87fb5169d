import { API_VERSIONS, objectsAt, resourceId, sameId, textAt, type Implied } from '../../../azure/index.ts';
import type { ServiceType } from '../../status/services.ts';
import { ownsVm, vmIdOf, type MachineFacts } from '../facts.ts';
import { vmNameOf } from '../names.ts';
import { dataDiskName } from '../profiles.ts';

export const diskType: ServiceType = {
  name: 'Microsoft.Compute/disks',
  apiVersion: API_VERSIONS.disks,
  service: { name: 'disks', condition: 'DisksReady' },
  tagged: false,
  read: 'listed',
};

export function osDiskName(vmName: string): string {
  return `${vmName}_OSDisk`;
}

/** The disks that the VM makes. Those that others attach, such as persistent volumes, are not among them. */
export function disks(facts: MachineFacts): Implied[] {
  const { azureMachine, layout, liveVm, creation } = facts;
  const vmName = vmNameOf(azureMachine);
  const liveDisks = objectsAt(liveVm, 'properties', 'storageProfile', 'dataDisks');
  const attached = [
    textAt(liveVm, 'properties', 'storageProfile', 'osDisk', 'name'),
    ...liveDisks.map((disk) => textAt(disk, 'name')),
  ];
  const names = [osDiskName(vmName), ...(azureMachine.spec.dataDisks ?? []).map((disk) => dataDiskName(vmName, disk))];
  // A disk that has since been attached to another VM stays there.
  const type: ServiceType = {
    ...diskType,
    inUse: (live) => !sameId(textAt(live, 'managedBy') ?? vmIdOf(facts), vmIdOf(facts)),
  };
  return names.map((name) => ({
    type,
    id: resourceId(layout.groupId, diskType.name, name),
    implied: creation
      ? 'upcoming'
      : ownsVm(facts) && attached.some((other) => sameId(other, name))
        ? 'attached'
        : 'unknown',
  }));
}
