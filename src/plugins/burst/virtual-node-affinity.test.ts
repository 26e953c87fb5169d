import * as fc from 'fast-check';
import jsonPatch from 'fast-json-patch';
import { expect, test } from 'vitest';
import { pluginScene, recordingLog } from '../../../test/plugins/scene.ts';
import type { AdmissionAnswer } from '../contract.ts';
import { BURST_DEFAULTS, type BurstConfig } from './features.ts';
import { virtualNodeAffinity } from './virtual-node-affinity.ts';

const { log } = recordingLog();
const PREFERRED = 'preferredDuringSchedulingIgnoredDuringExecution';
const term = {
  weight: 1,
  preference: { matchExpressions: [{ key: 'type', operator: 'NotIn', values: ['virtual-kubelet'] }] },
};
const provider = { key: 'virtual-kubelet.io/provider', operator: 'Exists' };
const aci = { key: 'azure.com/aci', effect: 'NoSchedule' };

const requestFor = (object: any) =>
  ({
    uid: 'u',
    kind: { group: '', version: 'v1', kind: 'Pod' },
    operation: 'CREATE',
    object,
    dryRun: false,
    userInfo: { username: '', groups: [] },
  }) as const;

function patchOf(pod: object, config: Partial<BurstConfig> = {}) {
  const context = { config: { ...BURST_DEFAULTS, ...config }, apiVersion: 'v1', log, signal: AbortSignal.abort() };
  return (virtualNodeAffinity.admit(requestFor(pod), context) as AdmissionAnswer).patch!;
}

const injected = (pod: any) => jsonPatch.applyPatch(pod, structuredClone(patchOf(pod)), true, false).newDocument;

test('a plain pod gets the preference and both tolerations, also through the catalogue', async () => {
  const pod = { metadata: { generateName: 'web-' }, spec: { containers: [{ name: 'a' }] } };
  expect(injected(pod).spec).toEqual({
    ...pod.spec,
    affinity: { nodeAffinity: { [PREFERRED]: [term] } },
    tolerations: [provider, aci],
  });
  const { admitters } = await pluginScene().load([{ name: 'virtual-node-affinity', config: { weight: 80 } }]);
  expect((await admitters[0]!.admit(requestFor(pod))).patch).toEqual(patchOf(pod, { weight: 80 }));
  expect(JSON.stringify(patchOf(pod, { weight: 80, key: 'k', value: 'v' }))).toContain(
    '{"weight":80,"preference":{"matchExpressions":[{"key":"k","operator":"NotIn","values":["v"]}]}}',
  );
});

test('a key or value that no label can have is refused at the start', async () => {
  for (const config of [{ key: 'a"b' }, { key: '' }, { value: 'x", "y' }]) {
    const { reasons } = await pluginScene().load([{ name: 'virtual-node-affinity', config }]);
    expect(reasons('error')).toEqual([expect.stringMatching(/is not a label (key|value)/)]);
  }
});

const container = (fields: object) => ({ spec: { containers: [{ name: 'a', ...fields }] } });
const volume = (fields: object) => ({ spec: { volumes: [{ name: 'v', ...fields }] } });

test.for<[string, object, string[]]>([
  ['of a DaemonSet', { metadata: { ownerReferences: [{ kind: 'DaemonSet' }] }, spec: {} }, []],
  ['for Windows', { spec: { os: { name: 'windows' } } }, []],
  ['that selects Windows', { spec: { nodeSelector: { 'kubernetes.io/os': 'windows' } } }, []],
  ['on the host network', { spec: { hostNetwork: true } }, []],
  ['with a host path', volume({ hostPath: { path: '/' } }), []],
  ['that is privileged', { spec: { initContainers: [{ securityContext: { privileged: true } }] } }, []],
  ['that names its node', { spec: { nodeName: 'n' } }, []],
  ['in kube-system', { metadata: { namespace: 'kube-system' }, spec: {} }, []],
  ['that opts out by label', { metadata: { labels: { 'vn-affinity-injection': 'disabled' } }, spec: {} }, []],
  ['that opts out by annotation', { metadata: { annotations: { 'vn-affinity-injection': 'disabled' } }, spec: {} }, []],
  ['with a claim', volume({ persistentVolumeClaim: { claimName: 'c' } }), ['v2']],
  ['with an NFS volume', volume({ nfs: {} }), ['v2']],
  ['with host aliases', { spec: { hostAliases: [{ ip: '10.0.0.1' }] } }, ['v2']],
  ['with a hook', container({ lifecycle: { preStop: {} } }), ['v2']],
  ['with a startup probe', container({ startupProbe: { exec: {} } }), ['v2']],
  ['with args and no command', container({ args: ['x'] }), ['v2']],
  ['whose init container has resources', { spec: { initContainers: [{ resources: { limits: {} } }] } }, ['v2']],
  ['with a plain init container', { spec: { initContainers: [{ name: 'i', resources: {} }] } }, ['addon', 'v2']],
  ['with args and a command', container({ command: ['c'], args: ['x'], lifecycle: null }), ['addon', 'v2']],
  ['with a token', volume({ projected: {}, hostPath: null }), ['addon', 'v2']],
  ['with inline Azure Files', volume({ csi: { driver: 'file.csi.azure.com' } }), ['addon', 'v2']],
])('a pod %s is patched for just the virtual nodes that run it', ([, pod, kinds]) => {
  expect((['addon', 'v2'] as const).filter((virtualNodes) => patchOf(pod, { virtualNodes }).length > 0)).toEqual(kinds);
});

