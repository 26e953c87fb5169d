import { randomUUID } from 'node:crypto';
import { Registry } from 'prom-client';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { group as scriptedGroup, jumpingClock, scriptedArm, type Said } from '../../../test/support/scripted-arm.ts';
import { simulatedAzure, simulatedSite } from '../../../test/support/simulated-azure.ts';
import { isResourceGraphQuery, principalIdOf } from '../../sandbox/simulator/index.ts';
import { AzureClient } from '../client/azure-client.ts';
import type { Arm, ReadOptions } from '../http/arm.ts';
import { nameOf } from '../resource-id.ts';
import type { ReadSet } from './read-set.ts';

const azure = await simulatedAzure();
const { simulator } = azure;
afterAll(() => simulator.close());

const v = { apiVersion: '2024-07-01' };
const listed = { ...v, source: 'listed' } as const;
const MINUTE = 60_000;
const until = (check: () => unknown) => expect.poll(check, { timeout: 20_000, interval: 20 }).toBeTruthy();

/** A client with a feed, and a site whose own creation is too old to be reported. `jump` moves the clocks of both. */
function setUp() {
  const jump = jumpingClock();
  const site = simulatedSite(azure);
  const table = `${site.network}/routeTables/table`;
  simulator.seed({ id: table, location: 'eastus' });
  simulator.advanceClock(10 * MINUTE);
  const [clientId, metrics, warn] = [randomUUID(), new Registry(), vi.fn()];
  const { url } = simulator;
  const endpoints = { resourceManagerEndpoint: url, activeDirectoryEndpoint: url, tokenAudience: `${url}/` };
  const client = new AzureClient({
    userAgent: 'test/1',
    clouds: [{ name: 'AzurePublicCloud', resourceManagerVMDNSSuffix: 'vm.test', ...endpoints }],
    tls: { ca: azure.ca },
    changeFeedIntervalMs: 10,
    metrics,
    log: { debug() {}, warn },
  });
  onTestFinished(() => client.close());
  const arm = client.arm({ type: 'secret', tenantId: 'tenant', clientId, secret: 'secret' });

  async function watch(work: (arm: Arm) => Promise<unknown>, prepare?: (reads: ReadSet) => unknown) {
    jump(1);
    const onChange = vi.fn();
    const reads = client.readSet(onChange)!;
    prepare?.(reads);
    await reads.track(() => work(arm).catch(() => {}));
    return { reads, onChange };
  }
  const queries = () => simulator.requests().filter((call) => call.clientId === clientId && isResourceGraphQuery(call));
  return {
    ...site,
    arm,
    clientId,
    table,
    metrics,
    warn,
    watch,
    queries,
    jump,
    read: (id: string, options: ReadOptions = listed) => watch(() => arm.get(id, options)),
    retag: (id: string) => simulator.seed({ id, location: 'eastus', tags: { changed: randomUUID() } }),
    /** Returns once a poll that began after now has ended. A poll is at most three queries. */
    async polled(this: void) {
      const before = queries().length;
      await until(() => queries().length > before + 4);
    },
  };
}

test("another's change wakes those who read it, once, and is not answered from the cache", async () => {
  const { arm, read, watch, retag, polled, table, vnet, subnet, group, network, metrics } = setUp();
  const [ofTable, ofVnet, ofSubnet, ofGroup] = [
    await read(table),
    await read(vnet),
    await read(subnet.id),
    await read(group),
  ];
  const ofList = await watch(() => arm.list(`${network}/routeTables`, v));
  const wakes = () => [ofTable, ofList, ofVnet, ofSubnet, ofGroup].map(({ onChange }) => onChange.mock.calls.length);
  await until(() => ofTable.reads.isUnchanged);
  retag(table);
  await polled();
  expect(wakes()).toEqual([1, 1, 0, 0, 0]);
  expect([ofTable, ofVnet, ofGroup].map(({ reads }) => reads.isUnchanged)).toEqual([false, true, true]);
  expect((await arm.get(table, listed))?.tags).toHaveProperty('changed');
  await azure.call('DELETE', subnet.id);
  retag(group);
  await until(() => wakes().join() === '1,1,1,1,1');
  expect(await metrics.metrics()).toContain('capstan_azure_changes_total{origin="outside"} 3');
});

test('our own write wakes no one and costs no read, but its readers look again at their next resync', async () => {
  const { arm, read, table, subscription } = setUp();
  const { reads, onChange } = await read(table);
  await until(() => reads.isUnchanged);
  await arm.write('PATCH', table, { ...v, body: { tags: { ours: 'yes' } } });
  await until(() => !reads.isUnchanged);
  simulator.clearRequests({ subscription });
  await arm.get(table, listed);
  expect([onChange.mock.calls, simulator.requests({ subscription })]).toEqual([[], []]);
});

