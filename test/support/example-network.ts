// A small blueprint of types that are declared here, so that the engine is tested apart from the provider's.
import { API_VERSIONS, tagOwner, type Blueprint, type ResourceType, type Wanted } from '../../src/azure/index.ts';

const apiVersion = API_VERSIONS.network;
const groupType: ResourceType = { name: 'Microsoft.Resources/resourceGroups', apiVersion: API_VERSIONS.resources };
const vnetType: ResourceType = { name: 'Microsoft.Network/virtualNetworks', apiVersion };
const subnetType: ResourceType = {
  name: `${vnetType.name}/subnets`,
  apiVersion,
  tagged: false,
  parent: vnetType,
  read: 'inline',
};
const firewallType: ResourceType = {
  name: 'Microsoft.Network/networkSecurityGroups',
  apiVersion,
  read: 'listed',
  keyed: { 'properties/securityRules': 'name' },
};

export interface NetworkSpec {
  /** Destination port by rule name. */
  rules?: Record<string, number>;
  tags?: Record<string, string>;
  subnets?: string[];
  guarded?: boolean;
}

export function rule(name: string, port: number) {
  const anywhere = { sourceAddressPrefix: '*', sourcePortRange: '*', destinationAddressPrefix: '*' };
  const priority = 100 + name.charCodeAt(0);
  return {
    name,
    properties: {
      ...anywhere,
      protocol: 'Tcp',
      access: 'Allow',
      direction: 'Inbound',
      priority,
      destinationPortRange: String(port),
    },
  };
}

export function exampleNetwork(subscription: string) {
  const group = `/subscriptions/${subscription}/resourceGroups/group`;
  const vnet = `${group}/providers/${vnetType.name}/vnet`;
  const firewall = `${group}/providers/${firewallType.name}/firewall`;
  const location = 'eastus';

  /** `release` overrides the spec without counting as a change of it, as a new release of the code would. */
  function blueprint(
    spec: NetworkSpec = {},
    { release = {}, owner = 'us' }: { release?: NetworkSpec; owner?: string } = {},
  ): Blueprint {
    const { rules = {}, tags = {}, subnets = ['a'], guarded = true } = { ...spec, ...release };
    const subnet = (name: string): Wanted => ({
      type: subnetType,
      id: `${vnet}/subnets/${name}`,
      dependsOn: [vnet, firewall],
      borrows: 'any',
      body: {
        properties: {
          addressPrefix: `10.${name.charCodeAt(0)}.0.0/16`,
          networkSecurityGroup: guarded ? { id: firewall } : undefined,
        },
      },
    });
    const securityRules = Object.entries(rules).map(([name, port]) => rule(name, port));
    return {
      owner: tagOwner('owner', owner),
      spec: { ...spec },
      resources: [
        { type: groupType, id: group, borrows: 'any', body: { location } },
        {
          type: vnetType,
          id: vnet,
          dependsOn: [group],
          borrows: 'any',
          body: { location, properties: { addressSpace: { addressPrefixes: ['10.0.0.0/8'] } } },
        },
        ...(guarded
          ? [
              {
                type: firewallType,
                id: firewall,
                dependsOn: [group],
                body: { location, tags, properties: { securityRules } },
              },
            ]
          : []),
        ...subnets.map(subnet),
      ],
      removableTypes: [subnetType, firewallType],
      leftover: (id, type) => (id.startsWith(`${type === subnetType ? vnet : group}/`) ? {} : undefined),
    };
  }
  return { group, vnet, firewall, blueprint };
}
