import { z } from 'zod';
import { defaulted, text } from '../common/fields.ts';

const trueOrFalse = z.enum(['true', 'false']);
const count = text.regex(/^(\d+)$/);
const minutes = text.regex(/^(\d+)m$/);
const seconds = text.regex(/^(\d+)s$/);

export const autoscalerProfile = z.object({
  balanceSimilarNodeGroups: defaulted(trueOrFalse, 'false', 'Keep pools that are alike at about the same size.'),
  expander: defaulted(
    z.enum(['least-waste', 'most-pods', 'priority', 'random']),
    'random',
    'How to pick the pool to grow.',
  ),
  maxEmptyBulkDelete: defaulted(text, '10', 'The most empty nodes to remove at once.'),
  maxGracefulTerminationSec: defaulted(count, '600', 'Seconds to wait for pods to end when removing a node.'),
  maxNodeProvisionTime: defaulted(minutes, '15m', 'How long to wait for a new node.'),
  maxTotalUnreadyPercentage: defaulted(count.min(1).max(3), '45', 'Stop scaling when more of the nodes are unready.'),
  okTotalUnreadyCount: defaulted(count, '3', 'How many nodes may be unready whatever the percentage.'),
  newPodScaleUpDelay: defaulted(text, '0s', 'How old a pending pod must be to cause growth.'),
  scanInterval: defaulted(seconds, '10s', 'How often to look at the cluster.'),
  scaleDownDelayAfterAdd: defaulted(minutes, '10m', 'How long not to shrink after growing.'),
  scaleDownDelayAfterDelete: defaulted(seconds, '10s', 'How long not to shrink after removing a node.'),
  scaleDownDelayAfterFailure: defaulted(minutes, '3m', 'How long not to shrink after failing to.'),
  scaleDownUnneededTime: defaulted(minutes, '10m', 'How long a node must be unneeded before it is removed.'),
  scaleDownUnreadyTime: defaulted(minutes, '20m', 'The same for a node that is not ready.'),
  scaleDownUtilizationThreshold: defaulted(
    text,
    '0.5',
    'A node may be removed when its pods request less than this share of it, from 0 to 1.',
  ),
  skipNodesWithLocalStorage: defaulted(trueOrFalse, 'false', 'Keep nodes whose pods use local storage.'),
  skipNodesWithSystemPods: defaulted(trueOrFalse, 'true', 'Keep nodes that run `kube-system` pods, DaemonSets aside.'),
});
export type AutoScalerProfile = z.input<typeof autoscalerProfile>;
