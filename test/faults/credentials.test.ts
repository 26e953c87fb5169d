import { randomUUID } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { AzureCluster, AzureClusterIdentity, AzureMachine, AzureMachineTemplate } from '../../src/api/index.ts';
import { Secret } from '../../src/runtime/index.ts';
import { sceneIn } from '../e2e/identity-scene.ts';
import { sharedSandbox } from '../support/sandbox.ts';
import { applyWorkload, Cluster, conditionOf, Machine } from '../support/workload.ts';

test('an expired client secret fails nothing, its successor is taken up, and the machines that lack it are named', async () => {
  const sandbox = await sharedSandbox();
  const scene = sceneIn(sandbox);
  const clientId = randomUUID();
  const [expired, renewed] = [randomUUID(), randomUUID()];
  await scene.create(Secret, 'password', { stringData: { clientSecret: expired } });
  const principal = { type: 'ServicePrincipal', clientID: clientId, clientSecret: { name: 'password' } };
  const workload = await applyWorkload(sandbox, {
    workers: 1,
    edit: (byKind) => Object.assign(byKind.AzureClusterIdentity.spec, principal),
  });
  await workload.ready();
  const [controlPlane, worker] = (await workload.machines()).map(({ metadata }) => metadata.name);
  await sandbox.clearRequests();

  const refusal = { kind: 'sign-in', clientId, secret: expired, code: '7000222' };
  for (const fault of [refusal, { kind: 'expired-token', clientId }]) {
    const { id } = await sandbox.sim('POST', 'faults', fault);
    onTestFinished(() => sandbox.sim('DELETE', `faults/${id}`));
  }
  await workload.refresh(AzureCluster, 'demo');
  await expect
    .poll(() => scene.verdict(AzureCluster, 'demo', 'Ready'))
    .toMatch(
      new RegExp(`^SignInFailed: .*AzureClusterIdentity ${sandbox.namespace}/demo cannot sign in.*AADSTS7000222`),
    );
  await workload.refresh(AzureMachine, worker);
  await expect.poll(async () => conditionOf((await workload.machines())[1]).reason).toBe('SignInFailed');
  const health = (await workload.machines()).map(({ status }) => [status.ready, status.failureReason]);
  expect(health).toEqual([
    [true, undefined],
    [true, undefined],
  ]);

  await scene.patch(Secret, 'password', { stringData: { clientSecret: `${renewed}\n` } });
  await workload.ready();
  const outdated = (template: string) => scene.verdict(AzureMachineTemplate, template, 'CredentialsOutdated');
  for (const [template, machine] of Object.entries({ 'demo-control-plane': controlPlane, 'demo-workers': worker })) {
    await expect.poll(() => scene.azureJson(template)).toHaveProperty('aadClientSecret', renewed);
    await expect.poll(() => outdated(template)).toMatch(new RegExp(`^ClientSecretChanged: .*: ${machine}$`));
  }
  expect(await sandbox.writes()).toEqual([]);

  await scene.remove(Machine, worker);
  await expect.poll(() => outdated('demo-workers')).toBeUndefined();
  await workload.ready();
  expect([await outdated('demo-workers'), await outdated('demo-control-plane')]).toEqual([
    undefined,
    expect.any(String),
  ]);

  const objects = await sandbox.kubectl(['get', 'cluster-api,events', '-o', 'json']);
  const secrets = await sandbox.client.list(Secret, { namespace: sandbox.namespace });
  const visible = objects + JSON.stringify(secrets.map(({ metadata }) => metadata)) + (await sandbox.managerLog());
  expect([expired, renewed].filter((secret) => visible.includes(secret))).toEqual([]);
});

test('an identity that is deleted with its clusters stays until the last of them has left Azure', async () => {
  const [sandbox, neighbour] = [await sharedSandbox(), await sharedSandbox()];
  const scene = sceneIn(sandbox);
  const identityRef = { ...scene.identityRef('demo'), namespace: sandbox.namespace };
  const first = await applyWorkload(sandbox, { controlPlanes: 0 });
  const second = await applyWorkload(neighbour, { controlPlanes: 0, cluster: { identityRef } });
  await Promise.all([first.ready(), second.ready()]);
  const finalizers = async () => (await scene.get(AzureClusterIdentity, 'demo'))?.metadata.finalizers;
  expect(await finalizers()).toHaveLength(2);

  const release = await neighbour.addFault({ kind: 'operation-held', method: 'DELETE' });
  await sandbox.kubectl([
    'delete',
    '--wait=false',
    `${Cluster.plural}.${Cluster.group}/demo`,
    'azureclusteridentity/demo',
  ]);
  await second.startDeleting();
  await first.gone();
  await expect.poll(finalizers).toHaveLength(1);
  await expect
    .poll(() => scene.verdict(AzureClusterIdentity, 'demo', 'Ready'))
    .toMatch(new RegExp(`^Deleting: .* AzureCluster ${neighbour.namespace}/demo$`));

  await expect.poll(neighbour.writes).toContainEqual(expect.objectContaining({ method: 'DELETE' }));
  await release();
  await second.gone();
  await expect.poll(() => scene.get(AzureClusterIdentity, 'demo')).toBeUndefined();
  expect([await sandbox.resources(), await neighbour.resources()]).toEqual([[], []]);
});

test('a deletion whose Secret is gone says so on the identity, and goes on when the Secret is back', async () => {
  const sandbox = await sharedSandbox();
  const scene = sceneIn(sandbox);
  await scene.servicePrincipal('principal', 'hunter2');
  const workload = await applyWorkload(sandbox, {
    controlPlanes: 0,
    cluster: { identityRef: scene.identityRef('principal') },
  });
  await workload.ready();

  await scene.remove(Secret, 'principal');
  const missing = /^IdentityUnusable: .* names the Secret \S+\/principal, which does not exist$/;
  await expect.poll(() => scene.verdict(AzureClusterIdentity, 'principal', 'Ready')).toMatch(missing);
  await workload.startDeleting();
  await expect.poll(async () => (await workload.azureCluster()).metadata.deletionTimestamp).toBeDefined();
  await expect.poll(() => scene.verdict(AzureCluster, 'demo', 'Ready')).toMatch(missing);

  await scene.create(Secret, 'principal', { stringData: { clientSecret: 'hunter2' } });
  await workload.gone();
  expect(await sandbox.resources()).toEqual([]);
  await expect
    .poll(async () => (await scene.get(AzureClusterIdentity, 'principal')).metadata.finalizers)
    .toBeUndefined();
});
