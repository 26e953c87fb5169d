import { expect, test, type TestContext } from 'vitest';
import { Event } from '../../src/runtime/index.ts';
import { longLease, scene, shortLease } from './scene.ts';

async function leaderAndStandby(context: TestContext, timings: object, options = {}) {
  const it = await scene(context);
  const leader = it.operator({ id: 'a', ...it.election(timings), ...options });
  await leader.logged('Became the leader');
  const standby = it.operator({ id: 'b', ...it.election(timings), metricsAddress: '127.0.0.1:0' });
  await standby.logged('Waiting to lead');
  await expect.poll(it.writers).toEqual(['a']);
  return { ...it, leader, standby };
}

test('on SIGTERM the leader finishes its passes, and only then does a standby take over, at once', async (context) => {
  const { leader, standby, put, dataOf, lease, writers, client, namespace } = await leaderAndStandby(
    context,
    longLease,
  );
  const { url } = await standby.logged('Listening');
  const metrics = async () => (await fetch(`${url}/metrics`)).text();
  await put('slow', { hold: 'yes' });
  await leader.logged('Pass began', { name: 'slow' });

  leader.kill('SIGTERM');
  await leader.logged('Stopping');
  await put('new');
  expect(await metrics()).toContain('leader_election_master_status{name="leader"} 0');
  const first = await lease();
  await put('slow');

  expect(await leader.exitCode).toBe(0);
  expect(leader.logs()).not.toContainEqual(expect.objectContaining({ name: 'new' }));
  expect(leader.logs().filter(({ level }) => level !== 'info')).toEqual([]);
  await expect.poll(() => dataOf('new')).toEqual({ signedBy: 'b' });
  await expect.poll(writers).toEqual(['a', 'b']);
  expect(await metrics()).toContain('leader_election_master_status{name="leader"} 1');

  const second = await lease();
  expect(second).toMatchObject({ leaseTransitions: 1, leaseDurationSeconds: 900 });
  expect(second?.holderIdentity).toMatch(/^.+_[\da-f-]{36}$/);
  await expect
    .poll(async () => (await client.list(Event, { namespace })).map(({ message }) => message))
    .toEqual(
      expect.arrayContaining([
        `${first?.holderIdentity} became leader`,
        `${first?.holderIdentity} stopped leading`,
        `${second?.holderIdentity} became leader`,
      ]),
    );
});

test('after SIGKILL a standby takes over only once the Lease has expired', async (context) => {
  const { leader, put, dataOf, lease, writers } = await leaderAndStandby(context, shortLease);
  leader.kill('SIGKILL');
  await leader.exitCode;
  const abandoned = await lease();
  await put('new');

  await expect.poll(() => dataOf('new')).toEqual({ signedBy: 'b' });
  const waitedMs = Date.parse((await lease())!.acquireTime!) - Date.parse(abandoned!.renewTime!);
  expect(waitedMs).toBeGreaterThanOrEqual(shortLease.leaseDurationMs);
  await expect.poll(writers).toEqual(['a', 'b']);
});

test('a leader that was frozen past its deadline writes nothing more, and exits', async (context) => {
  const { leader, standby, put, dataOf, lease, writers } = await leaderAndStandby(context, shortLease);
  await put('ice', { freeze: 'a' });
  const { identity } = await standby.logged('Became the leader');
  await expect.poll(() => dataOf('ice')).toMatchObject({ signedBy: 'b' });
  await expect.poll(writers).toEqual(['a', 'b']);

  leader.kill('SIGCONT');

  expect(await leader.exitCode).toBe(1);
  expect((await leader.logged('Run failed')).reason).toMatch(/^lost the Lease .*: it was not renewed within 6s$/);
  expect(await dataOf('ice')).toEqual({ freeze: 'a', signedBy: 'b' });
  expect(writers()).toEqual(['a', 'b']);
  expect(await lease()).toMatchObject({ holderIdentity: identity, leaseTransitions: 1 });
});
