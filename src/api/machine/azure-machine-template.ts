import { defineKind, type ObjectOf } from '../../runtime/index.ts';
import { required } from '../common/fields.ts';
import { providerKind } from '../common/provider-kind.ts';
import { conditions, observedGeneration, statusOf } from '../common/status.ts';
import { templateMetadata, templateOf } from '../common/template.ts';
import { machineSpec } from './azure-machine.ts';
import { nodeCapacity } from './node-capacity.ts';

export const AzureMachineTemplate = defineKind({
  ...providerKind,
  kind: 'AzureMachineTemplate',
  description: 'The pattern from which a control plane or a MachineDeployment makes AzureMachines.',
  spec: templateOf('AzureMachine', {
    metadata: templateMetadata,
    spec: required(
      machineSpec,
      'The spec of each AzureMachine. Immutable: refer to a new template to roll out a change.',
    ),
  }).optional(),
  status: statusOf({ ...nodeCapacity, observedGeneration, conditions }),
});
export type AzureMachineTemplate = ObjectOf<typeof AzureMachineTemplate>;
