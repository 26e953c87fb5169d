// The manager with the change feed on, as it is by default. The other tests turn it off, so that each resync reads Azure.
import { expect, test } from 'vitest';
import { AzureCluster, AzureMachine } from '../../src/api/index.ts';
import { isReported } from '../../src/azure/changes/change-feed.ts';
import { targetOf } from '../../src/azure/http/target.ts';
import { standInKinds } from '../../src/sandbox/stand-in/kinds.ts';
import { aksWorkload } from '../support/aks-workload.ts';
import { privateSandbox } from '../support/sandbox.ts';
import { cacheTtlFlag } from '../support/test-sandbox.ts';
import { applyPool } from '../support/workload-pool.ts';
import { applyWorkload, conditionOf } from '../support/workload.ts';

const { MachineDeployment } = standInKinds('v1beta2');

test('a resync skips what has changed on neither side, and what the feed misses is still repaired', async () => {
  const managerFlags = ['--azure-change-feed=true', '--sync-period=250ms', cacheTtlFlag(100), '--leader-elect=false'];
  // At first no full resync comes to the rescue.
  const sandbox = await privateSandbox({ managerFlags: [...managerFlags, '--full-resync-every=999999999'] });
  const { client, namespace } = sandbox;
  const workload = await applyWorkload(sandbox, { worker: { spotVMOptions: {} } });
  const { ready, live, network, machines, vmId, azureCluster } = workload;
  await ready();

  async function skipped(kind: string) {
    const metrics = await (await fetch(`${sandbox.info.metricsUrl}/metrics`)).text();
    return Number(new RegExp(`^capstan_resyncs_skipped_total\\{kind="${kind}"\\} (\\d+)`, 'm').exec(metrics)?.[1] ?? 0);
  }
  async function callsDuringSkips(count: number) {
    await sandbox.clearRequests();
    const kinds = ['AzureCluster', 'AzureMachine'];
    const before = await Promise.all(kinds.map(skipped));
    for (const [index, kind] of kinds.entries())
      await expect.poll(() => skipped(kind)).toBeGreaterThanOrEqual(before[index]! + count);
    return (await sandbox.requests()).map(({ method, path }) => `${method} ${path}`);
  }
  const atRest = (count = 2) => expect.poll(() => callsDuringSkips(count)).toEqual([]);
  const rule = network('networkSecurityGroups/demo-controlplane-nsg/securityRules/allow_apiserver');
  async function deletedRuleComesBack() {
    expect((await sandbox.arm('DELETE', `${rule}?api-version=2024-05-01`)).status).toBe(202);
    await expect.poll(() => live(rule)).toMatchObject({ name: 'allow_apiserver' });
  }

  await atRest();
  await deletedRuleComesBack();

  // A change of the status alone starts no pass.
  await atRest();
  const ref = { namespace, name: 'demo' };
  await client.patch(AzureCluster, ref, { status: { conditions: null } }, { subresource: 'status' });
  await expect.poll(async () => conditionOf(await azureCluster())?.status).toBe('True');

  await atRest();
  const { id } = await sandbox.sim('POST', 'faults', {
    path: 'ResourceGraph',
    status: 403,
    code: 'AuthorizationFailed',
  });
  await sandbox.addFault({ kind: 'change-dropped' });
  await deletedRuleComesBack();
  await expect.poll(sandbox.managerLog).toContain('Resource Graph cannot be queried');
  await sandbox.sim('DELETE', `faults/${id}`);

  // No change shows an eviction, so a spot VM is never skipped.
  const [deployment] = await client.list(MachineDeployment, { namespace });
  await client.patch(MachineDeployment, deployment!.metadata, { spec: { replicas: 1 } });
  await ready(2);
  const { name } = (await machines()).find(({ spec }) => spec.spotVMOptions).metadata;
  await callsDuringSkips(4);
  await expect.poll(() => callsDuringSkips(2)).toContain(`GET ${vmId(name)}`);
  await sandbox.sim('POST', 'evict', { id: vmId(name) });
  await expect
    .poll(async () => conditionOf(await client.get(AzureMachine, { namespace, name }))?.reason)
    .toBe('VMEvicted');

  // The feed answers again, and still drops every change.
  await sandbox.restartManager('SIGTERM', ['--full-resync-every=6']);
  await callsDuringSkips(1);
  await deletedRuleComesBack();
});

test('the resyncs of a pool and of AKS do not read again what the feed covers', async () => {
  // Azure allows too few reads of these for one in each resync of a test.
  const uncovered = [
    'Microsoft.Compute/virtualMachineScaleSets/virtualMachines',
    'Microsoft.ContainerService/managedClusters',
    'Microsoft.ContainerService/managedClusters/agentPools',
  ];
  const cacheTtl = [cacheTtlFlag(500), ...uncovered.map((type) => `${type}=10s`)].join();
  const sandbox = await privateSandbox({
    managerFlags: ['--azure-change-feed=true', '--sync-period=1s', cacheTtl, '--full-resync-every=999999999'],
  });
  const aks = aksWorkload(sandbox);
  await aks.apply();
  const workload = await applyWorkload(sandbox);
  const pool = await applyPool(sandbox, 'pool', ({ MachinePool }) => (MachinePool.spec.replicas = 1));
  await Promise.all([aks.ready(), workload.ready(), pool.ready(1)]);

  async function passes() {
    const metrics = await (await fetch(`${sandbox.info.metricsUrl}/metrics`)).text();
    const pattern = /reconcile_total\{controller="azuremanagedcontrolplane",result="success"\} (\d+)/;
    return Number(pattern.exec(metrics)?.[1]);
  }
  async function coveredReadsDuringResyncs() {
    await sandbox.clearRequests();
    await expect.poll(passes).toBeGreaterThan((await passes()) + 2);
    return (await sandbox.requests()).map(({ path }) => path).filter((path) => isReported(targetOf(path)));
  }
  const atRest = () => expect.poll(coveredReadsDuringResyncs).toEqual([]);

  await atRest();
  const id = await pool.scaleSetId();
  const { tags } = await workload.live(id);
  const drifted = { tags: { ...tags, Name: 'changed' } };
  expect((await sandbox.arm('PATCH', `${id}?api-version=2024-07-01`, drifted)).status).toBeLessThan(300);
  await expect.poll(async () => (await workload.live(id)).tags.Name).toBe(tags.Name);
});
