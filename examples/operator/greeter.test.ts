import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { freePort, startControlPlane } from 'capstan-azure/testing';
import { expect, onTestFailed, onTestFinished, test } from 'vitest';

const greeter = `${import.meta.dirname}/greeter.ts`;

test('the greeter keeps a ConfigMap for each Greeting', { timeout: 180_000 }, async () => {
  const { kubectl, install, kubeconfig, certDir, stop } = await startControlPlane();
  onTestFinished(stop);
  const [webhookPort, metricsPort] = [await freePort(), await freePort()];
  const { items } = JSON.parse(execFileSync(process.execPath, [greeter, 'manifests'], { encoding: 'utf8' }));
  await install(items, { webhookUrl: `https://127.0.0.1:${webhookPort}` });

  const env = {
    NODE_OPTIONS: `--import=${new URL('../../src/sandbox/loopback-guard.ts', import.meta.url).href}`,
    KUBECONFIG: kubeconfig,
    CERT_DIR: certDir,
    WEBHOOK_HOST: '127.0.0.1',
    WEBHOOK_PORT: String(webhookPort),
    METRICS_ADDRESS: `127.0.0.1:${metricsPort}`,
    LEASE_NAMESPACE: 'default',
    FEATURE_GATES: 'Shouting=true',
  };
  const operator = spawn(process.execPath, [greeter], { env, stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  operator.stderr.on('data', (text) => (log += text));
  onTestFailed(() => console.error(log));
  onTestFinished(() => void operator.kill('SIGKILL'));
  const get = (object: string, path: string) => kubectl(['get', object, '-o', `jsonpath={${path}}`]);
  const greet = (name: string, spec: object) =>
    kubectl(['create', '-f', '-'], {
      input: { apiVersion: 'example.com/v1', kind: 'Greeting', metadata: { name }, spec },
    });
  await expect.poll(() => get('lease/greeter', '.spec.holderIdentity')).not.toBe('');

  await expect(greet('nobody', { to: ' ' })).rejects.toThrow('spec.to: Required value: name someone to greet');
  await greet('world', {});
  await kubectl(['wait', 'greeting/world', '--for=condition=Ready']);
  expect(await get('greeting/world', '.status.text')).toBe('HELLO, WORLD!');

  await kubectl(['delete', 'configmap/world', '--wait=false']);
  await expect.poll(() => get('configmap/world', '.data.text')).toBe('HELLO, WORLD!');
  const metrics = async () => (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text();
  await expect.poll(metrics).toContain('greetings_written_total 2');

  await kubectl(['create', 'configmap', 'taken']);
  await greet('taken', {});
  await expect.poll(() => get('greeting/taken', '.status.conditions[0].reason')).toBe('NameTaken');

  operator.kill('SIGTERM');
  expect(await once(operator, 'exit')).toEqual([0, null]);
  expect(await get('lease/greeter', '.spec.holderIdentity')).toBe('');
});
