import { execFileSync, spawn } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createCertificates, startAzureSimulator, startControlPlane } from 'capstan-azure/testing';
import { expect, onTestFailed, onTestFinished, test } from 'vitest';

const volumes = `${import.meta.dirname}/volumes.ts`;

test('a Volume gets a simulated disk, which grows with it and goes with it', { timeout: 180_000 }, async () => {
  const { kubectl, install, kubeconfig, dir, stop } = await startControlPlane();
  onTestFinished(stop);
  await install([JSON.parse(execFileSync(process.execPath, [volumes, 'manifests'], { encoding: 'utf8' }))]);
  const tls = await createCertificates();
  const simulator = await startAzureSimulator({ tls, latency: 'instant' });
  onTestFinished(() => simulator.close());
  const group = '/subscriptions/11111111-1111-4111-8111-111111111111/resourceGroups/storage';
  simulator.seed({ id: group, location: 'eastus' });

  const { url } = simulator;
  const cloud = {
    name: 'AzurePublicCloud',
    resourceManagerEndpoint: url,
    activeDirectoryEndpoint: url,
    tokenAudience: url,
  };
  await writeFile(
    join(dir, 'cloud.json'),
    JSON.stringify({ ...cloud, resourceManagerVMDNSSuffix: 'cloudapp.invalid' }),
  );
  await writeFile(join(dir, 'simulator-ca.pem'), tls.ca);
  const env = {
    NODE_OPTIONS: `--import=${new URL('../../src/sandbox/loopback-guard.ts', import.meta.url).href}`,
    NODE_EXTRA_CA_CERTS: join(dir, 'simulator-ca.pem'),
    KUBECONFIG: kubeconfig,
    AZURE_ENVIRONMENT_FILE: join(dir, 'cloud.json'),
    AZURE_SUBSCRIPTION_ID: group.split('/')[2],
    AZURE_TENANT_ID: '22222222-2222-4222-8222-222222222222',
    AZURE_CLIENT_ID: '33333333-3333-4333-8333-333333333333',
    AZURE_CLIENT_SECRET: 'simulated',
  };
  const operator = spawn(process.execPath, [volumes], { env, stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  operator.stderr.on('data', (text) => (log += text));
  onTestFailed(() => console.error(log));
  onTestFinished(() => void operator.kill('SIGKILL'));

  const disk = (): any => simulator.resource(`${group}/providers/Microsoft.Compute/disks/data`);
  for (const sizeGB of [8, 16]) {
    const spec = { resourceGroup: 'storage', location: 'eastus', sizeGB };
    await kubectl(['apply', '-f', '-'], {
      input: { apiVersion: 'example.com/v1', kind: 'Volume', metadata: { name: 'data' }, spec },
    });
    await expect
      .poll(disk)
      .toMatchObject({ tags: { 'example.com_volume': 'default/data' }, properties: { diskSizeGB: sizeGB } });
    await kubectl(['wait', 'volume/data', '--for=condition=Ready']);
  }
  await kubectl(['delete', 'volume/data']);
  expect([disk(), simulator.requests().flatMap(({ method }) => (method === 'GET' ? [] : method))]).toEqual([
    undefined,
    ['PUT', 'PUT', 'DELETE'],
  ]);
});
