import { defineKind, type ObjectOf } from '../../runtime/index.ts';
import { required } from '../common/fields.ts';
import { providerKind } from '../common/provider-kind.ts';
import { templateMetadata, templateOf } from '../common/template.ts';
import { machinePoolSpec } from './azure-machine-pool.ts';

export const AzureMachinePoolTemplate = defineKind({
  ...providerKind,
  kind: 'AzureMachinePoolTemplate',
  shortNames: ['ampt'],
  description: 'The pattern from which a ClusterClass makes AzureMachinePools.',
  spec: templateOf('AzureMachinePool', {
    metadata: templateMetadata,
    spec: required(
      machinePoolSpec,
      'The spec of each AzureMachinePool. Immutable: refer to a new template to change it.',
    ),
  }),
});
export type AzureMachinePoolTemplate = ObjectOf<typeof AzureMachinePoolTemplate>;
