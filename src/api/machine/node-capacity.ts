import { z } from 'zod';
import { optional, quantity, text } from '../common/fields.ts';

const nodeInfo = z.object({
  architecture: optional(z.enum(['amd64', 'arm64']), 'The CPU architecture.'),
  operatingSystem: optional(z.enum(['linux', 'windows']), 'The operating system.'),
});
export type NodeInfo = z.input<typeof nodeInfo>;

/** The status that lets the cluster autoscaler scale up from no nodes. */
export const nodeCapacity = {
  capacity: optional(
    z.record(text, quantity),
    'The resources of one node, such as `cpu` and `memory`. The cluster autoscaler reads them to scale from zero.',
  ),
  nodeInfo: optional(nodeInfo, 'The platform of the nodes, for the cluster autoscaler.'),
};
