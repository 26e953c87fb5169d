import { ArmError, invalidParameter } from '../model/errors.ts';
import { fill, number, set, text, unset } from '../model/json.ts';
import type { Answer, ResourceType } from '../model/resource.ts';
import { compute, networkNames } from './providers.ts';

const WRITTEN: Answer = { status: 202, state: 'Updating', seconds: 1, retryAfter: 2 };

/** Premium performance tiers: the largest size in GB, the name, IOPS and MB/s. */
const TIERS = [
  [32, 'P4', 120, 25],
  [64, 'P6', 240, 50],
  [128, 'P10', 500, 100],
  [256, 'P15', 1100, 125],
  [512, 'P20', 2300, 150],
  [1024, 'P30', 5000, 200],
  [Infinity, 'P40', 7500, 250],
] as const;

/** Managed disks. */
export const disk: ResourceType = {
  name: 'Microsoft.Compute/disks',
  provider: { ...compute, polling: 'disk', limits: {} },
  names: networkNames(1, 80),
  create: WRITTEN,
  update: WRITTEN,
  remove: { status: 202, seconds: 1 },
  patch: 'all',
  defaults: { sku: { name: 'Standard_LRS' } },
  required: ['properties.creationData.createOption'],
  immutable: ['properties.creationData.createOption', 'zones'],
  serverSet: ['managedBy', 'properties.uniqueId', 'properties.timeCreated', 'properties.diskState'],
  notFound: (name) => new ArmError(404, 'NotFound', `Disk ${name} is not found.`),
  inUse: (resource, user) =>
    new ArmError(409, 'OperationNotAllowed', `Disk ${resource.name} is attached to VM ${user.id}.`),
  prepare({ body, previous }) {
    if ((number(body, 'properties.diskSizeGB') ?? Infinity) >= (number(previous, 'properties.diskSizeGB') ?? 0)) return;
    throw invalidParameter('diskSizeGB', 'A disk cannot be made smaller.');
  },
  finish(cloud, resource) {
    cloud.store.amend(resource, (body) => {
      const sizeGB = number(body, 'properties.diskSizeGB') ?? 30;
      const premium = text(body, 'sku.name').startsWith('Premium');
      const [, tier, diskIOPSReadWrite = 500, diskMBpsReadWrite = 60] =
        (premium && TIERS.find(([most]) => sizeGB <= most)) || [];
      const access = {
        encryption: { type: 'EncryptionAtRestWithPlatformKey' },
        networkAccessPolicy: 'AllowAll',
        publicNetworkAccess: 'Enabled',
      };
      const made = { uniqueId: cloud.guid(), timeCreated: cloud.clock.timestamp(), diskState: 'Unattached' };
      fill(body, {
        sku: { tier: premium ? 'Premium' : 'Standard' },
        properties: { tier, diskIOPSReadWrite, diskMBpsReadWrite, ...access, ...made },
      });
      set(body, 'properties.diskSizeBytes', sizeGB * 2 ** 30);
    });
    return undefined;
  },
  present(shown, resource, { cloud }) {
    if (resource.state === 'Updating')
      for (const field of ['uniqueId', 'timeCreated', 'diskState']) unset(shown, `properties.${field}`);
    const [vm] = cloud.store.find(resource.id);
    if (!vm) return;
    shown.managedBy = vm.id;
    set(shown, 'properties.diskState', vm.power === 'deallocated' ? 'Reserved' : 'Attached');
  },
};
