import { randomUUID } from 'node:crypto';
import { Agent, request } from 'node:https';
import { createCertificates } from '../../src/sandbox/certificates.ts';
import {
  startAzureSimulator,
  type AzureSimulatorOptions,
  type Fault,
  type SubscriptionSettings,
} from '../../src/sandbox/simulator/index.ts';

/** A reply, with its body parsed where that is JSON. */
export interface RawReply {
  status: number;
  headers: Record<string, string>;
  body: any;
}

/** A simulator, and a bare HTTPS client for it that shares no code with the product's. */
export async function simulatedAzure(options: Partial<AzureSimulatorOptions> = {}) {
  const tls = await createCertificates();
  const simulator = await startAzureSimulator({ tls, ...options });
  const agent = new Agent({ ca: tls.ca, keepAlive: true });

  /** Takes a path, or a URL that the simulator gave out. An ARM path without an API version gets one. */
  function call(
    method: string,
    target: string,
    body?: unknown,
    headers: Record<string, string> = {},
    signal?: AbortSignal,
  ) {
    const url = new URL(target, simulator.url);
    if (url.pathname.startsWith('/subscriptions') && !target.includes('api-version'))
      url.searchParams.set('api-version', '2024-07-01');
    const all = { authorization: `Bearer ${simulator.token}`, ...headers };
    return new Promise<RawReply>((resolve, reject) => {
      const sent = request(url, { method, headers: all, agent, signal }, (response) => {
        response.toArray().then((chunks) => {
          const text = Buffer.concat(chunks).toString();
          const parsed =
            text !== '' && response.headers['content-type']?.includes('json') ? JSON.parse(text) : text || undefined;
          resolve({ status: response.statusCode!, headers: response.headers as Record<string, string>, body: parsed });
        }, reject);
      });
      sent.on('error', reject).end(typeof body === 'string' ? body : JSON.stringify(body ?? undefined));
    });
  }

  return { simulator, ca: tls.ca, call };
}

type SimulatedAzure = Awaited<ReturnType<typeof simulatedAzure>>;

/** A status with its error code, such as `404 NotFound`, or the status alone. */
export function verdict({ status, body }: RawReply): string {
  return [status, body?.error?.code ?? body?.code].filter(Boolean).join(' ');
}

/** A new subscription that holds a group, a vnet and a subnet, with builders for what goes into them. */
export function simulatedSite({ simulator, call }: SimulatedAzure) {
  const subscription = randomUUID();
  const location = 'eastus';
  const group = `/subscriptions/${subscription}/resourceGroups/Site`;
  const network = `${group}/providers/Microsoft.Network`;
  const compute = `${group}/providers/Microsoft.Compute`;
  const vnet = `${network}/virtualNetworks/vnet`;
  const subnet = { id: `${vnet}/subnets/nodes` };
  const addressSpace = { addressPrefixes: ['10.0.0.0/8'] };
  simulator.seed({
    id: vnet,
    location,
    properties: { addressSpace, subnets: [{ name: 'nodes', properties: { addressPrefix: '10.0.0.0/16' } }] },
  });

  const put = (id: string, properties: object = {}, rest: object = {}, headers = {}) =>
    call('PUT', id, { location, properties, ...rest }, headers);
  const get = async (id: string) => (await call('GET', id)).body;
  const nic = (name: string, ip: object = {}) =>
    put(`${network}/networkInterfaces/${name}`, { ipConfigurations: [{ name: 'ip', properties: { subnet, ...ip } }] });
  const storageProfile = {
    imageReference: { communityGalleryImageId: '/CommunityGalleries/g/Images/i/Versions/1.0.0' },
  };
  const login = { adminUsername: 'capi', adminPassword: 'not-a-real-password', customData: 'aGVsbG8=' };
  const vmSize = 'Standard_D2s_v3';

  async function vm(name: string, properties: object = {}, rest: object = {}) {
    const id = `${network}/networkInterfaces/${name}`;
    if (!simulator.resource(id)) await nic(name);
    const own = {
      storageProfile: { ...storageProfile, osDisk: { name } },
      osProfile: login,
      hardwareProfile: { vmSize },
    };
    return put(
      `${compute}/virtualMachines/${name}`,
      { ...own, networkProfile: { networkInterfaces: [{ id }] }, ...properties },
      rest,
    );
  }

  function scaleSet(name: string, capacity: number, mode = 'Uniform', profile: object = {}) {
    const networkInterfaceConfigurations = [
      { name, properties: { ipConfigurations: [{ name: 'ip', properties: { subnet } }] } },
    ];
    const virtualMachineProfile = {
      storageProfile,
      osProfile: { ...login, computerNamePrefix: name },
      networkProfile: { networkInterfaceConfigurations },
      ...profile,
    };
    const own =
      mode === 'Uniform'
        ? { upgradePolicy: { mode: 'Manual' }, overprovision: false }
        : { platformFaultDomainCount: 1 };
    const rest = { sku: { name: vmSize, capacity }, zones: ['1', '2'] };
    return put(
      `${compute}/virtualMachineScaleSets/${name}`,
      { orchestrationMode: mode, virtualMachineProfile, ...own },
      rest,
    );
  }

  /** Adds a fault for this subscription alone. `path` is what follows it. */
  const fault = ({ path = '', ...rest }: Fault) => simulator.addFault({ path: `${subscription}.*${path}`, ...rest });
  const configure = (settings: SubscriptionSettings) => simulator.configure(subscription, settings);
  const outcome = async ({ headers }: RawReply) => get(headers['azure-asyncoperation']!);
  const instances = () => simulator.instances({ subscription });

  return {
    subscription,
    group,
    network,
    compute,
    vnet,
    subnet,
    addressSpace,
    login,
    put,
    get,
    nic,
    vm,
    scaleSet,
    fault,
    configure,
    outcome,
    instances,
  };
}
