import { z } from 'zod';
import { optional, required, text, texts } from '../common/fields.ts';
import { subnetEndpoints } from './endpoints.ts';
import { publicIP } from './public-ip.ts';
import { securityGroup } from './security-group.ts';

export const natGateway = z.object({
  name: required(text, 'The name of the NAT gateway; empty means none. Cannot change once set.'),
  id: optional(text, 'The resource ID of the gateway. Read-only.'),
  ip: optional(publicIP, 'The address that traffic leaves from. Default name: `pip-<gateway>`.'),
  zones: optional(texts, 'The availability zone to make the gateway in. Default: none.'),
});
export type NatGateway = z.input<typeof natGateway>;

const routeTable = z.object({
  name: required(text, 'The name of the route table. Cannot change once set.'),
  id: optional(text, 'Accepted for compatibility; has no effect.'),
});
export type RouteTable = z.input<typeof routeTable>;

export const subnet = z.object({
  name: required(text, "The name of the subnet. Default: from the AzureCluster's name and the role."),
  role: required(
    z.enum(['node', 'control-plane', 'bastion', 'cluster']),
    'What runs in the subnet. `cluster` stands for both `node` and `control-plane`.',
  ),
  id: optional(text, 'The resource ID of the subnet. Read-only.'),
  cidrBlocks: optional(
    texts,
    'Address ranges inside the virtual network. Default: `10.0.0.0/16` for the control plane, `10.<n>.0.0/16` for the nth node subnet, `10.255.255.224/27` for the bastion. Immutable in a network that the cluster owns.',
  ),
  securityGroup: optional(securityGroup, "The subnet's network security group."),
  routeTable: optional(routeTable, "The subnet's route table. The cloud provider manages its routes."),
  natGateway: optional(natGateway, 'The way out to the internet. New IPv4 node subnets get one by default.'),
  ...subnetEndpoints,
});
export type SubnetSpec = z.input<typeof subnet>;
export type SubnetRole = SubnetSpec['role'];
