import { z } from 'zod';
import { alwaysDefaulted, defaulted, int32, optional, required, text } from '../common/fields.ts';

const cachingType = z.enum(['None', 'ReadOnly', 'ReadWrite']);

const diskEncryptionSet = z.object({ id: optional(text, 'The resource ID of the disk encryption set.') });

const diskSecurityProfile = z.object({
  securityEncryptionType: optional(
    z.enum(['VMGuestStateOnly', 'DiskWithVMGuestState']),
    'Whether to encrypt only the guest state of a confidential VM, or the disk with it.',
  ),
  diskEncryptionSet: optional(diskEncryptionSet, 'Your own key for it. Needs `DiskWithVMGuestState`.'),
});

const managedDisk = z.object({
  storageAccountType: optional(
    text,
    '`Standard_LRS`, `StandardSSD_LRS`, `StandardSSD_ZRS`, `Premium_LRS` or `Premium_ZRS`; for data disks also `PremiumV2_LRS` or `UltraSSD_LRS`. Needed.',
  ),
  diskEncryptionSet: optional(diskEncryptionSet, 'Your own key for encryption at rest. Not for an ephemeral disk.'),
  securityProfile: optional(diskSecurityProfile, 'Confidential encryption. Applies only to the OS disk.'),
});
export type ManagedDiskParameters = z.input<typeof managedDisk>;

const diffDiskSettings = z.object({
  option: required(z.enum(['Local']), 'Keep the disk on the host.'),
  placement: optional(
    z.enum(['CacheDisk', 'NvmeDisk', 'ResourceDisk']),
    'Which local storage holds the disk. Default: Azure picks by VM size.',
  ),
});

export const osDisk = z.object({
  osType: alwaysDefaulted(text, 'Linux', '`Linux` or `Windows`.'),
  diskSizeGB: optional(int32, 'The size in GiB, up to 2048. Default: that of the image.'),
  cachingType: defaulted(cachingType, 'None', 'How the host caches the disk.'),
  managedDisk: optional(managedDisk, 'The storage type and encryption.'),
  diffDiskSettings: optional(diffDiskSettings, 'Makes the disk ephemeral. The VM size must support that.'),
});
export type OSDisk = z.input<typeof osDisk>;

export const dataDisk = z.object({
  nameSuffix: required(text, 'The disk is named `<machine>_<nameSuffix>`. Unique within the machine.'),
  diskSizeGB: required(int32, 'The size in GiB, from 4 to 32767.'),
  lun: optional(
    int32,
    'The slot, from 0 to 63, unique within the machine. An AzureMachine defaults to the lowest free.',
  ),
  cachingType: optional(
    cachingType,
    'How the host caches the disk. An AzureMachine defaults to `ReadWrite`, or `None` where the storage type has no caching.',
  ),
  managedDisk: optional(managedDisk, 'The storage type and encryption.'),
});
export type DataDisk = z.input<typeof dataDisk>;
