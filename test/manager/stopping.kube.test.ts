import { expect, test } from 'vitest';
import { ConfigMap, done, existingKind } from '../../src/runtime/index.ts';
import { longLease, scene } from './scene.ts';

test('a pass that is running at SIGINT still gets its writes through', async (context) => {
  const { operator, put, dataOf } = await scene(context);
  const running = operator({ id: 'a' });
  await put('slow', { hold: 'yes' });
  await running.logged('Pass began');
  running.kill('SIGINT');
  await running.logged('Stopping');
  await put('slow');

  expect(await running.exitCode).toBe(0);
  expect(await dataOf('slow')).toEqual({ signedBy: 'a' });
});

test('work that outlasts the grace period is abandoned, and the Lease is left to expire', async (context) => {
  const { operator, put, election, lease } = await scene(context);
  const running = operator({ id: 'a', gracePeriodMs: 100, ...election(longLease) });
  await put('stuck', { hang: 'yes' });
  await running.logged('Pass began');
  running.kill('SIGTERM');

  expect(await running.exitCode).toBe(1);
  await running.logged('Run failed', { reason: 'aborted work that was still running after 100ms' });
  expect((await lease())?.holderIdentity).toBe((await running.logged('Became the leader')).identity);
});

test('a forgotten rejection does not end the process, and a second signal does at once', async (context) => {
  const { operator, put, dataOf } = await scene(context);
  const running = operator({ id: 'a', gracePeriodMs: 600_000 });
  await put('careless', { leak: 'yes', hang: 'yes' });
  const { err } = await running.logged('A promise was rejected and nothing handled it');
  expect(err.message).toBe('a forgotten promise');
  await put('other');
  await expect.poll(() => dataOf('other')).toEqual({ signedBy: 'a' });

  running.kill('SIGTERM');
  await running.logged('Stopping');
  running.kill('SIGTERM');
  expect(await running.exitCode).toBe(1);
});

test("a stop waits for the leader's tasks, and a task that fails stops the manager", async (context) => {
  const manager = (await scene(context)).manager();
  const order: string[] = [];
  manager.whileLeading(async (signal) => {
    await new Promise((resolve) => signal.addEventListener('abort', resolve));
    await manager.client.list(ConfigMap, { namespace: 'default' });
    manager.assertLeading();
    order.push('task ended');
  });
  manager.whileLeading(() => Promise.reject(new Error('out of luck')));

  await expect(manager.run()).rejects.toThrow('a task of the leader failed: out of luck');
  expect(order).toEqual(['task ended']);
  expect(() => manager.assertLeading()).toThrow('not the leader');
});

test('a stop during the start leaves no server behind and starts no work', async (context) => {
  const manager = (await scene(context)).manager({ healthAddress: '127.0.0.1:0' });
  let hasLed = false;
  manager.whileLeading(async () => void (hasLed = true));
  const running = manager.run();
  await manager.stop();
  await running;

  expect(hasLed).toBe(false);
  await expect(fetch(`${manager.urls.health}/healthz`)).rejects.toMatchObject({ cause: { code: 'ECONNREFUSED' } });
});

test('a start names every kind whose CRD is missing', async (context) => {
  const manager = (await scene(context)).manager();
  for (const kind of ['Ghost', 'Phantom']) {
    manager.controller(existingKind({ group: 'absent.example.com', version: 'v1', kind }), { reconcile: () => done() });
  }
  await expect(manager.start()).rejects.toThrow(
    'the API server does not serve Ghost (absent.example.com/v1), Phantom (absent.example.com/v1)',
  );
});

test('work cannot be registered after the start, when it would never run', async (context) => {
  const manager = (await scene(context)).manager();
  await manager.start();
  expect(() => manager.controller(ConfigMap, { reconcile: () => done() })).toThrow('before the manager starts');
});
