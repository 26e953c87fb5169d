import { z } from 'zod';
import { flag, text, textMap } from '../common/fields.ts';
import type { OldVersion, OldVersions } from './old-version.ts';
import { conditions, content, fields, operations, textFields } from './shared-schemas.ts';
import {
  dropDiskPlaceholders,
  preferVisibleImage,
  virtualMachine,
  vmIdentity,
  type Version,
} from './virtual-machine.ts';

function machineSpec(version: Version): z.ZodType {
  const machine = fields({
    ...textFields('providerID', 'failureDomain'),
    ...vmIdentity(),
    additionalTags: textMap,
    allocatePublicIP: flag,
    enableIPForwarding: flag,
  });
  const spec = virtualMachine(version).extend(machine.shape);
  if (version === 'v1alpha4') return spec;

  const zone = fields({ id: text.describe('Has no effect.'), enabled: flag.describe('Has no effect.') });
  return spec.extend({
    location: text.describe("Has no effect: a machine is in its cluster's region."),
    availabilityZone: zone.optional().describe('Has no effect: use `failureDomain`.'),
  });
}

function machine(version: Version): ReturnType<OldVersion['schema']> {
  return content(machineSpec(version), {
    ...textFields('vmState', 'failureReason', 'failureMessage'),
    ready: flag,
    addresses: z.array(fields({}, textFields('type', 'address'))),
    conditions: conditions(),
    ...(version === 'v1alpha4' && { longRunningOperationStates: operations() }),
  });
}

function template(version: Version): ReturnType<OldVersion['schema']> {
  return content(fields({}, { template: fields({}, { spec: machineSpec(version) }) }));
}

function versionsOf(schema: typeof machine, specPath: string): OldVersions {
  const settle = preferVisibleImage(specPath);
  return {
    v1alpha4: { schema: () => schema('v1alpha4'), settle },
    v1alpha3: {
      schema: () => schema('v1alpha3'),
      retired: { [specPath]: ['location', 'availabilityZone'] },
      up: (object) => dropDiskPlaceholders(object, specPath),
      settle,
    },
  };
}

export const machineVersions: OldVersions = versionsOf(machine, 'spec');
export const machineTemplateVersions: OldVersions = versionsOf(template, 'spec.template.spec');
