import type { DataDisk, ManagedDiskParameters, OSDisk, SecurityProfile } from '../../api/index.ts';
import { mustBeUnique, type Field } from '../rules/field.ts';

const osDiskTypes = ['Standard_LRS', 'StandardSSD_LRS', 'StandardSSD_ZRS', 'Premium_LRS', 'Premium_ZRS'];
/** Azure offers these only as data disks, and without host caching. */
const uncachedTypes = ['PremiumV2_LRS', 'UltraSSD_LRS'];

export function defaultDataDisks(disks: DataDisk[] = []): void {
  const taken = new Set(disks.map(({ lun }) => lun));
  let next = 0;
  for (const disk of disks) {
    while (taken.has(next)) next += 1;
    disk.lun ??= next++;
    disk.cachingType ||= uncachedTypes.includes(disk.managedDisk?.storageAccountType ?? '') ? 'None' : 'ReadWrite';
  }
}

export function checkDataDisks(list: Field<DataDisk[]>): void {
  const disks = list.items('nameSuffix');
  mustBeUnique(disks.map((disk) => disk.at('nameSuffix')));
  mustBeUnique(disks.map((disk) => disk.at('lun')));
  for (const disk of disks) {
    disk.at('nameSuffix').mustBeSet('must be given, since the disk is named after it');
    disk.at('diskSizeGB').mustBeWithin(4, 32_767);
    disk.at('lun').mustBeWithin(0, 63);
    if (!disk.value?.managedDisk) continue;
    const type = disk.at('managedDisk').at('storageAccountType');
    type.mustBeOneOf([...osDiskTypes, ...uncachedTypes]);
    if (uncachedTypes.includes(type.value ?? '') && (disk.value.cachingType ?? 'None') !== 'None') {
      (type.value === 'PremiumV2_LRS' ? disk.stricter : disk)
        .at('cachingType')
        .invalid(`must be None for ${type.value}`);
    }
  }
}

export function checkOsDisk(disk: Field<OSDisk>): void {
  disk.at('diskSizeGB').mustBeWithin(1, 2048);
  const osType = disk.at('osType');
  if (osType.value !== undefined) (osType.value ? osType.stricter : osType).mustBeOneOf(['Linux', 'Windows']);
  const ephemeral = disk.at('diffDiskSettings');
  if (ephemeral.value?.option !== 'Local') ephemeral.at('placement').mustBeEmpty('needs option Local');

  const managed = disk.at('managedDisk');
  if (!managed.value) return;
  const type = managed.at('storageAccountType');
  (type.value === 'PremiumV2_LRS' ? type.stricter : type).mustBeOneOf(osDiskTypes);
  if (ephemeral.value) managed.at('diskEncryptionSet').mustBeEmpty('cannot be used with diffDiskSettings');
  if (managed.value.securityProfile?.securityEncryptionType !== 'DiskWithVMGuestState') {
    managed
      .at('securityProfile')
      .at('diskEncryptionSet')
      .mustBeEmpty('needs securityEncryptionType DiskWithVMGuestState');
  }
}

/** An OS disk with confidential encryption boots only in a confidential VM. */
export function checkSecurityProfile(profile: Field<SecurityProfile>, osDisk: ManagedDiskParameters | undefined): void {
  const encryption = osDisk?.securityProfile?.securityEncryptionType;
  if (!encryption) return;
  const reason = `when the OS disk's securityEncryptionType is ${encryption}`;
  if (!profile.value) return profile.stricter.mustBeSet(`must describe a ConfidentialVM ${reason}`);

  const { securityType, uefiSettings, encryptionAtHost } = profile.value;
  if (securityType !== 'ConfidentialVM') profile.at('securityType').invalid(`must be ConfidentialVM ${reason}`);
  const uefi = profile.at('uefiSettings');
  if (!uefiSettings?.vTpmEnabled) uefi.at('vTpmEnabled').invalid(`must be true ${reason}`);
  if (encryption !== 'DiskWithVMGuestState') return;
  if (!uefiSettings?.secureBootEnabled) uefi.at('secureBootEnabled').invalid(`must be true ${reason}`);
  if (encryptionAtHost) profile.at('encryptionAtHost').invalid(`must be false ${reason}`);
}
