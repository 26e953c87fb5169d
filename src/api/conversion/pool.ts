import { z } from 'zod';
import { intOrString } from '../../runtime/index.ts';
import { flag, int32, integer, text, textMap, texts } from '../common/fields.ts';
import { isObject, objectsIn } from './json.ts';
import type { OldVersion, OldVersions } from './old-version.ts';
import { conditions, content, fields, objectReference, operations, textFields } from './shared-schemas.ts';
import {
  dropDiskPlaceholders,
  image,
  preferVisibleImage,
  virtualMachine,
  vmIdentity,
  type Version,
} from './virtual-machine.ts';

function commonStatus(): z.ZodRawShape {
  const words = textFields('version', 'provisioningState', 'failureReason', 'failureMessage');
  return { ...words, ready: flag, conditions: conditions() };
}

function pool(version: Version, spec: z.ZodRawShape, status: z.ZodRawShape): ReturnType<OldVersion['schema']> {
  const template = virtualMachine(version).extend({ terminateNotificationTimeout: integer.optional() });
  const optional = { ...vmIdentity(), additionalTags: textMap, providerID: text, providerIDList: texts, ...spec };
  const instance = fields(textFields('instanceID', 'instanceName', 'providerID', 'provisioningState', 'version'), {
    latestModelApplied: flag,
  });
  return content(fields(optional, { location: text, template }), {
    ...commonStatus(),
    replicas: int32,
    instances: z.array(instance),
    ...status,
  });
}

const v1alpha4: OldVersion = {
  schema() {
    const rollingUpdate = fields({
      maxSurge: intOrString().default(1),
      maxUnavailable: intOrString().default(0),
      deletePolicy: z.enum(['Random', 'Newest', 'Oldest']).default('Oldest'),
    });
    const strategy = fields({ type: z.enum(['RollingUpdate']).default('RollingUpdate'), rollingUpdate }).default({
      type: 'RollingUpdate',
      rollingUpdate: { maxSurge: 1, maxUnavailable: 0, deletePolicy: 'Oldest' },
    });
    const status = { image: image('v1alpha4'), longRunningOperationStates: operations() };
    return pool('v1alpha4', { strategy, nodeDrainTimeout: text }, status);
  },
  settle: preferVisibleImage('spec.template'),
};

const v1alpha3: OldVersion = {
  schema() {
    const operation = fields(
      {
        name: text.describe('The name of the Azure resource.'),
        resourceGroup: text.describe('The group of the Azure resource.'),
        futureData: text.describe('What the manager needs to go on polling. Opaque.'),
      },
      { type: text.describe('The HTTP method that began the operation.') },
    );
    return pool('v1alpha3', {}, { longRunningOperationState: operation.describe('The first operation in flight.') });
  },

  down({ status }) {
    if (!isObject(status)) return;
    const [first] = objectsIn(status.longRunningOperationStates);
    status.longRunningOperationState = first && { ...first, futureData: first.data };
  },

  up(object) {
    dropDiskPlaceholders(object, 'spec.template');
    const { status } = object;
    if (!isObject(status) || !isObject(status.longRunningOperationState)) return;
    const only = status.longRunningOperationState;
    status.longRunningOperationStates = [{ ...only, data: only.futureData }];
  },

  settle: preferVisibleImage('spec.template'),
};

export const machinePoolVersions: OldVersions = { v1alpha4, v1alpha3 };

export const machinePoolMachineVersions: OldVersions = {
  v1alpha4: {
    schema() {
      const status = { instanceName: text, nodeRef: objectReference(), longRunningOperationStates: operations() };
      return {
        spec: fields({}, textFields('providerID', 'instanceID')).optional(),
        status: fields({ ...commonStatus(), ...status }, { latestModelApplied: flag }).optional(),
      };
    },
  },
};
