import { DEPLOYMENT_NAME_LABEL, SET_NAME_LABEL } from '../../../api/index.ts';
import { API_VERSIONS, objectsAt, resourceId, textAt, type Wanted } from '../../../azure/index.ts';
import type { ServiceType } from '../../status/services.ts';
import { partTags, zoneOf, type MachineFacts } from '../facts.ts';
import { roleOf } from '../names.ts';

export const availabilitySetType: ServiceType = {
  name: 'Microsoft.Compute/availabilitySets',
  apiVersion: API_VERSIONS.compute,
  service: { name: 'availabilitysets', condition: 'AvailabilitySetReady' },
  read: 'listed',
  // Machines with different tags share a set, and would undo each other's.
  rules: { sku: 'createOnly', properties: 'createOnly', tags: 'createOnly' },
  inUse: (live) => objectsAt(live, 'properties', 'virtualMachines').length > 0,
};

function setNameOf(facts: MachineFacts): string | undefined {
  const { layout, machine, azureMachine, zones, liveVm } = facts;
  const { labels } = machine.metadata;
  const group =
    roleOf(machine) === 'control-plane' ? 'control-plane' : labels?.[DEPLOYMENT_NAME_LABEL] || labels?.[SET_NAME_LABEL];
  const hasOtherPlacement =
    zones.length > 0 || layout.spec.extendedLocation || zoneOf(facts) || azureMachine.spec.spotVMOptions;
  // A VM stays in or out of a set for life, whatever zones its region gains.
  const isInSet = liveVm ? textAt(liveVm, 'properties', 'availabilitySet', 'id') !== undefined : !hasOtherPlacement;
  return group && isInSet ? `${layout.cluster.name}_${group}-as` : undefined;
}

/** Spreads a group of machines over fault domains, where the location has no zones. */
export function availabilitySet(facts: MachineFacts): Wanted | undefined {
  const { layout, creation } = facts;
  const name = setNameOf(facts);
  if (!name) return undefined;
  return {
    type: availabilitySetType,
    id: resourceId(layout.groupId, availabilitySetType.name, name),
    owner: facts.clusterOwner,
    borrows: 'unclaimed',
    mayCreate: creation !== undefined,
    body: {
      location: layout.spec.location,
      sku: { name: 'Aligned' },
      tags: partTags(facts, { name, role: 'common' }),
      properties: { platformFaultDomainCount: creation?.faultDomainCount ?? 2 },
    },
  };
}
