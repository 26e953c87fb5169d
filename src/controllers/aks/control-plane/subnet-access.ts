// AKS gives a cluster's identity a role only on its node resource group. Without one on the nodes' subnets too, the
// cluster comes up, but cannot make internal load balancers there. Capstan reports that and does not assign the role,
// so that its own identity needs no right to assign roles.
import type { Condition } from '../../../api/index.ts';
import type { ManagedClusterBody } from '../../../azure/bodies/index.ts';
import { API_VERSIONS, ArmError, idKey, isWithin, objectsAt, textAt, textsAt } from '../../../azure/index.ts';
import type { Lookups } from '../../../provider/lookups.ts';
import { roleAssignmentType } from '../../../provider/resources/role-assignment.ts';
import { poolProfilesOf } from '../resources/wire.ts';

export const SUBNET_ACCESS_CONDITION = 'SubnetAccessReady';

const NEEDED_ACTIONS = [
  'Microsoft.Network/virtualNetworks/subnets/read',
  'Microsoft.Network/virtualNetworks/subnets/join/action',
];
/** A new role takes about this long to take effect, so reading more often would gain little. */
const MISSING_ROLE_TTL_MS = 10 * 60_000;
const HELD_ROLE_TTL_MS = 60 * 60_000;

type Reader = Pick<Lookups, 'account' | 'call'> & { readonly isRefresh: boolean };

/** In a role's actions, `*` stands for any text, and between two slashes also for no part at all. */
function matches(pattern: string, action: string): boolean {
  const source = pattern
    .replaceAll('/*/', '/*')
    .split('*')
    .map((text) => RegExp.escape(text));
  return new RegExp(`^${source.join('.*')}$`, 'i').test(action);
}

/** Counts roles that are assigned above the subnet or to a group of the principal, and custom roles. */
async function mayUse(
  { account, call, isRefresh }: Reader,
  principalId: string,
  subnetId: string,
  maxAgeMs: number,
): Promise<boolean> {
  const source = isRefresh ? 'fresh' : 'cached';
  const options = { ...call, apiVersion: API_VERSIONS.authorization, source, maxAgeMs } as const;
  const query = { $filter: `atScope() and assignedTo('${principalId}')` };
  const assignments = await account.arm.list(`${subnetId}/providers/${roleAssignmentType.name}`, { ...options, query });
  const roleIds = new Set(assignments?.flatMap((each) => textAt(each, 'properties', 'roleDefinitionId') ?? []));
  const roles = await Promise.all([...roleIds].map((id) => account.arm.get(id, options)));
  const permissions = roles.flatMap((role) => objectsAt(role, 'properties', 'permissions'));
  return NEEDED_ACTIONS.every((action) =>
    permissions.some((permission) => {
      const names = (list: string): boolean => textsAt(permission, list).some((pattern) => matches(pattern, action));
      return names('actions') && !names('notActions');
    }),
  );
}

/** `undefined` for a cluster that has no managed identity, or whose network AKS keeps itself. */
export async function subnetAccessOf(
  reader: Reader,
  live: ManagedClusterBody,
  nodeGroupId: string,
): Promise<Omit<Condition, 'type' | 'lastTransitionTime'> | undefined> {
  const [userAssigned] = Object.values(live.identity?.userAssignedIdentities ?? {});
  const principalId = userAssigned?.principalId ?? live.identity?.principalId;
  const used = poolProfilesOf(live).flatMap(({ vnetSubnetID, podSubnetID }) =>
    [vnetSubnetID ?? [], podSubnetID ?? []].flat(),
  );
  const subnetIds = [...new Map(used.map((id) => [idKey(id), id])).values()].filter((id) => !isWithin(id, nodeGroupId));
  if (!principalId || subnetIds.length === 0) return undefined;

  try {
    const isUsable = async (id: string): Promise<boolean> =>
      (await mayUse(reader, principalId, id, HELD_ROLE_TTL_MS)) ||
      mayUse({ account: reader.account, call: reader.call, isRefresh: false }, principalId, id, MISSING_ROLE_TTL_MS);
    const usable = await Promise.all(subnetIds.map(isUsable));
    const assignee = `--assignee-principal-type ServicePrincipal --assignee-object-id ${principalId}`;
    const commands = subnetIds
      .filter((_, index) => !usable[index])
      .toSorted()
      .map((id) => `az role assignment create --role "Network Contributor" ${assignee} --scope ${id}`);
    if (commands.length === 0) return { status: 'True' };
    const message = `The cluster's identity has no role that lets it use the subnet of its nodes, so internal load balancers will fail. Run: ${commands.join(' && ')}`;
    return { status: 'False', reason: 'SubnetRoleMissing', severity: 'Warning', message };
  } catch (error) {
    if (!(error instanceof ArmError)) throw error;
    // The message omits the request's ID, so that a lasting failure is written once.
    return { status: 'Unknown', reason: 'RolesNotRead', message: `${error.code}: ${error.detail}` };
  }
}