test('what the feed cannot see counts as unchanged only while the cache would answer', async () => {
  const { arm, read, watch, vm, fault, polled, jump, compute, table, network } = setUp();
  await vm('one');
  simulator.advanceClock(10 * MINUTE);
  const id = `${compute}/virtualMachines/one`;
  const query = { $expand: 'instanceView' };
  fault({ path: 'unreadable', status: 500 });
  const sets = {
    listedVm: await read(id, { ...listed, query }),
    absent: await read(`${network}/routeTables/absent`),
    powerState: await read(id, { ...v, query }),
    child: await read(`${id}/extensions/script`, { ...v, maxAgeMs: 3 * MINUTE }),
    fresh: await read(table, { ...v, source: 'fresh' }),
    failed: await read(`${network}/routeTables/unreadable`, v),
    list: await watch(() => arm.list(`${network}/routeTables`, v)),
    write: await watch(() => arm.write('DELETE', `${network}/routeTables/gone`, v)),
    notGuid: await read('/subscriptions/production/resourceGroups/rg'),
  };
  const unchangedAfter = async (ms: number) => {
    jump(ms);
    await polled();
    return Object.entries(sets).flatMap(([name, { reads }]) => (reads.isUnchanged ? name : []));
  };
  expect(await unchangedAfter(0)).toEqual(['listedVm', 'absent', 'powerState', 'child']);
  expect(await unchangedAfter(2 * MINUTE)).toEqual(['listedVm', 'absent', 'child']);
  expect(await unchangedAfter(2 * MINUTE)).toEqual(['listedVm', 'absent']);
});

type Site = ReturnType<typeof setUp>;
const doubts: Record<string, { before?: (site: Site) => unknown; during?: (site: Site) => unknown }> = {
  'a change before it': { before: ({ retag, table }) => retag(table) },
  'a change before its first read': { during: ({ retag, table, polled }) => (retag(table), polled()) },
  'an outage': { before: ({ clientId }) => simulator.addFault({ clientId, path: 'ResourceGraph', status: 503 }) },
  'a fresh read': { during: ({ arm, group }) => arm.get(group, { ...v, source: 'fresh' }) },
  'a write': { during: ({ arm, network }) => arm.write('DELETE', `${network}/routeTables/gone`, v) },
  'a forgotten resource': { during: ({ arm, vnet }) => arm.forget(vnet) },
};

test.for(Object.entries(doubts))('repeated work reuses covered answers, until %s', async ([, { before, during }]) => {
  const site = setUp();
  const { arm, watch, polled, jump, table, vnet, network, subscription } = site;
  let previous: ReadSet | undefined;
  /** The names of what is read from Azure, once the cache has expired. */
  async function namesRead(first?: (site: Site) => unknown) {
    jump(3 * MINUTE);
    if (previous) await polled();
    async function work() {
      await first?.(site);
      simulator.clearRequests({ subscription });
      for (const id of [table, vnet]) await arm.get(id, v);
      await arm.list(`${network}/natGateways`, v);
    }
    previous = (await watch(work, (reads) => (reads.reuseAnswers(previous), previous?.close()))).reads;
    return simulator.requests({ subscription }).map(({ path }) => nameOf(path));
  }
  const all = ['table', 'vnet', 'natGateways'];
  expect([await namesRead(), await namesRead(), await namesRead()]).toEqual([all, ['natGateways'], ['natGateways']]);
  before?.(site);
  expect(await namesRead(during)).toEqual(all);
});

test('nothing counts as unchanged during an outage, and what changed meanwhile is reported after it', async () => {
  const { read, retag, jump, table, vnet, clientId, warn, metrics, subscription } = setUp();
  const [ofTable, ofVnet] = [await read(table), await read(vnet)];
  await until(() => ofVnet.reads.isUnchanged);
  const outage = simulator.addFault({ clientId, path: 'ResourceGraph', status: 503 });
  await until(() => !ofVnet.reads.isUnchanged);
  expect(await metrics.metrics()).toContain(`capstan_azure_change_feed_up{subscription="${subscription}"} 0`);
  retag(table);
  jump(15 * MINUTE);
  simulator.deleteFault(outage);
  await until(() => ofVnet.reads.isUnchanged);
  expect([ofTable.onChange.mock.calls.length, warn.mock.calls.length]).toEqual([1, 1]);
});

