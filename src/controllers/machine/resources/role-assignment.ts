import type { AzureMachineSpec } from '../../../api/index.ts';
import { API_VERSIONS, resourceId, sameId, textAt, type ArmResource, type Wanted } from '../../../azure/index.ts';
import type { ServiceType } from '../../status/services.ts';

const CONTRIBUTOR = 'b24988ac-6180-42a0-ab88-20f7382dd24c';

export const roleAssignmentType: ServiceType = {
  name: 'Microsoft.Authorization/roleAssignments',
  apiVersion: API_VERSIONS.authorization,
  service: { name: 'roleassignments' },
  tagged: false,
  maxAgeMs: 3_600_000,
  // Azure never changes an assignment, and rewrites the scope in the ID of its role.
  rules: { properties: 'createOnly' },
  satisfiedBy: ['RoleAssignmentExists'],
};

export interface Principal {
  /** Of the VM or scale set. */
  readonly id: string;
  /** Its live body, if it is ours. */
  readonly live: ArmResource | undefined;
  readonly subscriptionId: string;
}

/** The role of a system-assigned identity. */
export function roleAssignment(
  spec: Pick<AzureMachineSpec, 'identity' | 'systemAssignedIdentityRole' | 'roleAssignmentName'>,
  principal: Principal,
): Wanted | undefined {
  const role = spec.systemAssignedIdentityRole;
  const name = role?.name || spec.roleAssignmentName;
  if (spec.identity !== 'SystemAssigned' || !name) return undefined;
  const subscription = `/subscriptions/${principal.subscriptionId}`;
  const principalId = textAt(principal.live, 'identity', 'principalId');
  return {
    type: roleAssignmentType,
    id: resourceId(role?.scope || subscription, roleAssignmentType.name, name),
    dependsOn: [principal.id],
    // The spec can name any assignment anywhere, so while our principal is known, nothing else counts.
    proof: ({ live, created }) =>
      'id' in live && principalId ? sameId(textAt(live, 'properties', 'principalId'), principalId) : created,
    body: ({ dependency }) => ({
      properties: {
        principalId: textAt(dependency(principal.id), 'identity', 'principalId'),
        principalType: 'ServicePrincipal',
        roleDefinitionId:
          role?.definitionID || `${subscription}/providers/Microsoft.Authorization/roleDefinitions/${CONTRIBUTOR}`,
      },
    }),
  };
}
