import { z } from 'zod';
import { defaulted, flag, optional, required, text, textMap } from '../common/fields.ts';

export const addonProfile = z.object({
  name: required(text, 'The name of the add-on, such as `azurepolicy`.'),
  enabled: required(flag, 'Turn the add-on on.'),
  config: optional(textMap, 'Settings for the add-on.'),
});
export type AddonProfile = z.input<typeof addonProfile>;

const plan = z.object({
  name: optional(text, 'The ID of the plan. Default: `<control plane>-<product>`.'),
  product: optional(text, 'The ID of the Marketplace offer.'),
  publisher: optional(text, 'The ID of the publisher.'),
  version: optional(text, 'The version of the product.'),
  promotionCode: optional(text, 'A promotion code from the publisher.'),
});

const scope = z.object({
  scopeType: required(z.enum(['Cluster', 'Namespace']), 'Whether the extension serves the cluster or one namespace.'),
  releaseNamespace: optional(text, 'Where to install it. Needed for `Cluster`, and only for it.'),
  targetNamespace: optional(text, 'The namespace that it serves. Needed for `Namespace`, and only for it.'),
});

export const extension = z.object({
  name: required(text, 'The name of the extension.'),
  extensionType: required(text, 'What to install, such as `microsoft.flux`. Immutable.'),
  autoUpgradeMinorVersion: defaulted(flag, true, 'Let Azure upgrade the extension.'),
  releaseTrain: optional(text, 'The channel of upgrades, such as `Stable`. Cannot be changed to another.'),
  version: optional(text, 'The version to hold. Needs `autoUpgradeMinorVersion: false`. Cannot be changed to another.'),
  configurationSettings: optional(textMap, 'Settings for the extension.'),
  plan: optional(plan, 'The plan of an extension from the Marketplace. Cannot be changed to another.'),
  scope: optional(scope, 'Where the extension is installed. Immutable.'),
  identity: optional(z.enum(['SystemAssigned']), 'The managed identity of the extension resource. Immutable.'),
  aksAssignedIdentityType: optional(
    z.enum(['SystemAssigned', 'UserAssigned']),
    'The type of identity that AKS gives the extension.',
  ),
});
export type AKSExtension = z.input<typeof extension>;

export const fleetsMember = z.object({
  managerName: required(text, 'The name of the fleet.'),
  managerResourceGroup: required(text, 'The group of the fleet.'),
  name: optional(text, "The name of the member. Default: the Cluster's name. Cannot change once set."),
  group: defaulted(text, 'default', 'The update group of the member within the fleet.'),
});
export type FleetsMember = z.input<typeof fleetsMember>;