test('after an outage too long to catch up on, only later reads count', async () => {
  const { read, polled, jump, table } = setUp();
  const before = await read(table);
  await until(() => before.reads.isUnchanged);
  jump(40 * MINUTE);
  expect(before.reads.isUnchanged).toBe(false);
  await polled();
  expect(before.reads.isUnchanged).toBe(false);
  // The next query for resource groups finds the same outage, and may end during a read.
  await until(async () => (await read(table)).reads.isUnchanged);
});

test('a feed that does not report our own write is not relied on until it reports again', async () => {
  const { arm, read, retag, fault, polled, jump, table, vnet } = setUp();
  const before = await read(vnet);
  fault({ kind: 'change-dropped', times: 1 });
  await arm.write('PATCH', table, { ...v, body: { tags: { ours: 'yes' } } });
  await until(() => before.reads.isUnchanged);
  jump(7 * MINUTE);
  await polled();
  expect((await read(vnet)).reads.isUnchanged).toBe(false);
  retag(table);
  await polled();
  expect([before.reads.isUnchanged, (await read(vnet)).reads.isUnchanged]).toEqual([false, true]);
});

test('one query serves all subscriptions, and one that Azure leaves out in silence is not relied on', async () => {
  const { read, polled, vnet, clientId, queries } = setUp();
  const { put, configure, subscription, vnet: hidden } = simulatedSite(azure);
  const authorization = `/subscriptions/${subscription}/providers/Microsoft.Authorization`;
  const { body: role } = await put(`${authorization}/roleDefinitions/${randomUUID()}`, {
    roleName: 'network reader',
    assignableScopes: [`/subscriptions/${subscription}`],
    permissions: [{ actions: ['Microsoft.Network/*/read'] }],
  });
  await put(`${authorization}/roleAssignments/${randomUUID()}`, {
    principalId: principalIdOf(clientId),
    roleDefinitionId: role.id,
  });
  configure({ switches: { enforceRoles: true } });
  const sets = [await read(vnet), await read(hidden)];
  await polled();
  expect(simulator.requests({ subscription }).at(-1)).toMatchObject({ clientId, status: 200 });
  expect(sets.map(({ reads }) => reads.isUnchanged)).toEqual([true, false]);
  expect(new Set(queries().map(({ status }) => status))).toEqual(new Set([200]));
});

test('every page is read, and a subscription is no longer queried once nobody reads it', async () => {
  const { read, retag, table, network, metrics, subscription } = setUp();
  const { reads, onChange } = await read(table);
  retag(table);
  simulator.advanceClock(1000);
  for (let index = 0; index < 1000; index++) retag(`${network}/routeTables/t${index}`);
  await until(() => onChange.mock.calls.length);
  const isQueried = async () => (await metrics.metrics()).includes(`change_feed_up{subscription="${subscription}"}`);
  expect(await isQueried()).toBe(true);
  reads.close();
  await until(async () => !(await isQueried()));
});

async function scriptedFeed(answer: (query: string) => Said) {
  const times: number[] = [];
  const { arm, client } = await scriptedArm(
    ({ method, body }) => {
      if (method === 'GET') return { body: { id: scriptedGroup } };
      times.push(performance.now());
      return answer(JSON.parse(body).query);
    },
    { changeFeedIntervalMs: 10 },
  );
  const subscriptionId = randomUUID();
  const reads = client.readSet(() => {})!;
  await reads.track(() => arm.get(`/subscriptions/${subscriptionId}/resourceGroups/rg`, v));
  return { reads, times, subscriptionId };
}

test.each([
  ['is whole', { data: [null, { id: 'x', resourceId: '/../x' }] }, true],
  ['is truncated', { data: [], resultTruncated: 'true' }, false],
  ['has pages without end', { data: [], $skipToken: 'more' }, false],
  ['has no rows', { data: { rows: [] } }, false],
])('an answer that %s', async (_, body, isUnchanged) => {
  let checks = 0;
  const feed = await scriptedFeed((query) => {
    if (query.startsWith('resourcechanges | where')) return (checks++, { body });
    return { body: { data: [{ subscriptionId: feed.subscriptionId }] } };
  });
  await until(() => checks > ('$skipToken' in body ? 20 : 1));
  expect(feed.reads.isUnchanged).toBe(isUnchanged);
});

test('a query waits for the quota when little of it is left', async () => {
  const headers = { 'x-ms-user-quota-remaining': '5', 'x-ms-user-quota-resets-after': '00:00:01' };
  const { times } = await scriptedFeed(() => ({ headers, body: { data: [] } }));
  await until(() => times.length > 1);
  expect(times[1]! - times[0]!).toBeGreaterThan(900);
});
