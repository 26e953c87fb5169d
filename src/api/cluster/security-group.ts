import { z } from 'zod';
import { listMap } from '../../runtime/index.ts';
import { defaulted, int32, optional, required, text, textMap, texts } from '../common/fields.ts';

export const securityRule = z.object({
  name: required(text, 'The name of the rule, unique in its security group.'),
  description: required(text, 'What the rule is for.'),
  protocol: required(z.enum(['Tcp', 'Udp', 'Icmp', '*']), 'The protocol to match; `*` matches all.'),
  direction: required(z.enum(['Inbound', 'Outbound']), 'The traffic to match. Default: `Inbound`.'),
  action: defaulted(z.enum(['Allow', 'Deny']), 'Allow', 'What happens to matching traffic.'),
  priority: optional(int32, 'From 100 to 4096; lower goes first. Needed, and unique among the rules of one direction.'),
  source: optional(text, 'The origin: an address, a CIDR, a service tag or `*`. Not together with `sources`.'),
  sources: optional(texts, 'Several origins, as addresses or CIDRs. Not together with `source`.'),
  sourcePorts: optional(text, 'The origin port, a range such as `1024-2048`, or `*`.'),
  destination: optional(text, 'The target: an address, a CIDR, a service tag or `*`.'),
  destinationPorts: optional(text, 'The target port, a range such as `30000-32767`, or `*`.'),
});
export type SecurityRule = z.input<typeof securityRule>;

export const securityGroup = z.object({
  name: required(
    text,
    "The name of the security group. Default: from the AzureCluster's name and the role. Immutable.",
  ),
  id: optional(text, 'Accepted for compatibility; has no effect.'),
  tags: optional(textMap, 'Accepted for compatibility; has no effect. Use `additionalTags`.'),
  securityRules: optional(
    listMap(securityRule, 'name'),
    'Rules to keep in the group. Rules that others add, such as the cloud provider, are left alone.',
  ),
});
export type SecurityGroup = z.input<typeof securityGroup>;
