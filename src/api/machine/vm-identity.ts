import { z } from 'zod';
import { defaulted, optional, required, text } from '../common/fields.ts';

const userAssignedIdentity = z.object({
  providerID: required(text, 'The resource ID of the managed identity, with or without `azure://` before it.'),
});
export type UserAssignedIdentity = z.input<typeof userAssignedIdentity>;

const systemAssignedIdentityRole = z.object({
  name: optional(text, 'The name of the role assignment, a UUID. Generated if empty; leave it empty in a template.'),
  definitionID: optional(text, 'The resource ID of the role definition. Default: Contributor.'),
  scope: optional(text, "Where the role applies. Default: the cluster's whole subscription."),
});
export type SystemAssignedIdentityRole = z.input<typeof systemAssignedIdentityRole>;

const vmIdentity = z.enum(['None', 'SystemAssigned', 'UserAssigned']);
export type VMIdentity = z.input<typeof vmIdentity>;

/** The managed identity of a VM or a scale set. */
export const vmIdentityFields = {
  identity: defaulted(vmIdentity, 'None', 'The type of managed identity that software on the machine signs in with.'),
  userAssignedIdentities: optional(
    z.array(userAssignedIdentity),
    'The identities to attach. Needed for `UserAssigned`, and only for it.',
  ),
  systemAssignedIdentityRole: optional(systemAssignedIdentityRole, 'The role to grant a `SystemAssigned` identity.'),
  roleAssignmentName: optional(text, 'Deprecated: use `systemAssignedIdentityRole.name`, to which it is moved.'),
};
