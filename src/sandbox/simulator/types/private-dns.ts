import { ArmError } from '../model/errors.ts';
import { at, doc, same, set, text, type Doc } from '../model/json.ts';
import { childrenOf, type Answer, type Provider, type Resource, type ResourceType } from '../model/resource.ts';
import { render } from '../arm/render.ts';
import { networkNames } from './providers.ts';

const ZONES = 'Microsoft.Network/privateDnsZones';

const dns: Provider = {
  polling: 'dns',
  busy: (running) =>
    new ArmError(409, 'Conflict', `Another operation is pending for the requested object: ${running.id}.`),
};

function answers(seconds: number): Pick<ResourceType, 'create' | 'update' | 'remove'> {
  const accepted: Answer = { status: 202, seconds, retryAfter: 30, pollAfter: [30] };
  return {
    create: { ...accepted, state: 'Creating', body: 'empty' },
    update: { ...accepted, state: 'Updating', body: 'empty' },
    remove: accepted,
  };
}

/** Private DNS returns the names of groups and links in lower case. */
function lowerCaseNames(shown: Doc, { id }: Resource): void {
  shown.id = id.replace(/(?<=\/(resourceGroups|virtualNetworkLinks)\/)[^/]+/g, (name) => name.toLowerCase());
}

const tracked = {
  provider: dns,
  proxy: false,
  etag: 'plain',
  patch: 'all',
  enums: { location: ['global'] },
} satisfies Partial<ResourceType>;

const link: ResourceType = {
  ...tracked,
  ...answers(40),
  name: `${ZONES}/virtualNetworkLinks`,
  names: networkNames(1, 80),
  latePreconditions: true,
  required: ['properties.virtualNetwork.id', 'properties.registrationEnabled'],
  immutable: ['properties.virtualNetwork.id'],
  prepare({ cloud, resource, body }) {
    const vnet = text(body, 'properties.virtualNetwork.id');
    if (!cloud.store.get(vnet))
      throw new ArmError(400, 'BadRequest', `Virtual network resource not found for '${vnet}'.`);
    const rivals = [...cloud.store.find(vnet)].filter((other) => other !== resource && other.type === link);
    if (rivals.some(({ parent }) => same(parent?.name ?? '', resource.parent?.name ?? ''))) {
      throw new ArmError(
        409,
        'Conflict',
        `A zone named '${resource.parent?.name}' is already linked to the virtual network '${vnet}'.`,
      );
    }
  },
  present(shown, resource) {
    lowerCaseNames(shown, resource);
    shown.name = resource.name.toLowerCase();
    set(shown, 'properties.virtualNetworkLinkState', resource.state === 'Succeeded' ? 'Completed' : 'InProgress');
  },
};

const records = ['A', 'AAAA', 'CNAME', 'MX', 'PTR', 'SRV', 'TXT'].map((kind): ResourceType => ({
  name: `${ZONES}/${kind}`,
  provider: { polling: 'dns', bareErrors: true },
  stateless: true,
  etag: 'plain',
  create: { status: 201 },
  update: { status: 200 },
  remove: { status: 200 },
  patch: 'all',
  required: ['properties.ttl'],
  notFound: (name) => new ArmError(404, 'NotFound', `The resource record '${name}' does not exist.`, { bare: true }),
  present(shown, resource) {
    lowerCaseNames(shown, resource);
    Object.assign(doc(shown, 'properties'), {
      fqdn: `${resource.name}.${resource.parent?.name}.`.replace(/^@\./, ''),
      isAutoRegistered: false,
    });
  },
}));

function recordsOf(zone: Resource): Resource[] {
  return records.flatMap((type) => childrenOf(zone, type));
}

const zone: ResourceType = {
  ...tracked,
  ...answers(20),
  name: ZONES,
  names: /^(?=.{3,253}$)[\w-]{1,63}(\.[\w-]{1,63})+$/,
  checkRemoval(_, resource) {
    const [nested] = childrenOf(resource, link);
    if (nested)
      throw new ArmError(
        409,
        'CannotDeleteResource',
        `Cannot delete resource while nested resources exist, such as '${nested.id}'.`,
      );
  },
  present(shown, resource) {
    lowerCaseNames(shown, resource);
    const links = childrenOf(resource, link);
    Object.assign(doc(shown, 'properties'), {
      maxNumberOfRecordSets: 25_000,
      maxNumberOfVirtualNetworkLinks: 1000,
      maxNumberOfVirtualNetworkLinksWithRegistration: 100,
      // Every zone has its SOA record.
      numberOfRecordSets: recordsOf(resource).length + 1,
      numberOfVirtualNetworkLinks: links.length,
      numberOfVirtualNetworkLinksWithRegistration: links.filter(({ body }) =>
        at(body, 'properties.registrationEnabled'),
      ).length,
    });
  },
  actions: {
    'GET all': (cloud, resource, call) => ({
      status: 200,
      body: { value: recordsOf(resource).map((each) => render(each, { cloud, ...call })) },
    }),
  },
};

/** Private DNS zones, their links and their records. */
export const privateDnsTypes = [zone, link, ...records];