test('a feature can be allowed', () => {
  expect(patchOf(container({ args: ['x'] }), { allow: ['argsWithoutCommand'] })).toHaveLength(2);
});

/** All of `before` is in `after`, in place. A null counts as absent. */
function keeps(before: any, after: any): boolean {
  if (before === null || before === undefined) return true;
  if (typeof before !== 'object') return before === after;
  return Object.keys(before).every((key) => keeps(before[key], after?.[key]));
}

/** The scheduler's rule. */
function tolerates(toleration: any, taint: { key: string; value: string; effect: string }) {
  if (toleration.effect && toleration.effect !== taint.effect) return false;
  if (toleration.key && toleration.key !== taint.key) return false;
  return toleration.operator === 'Exists' || (toleration.value ?? '') === taint.value;
}

test('any pod keeps all that it had, tolerates virtual nodes, prefers VMs, and needs no second patch', () => {
  const partial = (shape: Record<string, fc.Arbitrary<unknown>>) => fc.record(shape, { requiredKeys: [] });
  const orNull = <T>(arbitrary: fc.Arbitrary<T>) => fc.option(arbitrary, { freq: 4 });
  const toleration = partial({
    key: fc.constantFrom(provider.key, aci.key, 'node.kubernetes.io/not-ready'),
    operator: fc.constantFrom('Exists', 'Equal'),
    value: fc.constantFrom('', 'azure'),
    effect: fc.constantFrom('', 'NoSchedule', 'NoExecute'),
  });
  const narrower = { weight: 5, preference: { ...term.preference, matchFields: [{ key: 'metadata.name' }] } };
  const terms = fc.subarray([{ ...term, weight: 40 }, narrower, { weight: 9, preference: {} }]);
  const nodeAffinity = partial({ [PREFERRED]: orNull(terms), requiredDuringScheduling: fc.constant({ terms: [1] }) });
  const spec = partial({
    tolerations: orNull(fc.array(toleration, { maxLength: 3 })),
    affinity: orNull(partial({ nodeAffinity: orNull(nodeAffinity), podAntiAffinity: fc.constant({ rules: ['x'] }) })),
    fromTheFuture: fc.jsonValue({ maxDepth: 1 }),
  });
  const holds = fc.property(spec, (given) => {
    const pod = JSON.parse(JSON.stringify({ spec: given }));
    const result = injected(pod);
    expect(keeps(pod, result)).toBe(true);
    for (const taint of [
      { key: provider.key, value: 'azure' },
      { key: aci.key, value: '' },
    ]) {
      expect(result.spec.tolerations.some((one: any) => tolerates(one, { ...taint, effect: 'NoSchedule' }))).toBe(true);
    }
    const preferences = result.spec.affinity.nodeAffinity[PREFERRED].map((one: any) => JSON.stringify(one.preference));
    expect(preferences.filter((text: string) => text === JSON.stringify(term.preference))).toHaveLength(1);
    expect(patchOf(result)).toEqual([]);
  });
  return fc.assert(holds, { seed: 1, numRuns: 500 });
});

test('a pod that tolerates everything gets no toleration', () => {
  expect(injected({ spec: { tolerations: [{ operator: 'Exists' }] } }).spec.tolerations).toHaveLength(1);
});
