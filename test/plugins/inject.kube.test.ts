import { expect, test } from 'vitest';
import { connect, createClient, existingKind, loadKubeConfig } from '../../src/runtime/index.ts';
import { startProcess } from '../manager/processes.ts';
import { sharedControlPlane } from '../support/control-plane.ts';
import { callInjector, clientPair } from './injector.ts';
import { kustomize } from './kustomize.ts';
import { capstanMain } from './scene.ts';

const Pod = existingKind<any>({ group: '', version: 'v1', kind: 'Pod' });
const PREFERRED = 'preferredDuringSchedulingIgnoredDuringExecution';
const containers = [{ name: 'web', image: 'web' }];

test('pods made through the API server get the patch, by the shipped webhook and the flags of the Go one', async (context) => {
  const controlPlane = await sharedControlPlane();
  const { kubectl, namespace, certDir } = controlPlane;
  const flags = [
    '-port=0',
    '-certdir',
    certDir,
    '--keypairname=tls',
    '-podaffinitykey=kind',
    '-podaffinityvalue',
    '007',
  ];
  const more = [
    '-weight=30',
    '-alsologtostderr',
    '-v=2',
    '--allow=hostAliases,startupProbes',
    '--bind-address=127.0.0.1',
  ];
  const inject = startProcess(context, [capstanMain(), 'inject', ...flags, ...more], { POD_NAMESPACE: 'own' });
  const { port } = await inject.logged('Listening');

  const shipped = kustomize({ resources: ['config/inject'] });
  const webhook = shipped.find(({ kind }) => kind === 'MutatingWebhookConfiguration');
  await controlPlane.install([webhook], { webhookUrl: `https://127.0.0.1:${port}` });
  context.onTestFinished(async () => {
    await kubectl(['delete', webhook.kind, webhook.metadata.name]);
  });
  await kubectl(['label', 'namespace', namespace, 'vn-affinity-injection=enabled']);

  const client = createClient(connect(loadKubeConfig(controlPlane.kubeconfig), { userAgent: 'test' }));
  const create = async (spec: object = {}, metadata: object = {}) =>
    (
      await client.create(Pod, {
        metadata: { generateName: 'web-', namespace, ...metadata },
        spec: { containers, ...spec },
      })
    ).spec;
  const term = { weight: 30, preference: { matchExpressions: [{ key: 'kind', operator: 'NotIn', values: ['007'] }] } };
  await expect.poll(async () => (await create()).affinity).toEqual({ nodeAffinity: { [PREFERRED]: [term] } });

  const zone = { matchExpressions: [{ key: 'zone', operator: 'Exists' }] };
  const nodeAffinity = {
    requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [zone] },
    [PREFERRED]: [{ weight: 5, preference: zone }],
  };
  const podAntiAffinity = { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: 'zone' }] };
  const own = await create({
    affinity: { nodeAffinity, podAntiAffinity },
    tolerations: [{ key: 'gpu', operator: 'Exists' }],
    hostAliases: [{ ip: '10.0.0.1' }],
  });
  expect(own.affinity).toEqual({
    nodeAffinity: { ...nodeAffinity, [PREFERRED]: [...nodeAffinity[PREFERRED], term] },
    podAntiAffinity,
  });
  expect(own.tolerations.map(({ key }: any) => key)).toEqual([
    'gpu',
    'node.kubernetes.io/not-ready',
    'node.kubernetes.io/unreachable',
    'virtual-kubelet.io/provider',
    'azure.com/aci',
  ]);
  expect(await create(own)).toEqual(own);

  expect((await create({ hostNetwork: true })).affinity).toBeUndefined();
  await inject.logged('Leaving a pod alone', { reason: 'virtual nodes do not support hostNamespaces' });
  expect((await create({}, { labels: { 'vn-affinity-injection': 'disabled' } })).affinity).toBeUndefined();
  expect((await create({}, { namespace: await controlPlane.createNamespace() })).affinity).toBeUndefined();

  inject.kill('SIGTERM');
  expect(await inject.exitCode).toBe(0);
  expect((await create()).affinity).toBeUndefined();
});

test("with both components, the shipped account reads the cluster's client CA and callers are checked by it", async (context) => {
  const controlPlane = await sharedControlPlane();
  const { kubectl, certDir, ca } = controlPlane;
  const components = ['config/inject/all-namespaces', 'config/inject/client-certificates'];
  const shipped = kustomize({ resources: ['config/inject'], components });
  const ofKind = (kind: string) => shipped.find((object) => object.kind === kind);
  expect(ofKind('MutatingWebhookConfiguration').webhooks[0].namespaceSelector.matchExpressions).toEqual([
    { key: 'vn-affinity-injection', operator: 'NotIn', values: ['disabled'] },
    { key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ['kube-system', 'capstan-inject'] },
  ]);
  await controlPlane.install(['Namespace', 'ServiceAccount', 'RoleBinding', 'Service', 'Deployment'].map(ofKind));

  const pair = await clientPair();
  const metadata = { namespace: 'kube-system', name: 'extension-apiserver-authentication' };
  const data = { 'requestheader-client-ca-file': pair.cert };
  await kubectl(['apply', '--server-side', '-f', '-'], {
    input: { apiVersion: 'v1', kind: 'ConfigMap', metadata, data },
  });
  const kubeconfig = await controlPlane.kubeconfigFor(ofKind('ServiceAccount').metadata);
  const { args } = ofKind('Deployment').spec.template.spec.containers[0];
  const local = ['--port=0', '--bind-address=127.0.0.1', `--certdir=${certDir}`, `--kubeconfig=${kubeconfig}`];
  const { port } = await startProcess(context, [capstanMain(), ...args, ...local]).logged('Listening');
  expect((await callInjector({ port, ca, pair })).status).toBe(200);
  expect((await callInjector({ port, ca })).status).toBe(401);
});
