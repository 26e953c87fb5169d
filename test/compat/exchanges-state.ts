import type { AzureSimulator } from '../../src/sandbox/simulator/index.ts';

/** One recorded call and its reply. */
export interface Exchange {
  request: { method: string; url: string; headers?: Record<string, string>; body: any };
  response: { status: number; headers: Record<string, string>; body: any };
}

export const pathOf = (url: string) => new URL(url, 'https://recording').pathname;
export const isPoll = ({ request }: Exchange) => /operation(s|results|statuses)\//i.test(request.url);
export const isRefusedWrite = ({ request, response }: Exchange) => request.method !== 'GET' && response.status >= 400;
const lower = (url: string) => pathOf(url).toLowerCase();

/** Parallel calls are recorded as they ended. A refusal that names a later call's operation was sent after that call. */
export function inSendOrder(recorded: Exchange[]): Exchange[] {
  const exchanges = [...recorded];
  for (const refusal of recorded.filter(isRefusedWrite)) {
    const said = JSON.stringify(refusal.response.body);
    const winner = exchanges.findIndex(({ response }) => {
      const url = response.headers['azure-asyncoperation'];
      return url !== undefined && said.includes(pathOf(url).split('/').at(-1)!);
    });
    const index = exchanges.indexOf(refusal);
    if (winner > index) exchanges.splice(winner, 0, ...exchanges.splice(index, 1));
  }
  return exchanges;
}

function idsIn(value: unknown): string[] {
  return JSON.stringify(value ?? null).match(/(?<="id":")\/subscriptions\/[^"]+/g) ?? [];
}

/** The ID and those of its ancestors, from the group down. */
function lineage(id: string): string[] {
  const segments = id.split('/');
  const lengths = segments
    .map((_, index) => index + 1)
    .filter((length) => length === 5 || (length >= 9 && length % 2 === 1));
  return lengths.map((length) => segments.slice(0, length).join('/'));
}

/**
 * An excerpt may start in the middle of a story. This seeds what it uses without making: as it first shows it, or
 * else as a bare resource. Returns the exchanges whose replies served as a seed, and so prove little.
 */
export function seedEarlierState(simulator: AzureSimulator, exchanges: Exchange[]): Set<Exchange> {
  const made = new Set<string>();
  const used = new Set<Exchange>();
  const location =
    /"location":"(?!global)(\w+)"|\/locations\/(\w+)/.exec(JSON.stringify(exchanges))?.slice(1).find(Boolean) ??
    'eastus';
  const isAbsent = (id: string) => !made.has(id.toLowerCase()) && !simulator.resource(id);

  const shown = (id: string) => {
    for (const exchange of exchanges) {
      const { body, status } = exchange.response;
      const found =
        status === 200 && [body, ...(body?.value ?? [])].find((each) => each?.id?.toLowerCase() === id.toLowerCase());
      if (found) return { exchange, found: structuredClone(found) };
    }
    return undefined;
  };

  const ensure = (wanted: string) => {
    if (
      lineage(wanted)
        .slice(1)
        .some((id) => made.has(id.toLowerCase()))
    )
      return;
    for (const id of lineage(wanted).filter(isAbsent)) {
      if (/publicIPPrefixes|\/tags\/default/.test(id)) return;
      const { exchange, found } = shown(id) ?? {};
      const bare = /virtualNetworks\/[^/]+$/.test(id)
        ? { addressSpace: { addressPrefixes: ['10.0.0.0/8'] } }
        : /subnets\/[^/]+$/.test(id)
          ? { addressPrefix: '10.0.0.0/24' }
          : {};
      const body = found ?? { location, properties: bare };
      for (const field of ['instanceView', 'provisioningState']) delete body.properties?.[field];
      simulator.seed({ ...body, id: id.replace('/resourcegroups/', '/resourceGroups/') });
      if (exchange) used.add(exchange);
      idsIn(body.properties)
        .filter(
          (each) => /networkSecurityGroups|subnets|publicIPAddresses|loadBalancers/.test(each) && !/\/MC_/.test(each),
        )
        .forEach(ensure);
    }
  };

  for (const exchange of exchanges.filter((each) => !isPoll(each))) {
    const { request, response } = exchange;
    const id = pathOf(request.url);
    const creates = request.method === 'PUT' && (response.status !== 200 || id.includes('/tags/'));
    const absent = creates || response.status === 404 || made.has(lower(id));
    if (absent) ensure(lineage(id).at(-2) ?? '');
    if (absent) made.add(lower(id));
    idsIn(request.body)
      .filter((each) => !lower(each).startsWith(lower(id)) && response.status < 400)
      .forEach(ensure);
    ensure(id);
    for (const each of response.body?.value ?? []) ensure(each.id);
  }
  return used;
}
