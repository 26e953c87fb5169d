import { z } from 'zod';
import { cloudProviderOverrides, rateLimit } from '../cluster/cloud-provider-overrides.ts';
import { securityRule } from '../cluster/security-group.ts';
import { flag, int32, nonEmptyText, text, textMap, texts } from '../common/fields.ts';
import { isObject, objectsAt, objectsIn, type JsonObject } from './json.ts';
import type { Draft, OldVersion, OldVersions } from './old-version.ts';
import { apiEndpoint, conditions, content, fields, objectReference, operations, textFields } from './shared-schemas.ts';

type Shape = z.ZodRawShape;

const ENVIRONMENT_ANNOTATION = 'azurecluster.infrastructure.cluster.x-k8s.io/azureEnvironment';
const VNET = 'spec.networkSpec.vnet';
const SUBNETS = 'spec.networkSpec.subnets[]';

const publicIP = (): z.ZodType => fields({ dnsName: text }, { name: text });

const rule = (): z.ZodObject =>
  securityRule.pick({
    name: true,
    description: true,
    protocol: true,
    direction: true,
    priority: true,
    source: true,
    sourcePorts: true,
    destination: true,
    destinationPorts: true,
  });

function loadBalancer(more: Shape = {}): z.ZodType {
  const frontendIP = fields({ privateIP: text, publicIP: publicIP() }, { name: nonEmptyText });
  return fields({ ...textFields('id', 'name', 'sku', 'type'), frontendIPs: z.array(frontendIP), ...more });
}

function subnet(rules: Shape, more: Shape): z.ZodType {
  const securityGroup = fields({ ...textFields('id', 'name'), tags: textMap, ...rules });
  const routeTable = fields(textFields('id', 'name'));
  return fields({ ...textFields('id', 'role'), cidrBlocks: texts, securityGroup, routeTable, ...more }, { name: text });
}

function vnet(more: Shape = {}): z.ZodType {
  return fields({ ...textFields('id', 'resourceGroup'), cidrBlocks: texts, tags: textMap, ...more }, { name: text });
}

function cluster(spec: Shape, status: Shape = {}): ReturnType<OldVersion['schema']> {
  const common = {
    ...textFields('resourceGroup', 'subscriptionID'),
    additionalTags: textMap,
    controlPlaneEndpoint: apiEndpoint(),
    identityRef: objectReference(),
  };
  return content(fields({ ...common, ...spec }, { location: text }), {
    ready: flag,
    failureDomains: z.record(text, fields({ controlPlane: flag, attributes: textMap })),
    conditions: conditions(),
    ...status,
  });
}

const v1alpha4: OldVersion = {
  schema() {
    const natGateway = fields({ ...textFields('id', 'name'), ip: publicIP() });
    const anySubnet = subnet({ securityRules: z.array(rule()) }, { natGateway });
    const anyLoadBalancer = loadBalancer({ frontendIPsCount: int32, idleTimeoutInMinutes: int32 });
    const spec = {
      azureEnvironment: text,
      bastionSpec: fields({ azureBastion: fields({ name: text, publicIP: publicIP(), subnet: anySubnet }) }),
      cloudProviderConfigOverrides: cloudProviderOverrides.extend({
        rateLimits: z.array(rateLimit.partial()).optional(),
      }),
      networkSpec: fields({
        vnet: vnet(),
        subnets: z.array(anySubnet),
        apiServerLB: anyLoadBalancer,
        nodeOutboundLB: anyLoadBalancer,
        controlPlaneOutboundLB: anyLoadBalancer,
        privateDNSZoneName: text,
      }),
    };
    return cluster(spec, { longRunningOperationStates: operations() });
  },
};

const v1alpha3: OldVersion = {
  schema() {
    const cidrBlock = text.describe('Deprecated: use `cidrBlocks`. Counts only when that is empty.');
    const internalLBIPAddress = text.describe('Has no effect.');
    const inbound = rule()
      .omit({ direction: true })
      .extend({ protocol: text.describe('`Tcp`, `Udp`, `Icmp` or `*`.') });
    const ingressRule = z.array(inbound).describe('The inbound security rules.');
    const subnets = z.array(subnet({ ingressRule }, { cidrBlock, internalLBIPAddress }));
    return cluster({ networkSpec: fields({ vnet: vnet({ cidrBlock }), subnets, apiServerLB: loadBalancer() }) });
  },

  retired: { [VNET]: ['cidrBlock'], [SUBNETS]: ['cidrBlock', 'internalLBIPAddress'] },

  down(object) {
    const environment = isObject(object.spec) && object.spec.azureEnvironment;
    if (environment && typeof environment === 'string') {
      object.metadata.annotations[ENVIRONMENT_ANNOTATION] = environment;
    }
    for (const group of objectsAt(object, `${SUBNETS}.securityGroup`)) {
      if (!group.securityRules) continue;
      group.ingressRule = objectsIn(group.securityRules).filter(({ direction }) => direction === 'Inbound');
    }
  },

  up(object) {
    const environment = object.metadata.annotations[ENVIRONMENT_ANNOTATION];
    delete object.metadata.annotations[ENVIRONMENT_ANNOTATION];
    if (environment && isObject(object.spec)) object.spec.azureEnvironment = environment;

    for (const network of [...objectsAt(object, VNET), ...objectsAt(object, SUBNETS)]) {
      const hasBlocks = Array.isArray(network.cidrBlocks) && network.cidrBlocks.length > 0;
      if (network.cidrBlock && !hasBlocks) network.cidrBlocks = [network.cidrBlock];
    }
    for (const group of objectsAt(object, `${SUBNETS}.securityGroup`)) {
      if (!group.ingressRule) continue;
      group.securityRules = objectsIn(group.ingressRule).map((ingress) => ({ ...ingress, direction: 'Inbound' }));
    }
  },

  settle(object, saved) {
    if (!saved) addImpliedLoadBalancers(object);
  },
};

/** v1alpha3 had no fields for its outbound load balancers, but always made them. */
function addImpliedLoadBalancers({ spec, metadata: { name } }: Draft): void {
  if (!isObject(spec)) return;
  const network = isObject(spec.networkSpec) ? spec.networkSpec : {};
  spec.networkSpec = network;
  network.nodeOutboundLB = outboundLoadBalancer(name, `pip-${name}-node-outbound`);
  if (isObject(network.apiServerLB) && network.apiServerLB.type === 'Internal') {
    network.controlPlaneOutboundLB = outboundLoadBalancer(`${name}-outbound-lb`, `pip-${name}-controlplane-outbound`);
  }
}

function outboundLoadBalancer(name: string, publicIPName: string): JsonObject {
  return {
    name,
    type: 'Public',
    sku: 'Standard',
    idleTimeoutInMinutes: 4,
    frontendIPsCount: 1,
    frontendIPs: [{ name: `${name}-frontEnd`, publicIP: { name: publicIPName } }],
  };
}

export const clusterVersions: OldVersions = { v1alpha4, v1alpha3 };
