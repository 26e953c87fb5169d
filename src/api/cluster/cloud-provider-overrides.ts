import { z } from 'zod';
import { flag, integer, optional, quantity, required } from '../common/fields.ts';

const rateLimitName = z.enum([
  'defaultRateLimit',
  'routeRateLimit',
  'subnetsRateLimit',
  'interfaceRateLimit',
  'routeTableRateLimit',
  'loadBalancerRateLimit',
  'publicIPAddressRateLimit',
  'securityGroupRateLimit',
  'virtualMachineRateLimit',
  'storageAccountRateLimit',
  'diskRateLimit',
  'snapshotRateLimit',
  'virtualMachineScaleSetRateLimit',
  'virtualMachineSizesRateLimit',
  'availabilitySetRateLimit',
]);

const rateLimitConfig = z.object({
  cloudProviderRateLimit: optional(flag, 'Turn the limit on.'),
  cloudProviderRateLimitQPS: optional(quantity, 'Reads a second, sustained.'),
  cloudProviderRateLimitBucket: optional(integer, 'Reads in one burst.'),
  cloudProviderRateLimitQPSWrite: optional(quantity, 'Writes a second, sustained.'),
  cloudProviderRateLimitBucketWrite: optional(integer, 'Writes in one burst.'),
});
export type RateLimitConfig = z.input<typeof rateLimitConfig>;

export const rateLimit = z.object({
  name: required(rateLimitName, 'The Azure client to limit. `defaultRateLimit` covers those not listed.'),
  config: optional(rateLimitConfig, 'The limit.'),
});

const backOffs = z.object({
  cloudProviderBackoff: optional(flag, 'Retry failed calls, waiting longer each time.'),
  cloudProviderBackoffRetries: optional(integer, 'The most retries of one call.'),
  cloudProviderBackoffDuration: optional(integer, 'The first wait, in seconds.'),
  cloudProviderBackoffExponent: optional(quantity, 'The factor by which each wait grows.'),
  cloudProviderBackoffJitter: optional(quantity, 'The largest random share added to a wait.'),
});

export const cloudProviderOverrides = z.object({
  rateLimits: optional(z.array(rateLimit), "Limits on the cloud provider's calls to Azure."),
  backOffs: optional(backOffs, 'How the cloud provider retries.'),
});
export type CloudProviderConfigOverrides = z.input<typeof cloudProviderOverrides>;
