/** A field in which the simulator's reply and Azure's differ. List positions are left out of `path`. */
export interface Difference {
  path: string;
  azure: unknown;
  simulator: unknown;
}

/** Values that Azure makes up. The simulator must give one of the same type. */
const GENERATED =
  /(^|\.)(e[tT]ag|\w*Guid|vmId|uniqueId|resourceUID|principalId|clientId|objectId|tenantId|ipAddress|macAddress|dnsName|\w*(fqdn|FQDN)|internalDomainNameSuffix|exactVersion|nodeImageVersion|time|\w+Time|timeCreated|\w+edOn|message|kubeconfigs\.value)$/;

const GUID = /[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}/g;

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

function sameValue(azure: unknown, simulator: unknown, path: string): boolean {
  if (GENERATED.test(path) && !(path.endsWith('fqdn') && String(azure).endsWith('.')))
    return typeof azure === typeof simulator;
  if (typeof azure !== 'string' || typeof simulator !== 'string') return azure === simulator;
  // Azure is not consistent in the case of a group's name, even within one reply.
  const plain = (text: string) =>
    text.replace(GUID, 'GUID').replace(/(?<=\/resourceGroups\/)[^/]+/, (group) => group.toLowerCase());
  return plain(azure) === plain(simulator);
}

/** Every field that one body has and the other lacks, or has with another value. */
export function differences(azure: unknown, simulator: unknown, path = ''): Difference[] {
  if (!isObject(azure) || !isObject(simulator)) {
    return sameValue(azure ?? undefined, simulator ?? undefined, path) ? [] : [{ path, azure, simulator }];
  }
  if (Array.isArray(azure) && Array.isArray(simulator) && azure.every((item) => item?.name)) {
    // The order of named items carries no meaning.
    const position = (item: any) => azure.findIndex(({ name }) => name === item?.name);
    const aligned = simulator.toSorted((one, other) => position(one) - position(other));
    if (aligned.some((item, index) => item !== simulator[index])) return differences(azure, aligned, path);
  }
  const keys = new Set([...Object.keys(azure), ...Object.keys(simulator)]);
  return [...keys].flatMap((key) =>
    differences(azure[key], simulator[key], Array.isArray(azure) ? path : `${path}${path && '.'}${key}`),
  );
}

/** A known difference. It never covers a status, an async header or an error code. */
export interface Exception {
  reason: string;
  /** Of the request's URL. */
  url?: RegExp;
  path: RegExp;
  when?: 'missing' | 'extra';
}

export const EXCEPTIONS: Exception[] = [
  {
    reason: 'Network fields that no request sets and Capstan does not read',
    when: 'missing',
    url: /Microsoft\.Network/,
    path: /\.(publicUri|scope|privateIPAddresses(V6)?|internalId|privateEndpointVNetPolicies|disablePeeringRoute|ipamPoolPrefixAllocations|routeServiceVips)$/,
  },
  {
    reason: "The wording of a security group's default rules",
    when: 'missing',
    path: /defaultSecurityRules\.properties\.description$/,
  },
  {
    reason: 'Azure drops the retired enableVmProtection; the simulator keeps what it does not know',
    when: 'extra',
    path: /\.enableVmProtection$/,
  },
  {
    reason: 'What the guest reports: its OS and agent version',
    when: 'missing',
    path: /instanceView\.(osName|osVersion|vmAgent\.vmAgentVersion)$/,
  },
  { reason: 'Who made a role assignment', when: 'missing', path: /\.(created|updated)By$/ },
  {
    reason: "A disk's performance tier while it is being updated",
    when: 'missing',
    url: /\/disks\//,
    path: /^properties\.tier$/,
  },
  {
    reason: "Tags, extensions and settings that the recording subscription's policies added",
    when: 'missing',
    url: /ScaleSets/,
    path: /^tags$|\.extensionProfile$|\.enableVMAgentPlatformUpdates$/,
  },
  {
    reason: "A scale set NIC's enableAcceleratedNetworking, which Azure fills in at one API version and not at another",
    when: 'missing',
    url: /ScaleSets/,
    path: /\.enableAcceleratedNetworking$/,
  },
  {
    reason: "A scale set instance's etag, which is simulated only from the version at which a VM has one",
    when: 'missing',
    url: /ScaleSets/,
    path: /^value\.etag$/,
  },
  {
    reason: 'Defaults that only the AKS preview API adds',
    when: 'missing',
    url: /-preview/,
    path: /\.(podLinkLocalAccess|diskCSIDriver\.version|controlPlanePluginProfiles|hostedSystemProfile|upgradeStrategy|agentPoolProfiles\.(tags|nodeLabels))$|^properties\.enableFIPS$/,
  },
  {
    reason: 'The AKS preview API omits enableAutoScaling where the stable one says false',
    when: 'extra',
    url: /-preview/,
    path: /\.enableAutoScaling$/,
  },
];
