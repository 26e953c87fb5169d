import { z } from 'zod';
import { flag, int32, text, textMap, texts } from '../common/fields.ts';
import { objectsAt } from './json.ts';
import type { OldVersion, OldVersions } from './old-version.ts';
import { apiEndpoint, content, fields, objectReference, operations, textFields } from './shared-schemas.ts';

const managedCluster: OldVersion = {
  schema: () => content(fields({ controlPlaneEndpoint: apiEndpoint() }), { ready: flag }),
};

export const managedClusterVersions: OldVersions = { v1alpha4: managedCluster, v1alpha3: managedCluster };

function controlPlaneSpec(optional: z.ZodRawShape, required: z.ZodRawShape = {}): z.ZodType {
  const addressSpace = textFields('name', 'cidrBlock');
  return fields(
    {
      ...textFields('subscriptionID', 'dnsServiceIP'),
      aadProfile: fields({}, { managed: flag, adminGroupObjectIDs: texts }),
      additionalTags: textMap,
      controlPlaneEndpoint: apiEndpoint(),
      loadBalancerSKU: z.enum(['Basic', 'Standard']),
      networkPlugin: z.enum(['azure', 'kubenet']),
      networkPolicy: z.enum(['azure', 'calico']),
      virtualNetwork: fields({ subnet: fields({}, addressSpace) }, addressSpace),
      ...optional,
    },
    { ...textFields('location', 'resourceGroupName', 'sshPublicKey'), version: text.min(2), ...required },
  );
}

export const managedControlPlaneVersions: OldVersions = {
  v1alpha4: {
    schema() {
      const spec = controlPlaneSpec({
        nodeResourceGroupName: text,
        identityRef: objectReference(),
        sku: fields({}, { tier: z.enum(['Free', 'Paid']).describe('`Paid` is `Standard` in v1beta1.') }),
        loadBalancerProfile: fields({
          managedOutboundIPs: int32,
          outboundIPs: texts,
          outboundIPPrefixes: texts,
          allocatedOutboundPorts: int32,
          idleTimeoutInMinutes: int32,
        }),
        apiServerAccessProfile: fields({
          authorizedIPRanges: texts,
          enablePrivateCluster: flag,
          enablePrivateClusterPublicFQDN: flag,
          privateDNSZone: z.enum(['System', 'None']),
        }),
      });
      return content(spec, { ready: flag, initialized: flag, longRunningOperationStates: operations() });
    },

    // Defaulting turns Paid into Standard, and the API server then checks the result against this version's enum.
    down(object) {
      for (const sku of objectsAt(object, 'spec.sku')) if (sku.tier === 'Standard') sku.tier = 'Paid';
    },
  },
  v1alpha3: {
    schema: () => content(controlPlaneSpec({}, { nodeResourceGroupName: text }), { ready: flag, initialized: flag }),
  },
};

function managedPool(more: z.ZodRawShape = {}): ReturnType<OldVersion['schema']> {
  const spec = fields(
    { osDiskSizeGB: int32, providerIDList: texts, ...more },
    { mode: z.enum(['System', 'User']), sku: text },
  );
  return content(spec, { ...textFields('errorReason', 'errorMessage'), ready: flag, replicas: int32 });
}

export const managedMachinePoolVersions: OldVersions = {
  v1alpha4: { schema: () => managedPool({ name: text }) },
  v1alpha3: { schema: () => managedPool() },
};
