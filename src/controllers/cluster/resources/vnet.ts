import { API_VERSIONS, nameOf, type Wanted } from '../../../azure/index.ts';
import type { ServiceType } from '../../status/services.ts';
import { clusterTags, type ClusterFacts } from '../facts.ts';
import { NETWORK } from '../layout.ts';

export const vnetType: ServiceType = {
  name: `${NETWORK}/virtualNetworks`,
  apiVersion: API_VERSIONS.network,
  service: { name: 'virtualnetworks', condition: 'VNetReady' },
  keyed: { 'properties/addressSpace/addressPrefixes': '' },
};

export function vnet({ layout: { spec, vnetId, vnetGroupId } }: ClusterFacts): Wanted {
  const cidrBlocks = spec.networkSpec?.vnet?.cidrBlocks;
  return {
    type: vnetType,
    id: vnetId,
    dependsOn: [vnetGroupId],
    borrows: 'any',
    body: {
      location: spec.location,
      extendedLocation: spec.extendedLocation,
      tags: clusterTags(spec.additionalTags, { name: nameOf(vnetId), role: 'common' }),
      properties: { addressSpace: { addressPrefixes: cidrBlocks?.length ? cidrBlocks : ['10.0.0.0/8'] } },
    },
  };
}
