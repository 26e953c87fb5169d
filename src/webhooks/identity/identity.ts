import { AzureClusterIdentity, type ObjectReference } from '../../api/index.ts';
import type { Field } from '../rules/field.ts';
import type { KindRules, RuleContext } from '../rules/kind-rules.ts';

export const identityRules: KindRules<AzureClusterIdentity> = {
  kind: AzureClusterIdentity,
  check(identity) {
    const spec = identity.at('spec');
    const type = spec.value?.type;
    if (type !== 'UserAssignedMSI') {
      // CAPZ v1.4.5 had no webhook for this kind, so it stored such objects.
      spec.stricter.at('resourceID').mustBeEmpty('is only for type UserAssignedMSI');
    }
    if (type !== 'UserAssignedIdentityCredential') {
      for (const key of ['userAssignedIdentityCredentialsPath', 'userAssignedIdentityCredentialsCloudType'] as const) {
        spec.at(key).mustBeEmpty('is only for type UserAssignedIdentityCredential');
      }
    }
  },
  checkChange(identity) {
    identity.at('spec').at('type').mustNotChange('create another identity');
  },
};

/** Without a reference the manager would use its own credentials, which no `allowedNamespaces` limits. */
export function checkIdentityRef(reference: Field<ObjectReference>, { allowAmbientCredentials }: RuleContext): void {
  if (reference.value) {
    reference.stricter.at('name').mustBeSet('must name an AzureClusterIdentity');
  } else if (!allowAmbientCredentials) {
    reference.stricter.mustBeSet(
      'must refer to an AzureClusterIdentity, unless the manager runs with --allow-ambient-credentials',
    );
  }
}
