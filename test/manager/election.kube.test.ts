import { expect, test } from 'vitest';
import { Lease } from '../../src/runtime/election/lease.ts';
import { ConfigMap, done, type Manager } from '../../src/runtime/index.ts';
import { longLease, scene, shortLease } from './scene.ts';

function leads(manager: Manager) {
  try {
    manager.assertLeading();
    return true;
  } catch {
    return false;
  }
}

test.for(['2001-01-01T00:00:00.000000Z', '2099-01-01T00:00:00.000000Z'])(
  "another's Lease lasts its own duration from when it was seen, even if it was renewed at %s",
  async (renewTime, context) => {
    const { client, leaseRef, election, lease, manager } = await scene(context);
    const spec = { holderIdentity: 'other', leaseDurationSeconds: 1, leaseTransitions: 4, renewTime };
    await client.create(Lease, { metadata: { ...leaseRef, labels: { kept: 'yes' } }, spec });
    const before = Date.now();
    const standby = manager(election(longLease));
    await standby.start();

    await expect.poll(() => leads(standby)).toBe(true);
    expect(Date.parse((await lease())!.acquireTime!) - before).toBeGreaterThanOrEqual(1000);
    expect(await client.get(Lease, leaseRef)).toMatchObject({
      metadata: { labels: { kept: 'yes' } },
      spec: { leaseTransitions: 5, leaseDurationSeconds: 900 },
    });
  },
);

test('of several that start together one leads, and its renewals change only the time', async (context) => {
  const { election, lease, manager } = await scene(context);
  const managers = [1, 2, 3, 4].map(() => manager(election({ ...longLease, retryPeriodMs: 50 })));
  await Promise.all(managers.map((it) => it.start()));
  await expect.poll(() => managers.some(leads)).toBe(true);
  const first = await lease();

  await expect.poll(async () => (await lease())?.renewTime).not.toBe(first?.renewTime);
  expect(await lease()).toEqual({ ...first, leaseTransitions: 0, renewTime: expect.any(String) });
  expect(managers.filter(leads)).toHaveLength(1);
  expect(managers.flatMap(({ logs }) => logs).filter(({ level }) => level !== 'info')).toEqual([]);
});

test('a standby keeps its cache warm, runs nothing, and leaves the Lease alone when it stops', async (context) => {
  const { client, leaseRef, election, lease, manager, put } = await scene(context);
  const spec = { holderIdentity: 'other', leaseDurationSeconds: 900 };
  await client.create(Lease, { metadata: leaseRef, spec });
  const standby = manager(election(shortLease));
  const passes: unknown[] = [];
  standby.controller(ConfigMap, { reconcile: (object) => (passes.push(object), done()) });
  await standby.start();
  const { metadata } = await put('late');

  await expect.poll(() => standby.cache.store(ConfigMap).get(metadata)).toBeDefined();
  await standby.stop();
  expect(passes).toEqual([]);
  expect(await lease()).toEqual(spec);
});

test('a deleted Lease is made again by its holder, not by a standby', async (context) => {
  const { client, leaseRef, election, lease, manager } = await scene(context);
  const [leader, standby] = [manager(election(longLease)), manager(election({ ...longLease, retryPeriodMs: 20 }))];
  await leader.start();
  await expect.poll(() => leads(leader)).toBe(true);
  await standby.start();
  const reads = async () =>
    /rest_client_requests_total{code="200",method="GET".*} (\d+)/.exec(await standby.metrics.metrics());
  await expect.poll(async () => Number((await reads())?.[1])).toBeGreaterThan(4);
  const { holderIdentity } = (await lease())!;

  await client.delete(Lease, leaseRef);

  await expect.poll(lease).toBeDefined();
  expect(await lease()).toMatchObject({ holderIdentity });
  expect([leads(leader), leads(standby)]).toEqual([true, false]);
});

test('a leader whose Lease is given to another aborts its passes and fails', async (context) => {
  const { client, leaseRef, election, lease, manager, put } = await scene(context);
  const leader = manager(election(longLease));
  const began = Promise.withResolvers<AbortSignal>();
  leader.controller(ConfigMap, { reconcile: (_object, { signal }) => (began.resolve(signal), new Promise(() => {})) });
  await put('stuck');
  const failure = leader.run().catch((error: Error) => error.message);
  const signal = await began.promise;

  await client.patch(Lease, leaseRef, { spec: { holderIdentity: 'other' } });

  expect(await failure).toMatch(/^lost the Lease .*: it is now held by other$/);
  expect(signal.aborted).toBe(true);
  expect(await lease()).toMatchObject({ holderIdentity: 'other' });
});

test('election needs no watch, and a leader that can no longer renew gives up', async (context) => {
  const { kubectl, kubeconfigFor, namespace, election, manager } = await scene(context);
  const inNamespace = (...args: string[]) => kubectl(['-n', namespace, ...args]);
  await inNamespace('create', 'role', 'elect', '--verb=get,create,update', '--resource=leases');
  await inNamespace('create', 'rolebinding', 'elect', '--role=elect', `--serviceaccount=${namespace}:lean`);
  const leader = manager({ kubeconfig: await kubeconfigFor({ namespace, name: 'lean' }), ...election(shortLease) });
  const failure = leader.run().catch((error: Error) => error.message);
  await expect.poll(() => leads(leader)).toBe(true);

  await inNamespace('delete', 'rolebinding', 'elect');

  expect(await failure).toContain('it was not renewed within 6s');
  expect(leader.logs.filter(({ msg }) => msg === 'Cannot renew the Lease').at(-1).reason).toContain('forbidden');
});

test('managers with different selectors and Leases split the objects of their namespace', async (context) => {
  const { client, createNamespace, election, manager, put } = await scene(context);
  const elsewhere = { namespace: await createNamespace(), name: 'elsewhere', labels: { shard: 'blue' } };
  await client.create(ConfigMap, { metadata: elsewhere });
  await Promise.all([put('plain'), put('sky', {}, { shard: 'blue' }), put('leaf', {}, { shard: 'green' })]);
  const passes = new Set<string>();
  for (const shard of ['blue', 'green']) {
    const it = manager({ labelSelector: `shard=${shard}`, ...election({ ...longLease, name: shard }) });
    it.controller(ConfigMap, { reconcile: ({ metadata }) => (passes.add(`${shard} ${metadata.name}`), done()) });
    await it.start();
  }
  await expect.poll(() => passes.size).toBeGreaterThanOrEqual(2);
  await Promise.all([put('sea', {}, { shard: 'blue' }), put('moss', {}, { shard: 'green' })]);

  await expect.poll(() => [...passes].toSorted()).toEqual(['blue sea', 'blue sky', 'green leaf', 'green moss']);
});
