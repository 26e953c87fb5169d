import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { callJson } from '../../src/sandbox/https.ts';
import { packagePath } from '../../src/sandbox/package-root.ts';
import { freePort } from '../../src/sandbox/ports.ts';
import { exampleCluster } from '../support/example-cluster.ts';
import { sharedSandbox } from '../support/sandbox.ts';
import { scratchFolder } from '../support/scratch-folder.ts';
import { isBundleCurrent } from '../support/test-sandbox.ts';

function isListening(url: string) {
  const socket = connect(Number(new URL(url).port), '127.0.0.1');
  return once(socket, 'connect')
    .then(Boolean, () => false)
    .finally(() => socket.destroy());
}

test('capstan dev keeps the interface that scripts rely on', async () => {
  const dir = join(scratchFolder(), 'sandbox');
  const healthPort = await freePort();
  const capstan = isBundleCurrent() ? [packagePath('bin/capstan')] : [process.execPath, packagePath('src/cli/main.ts')];
  const args = ['dev', '--dir', dir, '--azure-latency', 'instant', '--', '--health-addr', `127.0.0.1:${healthPort}`];
  const env = { ...process.env, AZURE_CLIENT_SECRET: 'inherited', OTEL_SERVICE_NAME: 'inherited', MINE: 'inherited' };
  const dev = spawn(capstan[0], [...capstan.slice(1), ...args], { env });
  onTestFinished(() => void dev.kill('SIGKILL'));
  let output = '';
  for (const stream of [dev.stdout, dev.stderr]) stream.on('data', (chunk) => (output += chunk));
  await expect.poll(() => dev.exitCode !== null || output.includes('Ctrl-C'), { timeout: 150_000 }).toBe(true);
  expect(output).toContain('Azure is simulated');

  const text = readFileSync(join(dir, 'sandbox.json'), 'utf8');
  const info = JSON.parse(text);
  expect(text).not.toContain('inherited');
  expect(info.healthUrl).toBe(`http://127.0.0.1:${healthPort}`);
  expect(await (await fetch(`${info.metricsUrl}/metrics`)).text()).toContain('capstan_build_info');
  const kubectl = (...words: string[]) => execFileSync(info.kubectl, ['--kubeconfig', info.kubeconfig, ...words]);
  expect(String(kubectl('get', 'crds'))).toMatch(/azureclusters\.[^]*\nclusters\./);
  const simulator = { url: info.armUrl, token: info.armToken, ca: readFileSync(info.caFile, 'utf8') };
  expect(await callJson(simulator, '/_sim/resources')).toMatchObject({ status: 200, body: [] });

  const [node, preload, ...rest] = info.managerCommand;
  const connectName = execFileSync(node, [preload, '-p', 'net.Socket.prototype.connect.name']);
  expect(String(connectName)).toContain('guardedConnect');

  process.kill(info.managerPid, 'SIGKILL');
  await expect.poll(() => output).toContain('The sandbox keeps running');
  const again = spawn(node, [preload, ...rest], { env: info.managerEnv, stdio: 'ignore' });
  onTestFinished(() => void again.kill('SIGKILL'));
  await expect.poll(async () => (await fetch(`${info.healthUrl}/readyz`)).status, { timeout: 120_000 }).toBe(200);
  expect(await isListening(info.webhookUrl)).toBe(true);

  const apiServer = /server: (\S+)/.exec(readFileSync(info.kubeconfig, 'utf8'))![1];
  dev.kill('SIGTERM');
  expect(await once(dev, 'exit')).toEqual([0, null]);
  expect(await Promise.all([apiServer, info.armUrl].map(isListening))).toEqual([false, false]);
  expect(existsSync(join(dir, 'sandbox.json'))).toBe(false);
});

test.each([
  ['yes', 'patch', 'azureclusters.infrastructure.cluster.x-k8s.io'],
  ['yes', 'delete', 'machines.cluster.x-k8s.io'],
  ['no', 'delete', 'clusters.cluster.x-k8s.io'],
  ['no', 'delete', 'azureclusters.infrastructure.cluster.x-k8s.io'],
  ['no', 'update', 'leases.coordination.k8s.io'],
  ['no', 'create', 'pods'],
])('the shipped role says %s when the manager would %s %s in a namespace of users', async (answer, verb, resource) => {
  const { kubectl, info } = await sharedSandbox();
  const kubeconfig = info.managerCommand.find((word) => word.startsWith('--kubeconfig='))!;
  const said = await kubectl(['auth', 'can-i', verb, resource, kubeconfig]).catch(({ stdout }) => stdout);
  expect(said.trim()).toBe(answer);
});

test('the example cluster comes up, and leaves nothing behind', async () => {
  const { apply, kubectl, managerLog, resources, subscription } = await sharedSandbox();
  await apply(exampleCluster(subscription));
  const phases = () => kubectl(['get', 'machines', '-o', 'jsonpath={.items[*].status.phase}']);
  await expect.poll(phases, { interval: 500, timeout: 120_000 }).toBe('Running Running Running');
  expect((await resources()).filter(({ type }) => type === 'Microsoft.Compute/virtualMachines')).toHaveLength(3);

  await kubectl(['delete', 'cluster', 'demo']);
  expect(await resources()).toEqual([]);
  expect(await kubectl(['get', 'machines,azuremachines,azureclusters'])).toBe('');
  expect(await managerLog(), 'the shipped role is enough').not.toMatch(/is forbidden: User/);
});
