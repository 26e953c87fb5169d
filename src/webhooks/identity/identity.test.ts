import { expect, test } from 'vitest';
import { deniedOnCreate, deniedOnUpdate } from '../../../test/support/admission.ts';

test.for([
  ['resourceID', 'UserAssignedMSI'],
  ['userAssignedIdentityCredentialsPath', 'UserAssignedIdentityCredential'],
  ['userAssignedIdentityCredentialsCloudType', 'UserAssignedIdentityCredential'],
])('%s is only for type %s', async ([field, type]) => {
  expect(await deniedOnCreate('AzureClusterIdentity', { [field]: 'x', type })).toBe('');
  expect(await deniedOnCreate('AzureClusterIdentity', { [field]: 'x' })).toBe(field);
});

test('the type cannot change', async () => {
  expect(await deniedOnUpdate('AzureClusterIdentity', {}, { type: 'ServicePrincipal' })).toBe('type');
});
