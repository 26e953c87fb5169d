// What a machine shares with the template of a machine pool.
import type { AzureMachineSpec, Diagnostics, Image } from '../../api/index.ts';
import { checkSshPublicKey } from '../formats/ssh-key.ts';
import { listOf, type Field } from '../rules/field.ts';
import { checkOsDisk } from './disks.ts';

type VirtualMachine = Pick<AzureMachineSpec, 'image' | 'osDisk' | 'sshPublicKey' | 'diagnostics' | 'spotVMOptions'>;

const imageSources = ['id', 'marketplace', 'sharedGallery', 'computeGallery'] as const;

export function defaultDiagnostics(vm: VirtualMachine): void {
  (vm.diagnostics ??= {}).boot ??= { storageAccountType: 'Managed' };
}

export function checkVirtualMachine(vm: Field<VirtualMachine>): void {
  checkImage(vm.at('image'));
  checkOsDisk(vm.at('osDisk'));
  checkSshPublicKey(vm.at('sshPublicKey'));
  checkDiagnostics(vm.at('diagnostics'));
  const eviction = vm.stricter.at('spotVMOptions').at('evictionPolicy');
  if (eviction.value === 'Deallocate' && vm.value?.osDisk.diffDiskSettings) {
    eviction.invalid('must be Delete, since a VM with an ephemeral OS disk cannot be deallocated');
  }
}

function checkImage(image: Field<Image>): void {
  if (!image.value) return;
  const given = imageSources.filter((source) => image.value?.[source] !== undefined);
  if (given.length !== 1) image.invalid(`must have exactly one of ${listOf(imageSources)}`);
  if (image.value.id !== undefined) image.at('id').mustBeSet('must be the resource ID of an image');

  const gallery = image.at('computeGallery');
  if (gallery.value?.resourceGroup) gallery.at('subscriptionID').mustBeSet('must be given with resourceGroup');
  if (gallery.value?.subscriptionID) gallery.at('resourceGroup').mustBeSet('must be given with subscriptionID');
}

function checkDiagnostics(diagnostics: Field<Diagnostics>): void {
  const boot = diagnostics.at('boot');
  const uri = boot.at('userManaged').at('storageAccountURI');
  if (boot.value?.storageAccountType === 'UserManaged')
    uri.mustBeSet('must be given for storageAccountType UserManaged');
  else uri.mustBeEmpty('needs storageAccountType: UserManaged');
}
