import type { PrivateEndpointSpec, ServiceEndpointSpec } from '../../api/index.ts';
import { checkAddressInside } from '../formats/addresses.ts';
import { checkResourceName } from '../formats/azure-names.ts';
import { mustBeUnique, type Field } from '../rules/field.ts';

export function checkServiceEndpoints(list: Field<ServiceEndpointSpec[]>): void {
  const endpoints = list.items('service');
  mustBeUnique(endpoints.map((endpoint) => endpoint.at('service')));
  for (const endpoint of endpoints) {
    endpoint
      .at('service')
      .mustMatch(/^Microsoft\.[a-zA-Z]{1,42}[a-zA-Z0-9]{0,42}$/, 'must name a service, such as Microsoft.Storage');
    endpoint.at('locations').mustBeSet('must list at least one region, or *');
    const locations = endpoint.at('locations').items();
    mustBeUnique(locations);
    for (const location of locations) {
      location.mustMatch(/^(\*|[a-z]{1,42}\d{0,5})$/, 'must be * or a region, such as westus2');
    }
  }
}

export function checkPrivateEndpoints(list: Field<PrivateEndpointSpec[]>, subnetCidrs: string[] | undefined): void {
  for (const endpoint of list.items('name')) {
    checkResourceName(endpoint.at('name'));
    const connections = endpoint.at('privateLinkServiceConnections');
    if (!connections.value?.length) connections.mustBeSet('must list at least one connection');
    for (const connection of connections.items('privateLinkServiceID')) {
      connection
        .at('privateLinkServiceID')
        .mustMatch(
          /subscriptions\/[^/]+\/resourceGroups\/[^/]+\/providers\/[^/]+\/[^/]+\/./i,
          'must be a resource ID, such as /subscriptions/<id>/resourceGroups/<group>/providers/<namespace>/<type>/<name>',
        );
      if (connection.at('name').isSet) checkResourceName(connection.at('name'));
    }
    for (const address of endpoint.at('privateIPAddresses').items()) {
      checkAddressInside(address, { name: 'the subnet', cidrs: subnetCidrs });
    }
  }
}
