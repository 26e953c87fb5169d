import { describe, expect, test } from 'vitest';
import { admit, coreCluster, inCluster, merged, sample, webhooksFor } from '../../../test/support/admission.ts';
import { DELETION_POLICY_ANNOTATION, DRIFT_POLICY_ANNOTATION, RECORD_ANNOTATION } from '../../api/index.ts';

const refuse = () => Promise.reject(new Error('the API server is away'));
const unreachable = { get: refuse, list: refuse, coreKinds: refuse };
const paused = { annotations: { 'cluster.x-k8s.io/paused': '' } };

describe('a rule stricter than CAPZ', () => {
  const subnet = (name, cidr, role = 'node') => ({ name, role, cidrBlocks: [cidr] });
  const [a, b] = [subnet('a', '10.0.0.0/16', 'control-plane'), subnet('b', '10.0.1.0/24')];
  const overlapping = (metadata = {}) => sample('AzureCluster', { networkSpec: { subnets: [a, b] } }, metadata);
  const afterEdit = async (spec) => (await admit(merged(overlapping(), { spec }), { stored: overlapping() })).paths;

  test('denies a new object', async () => {
    expect((await admit(overlapping())).paths).toEqual(['spec.networkSpec.subnets[1].cidrBlocks[0]']);
  });

  test('lets unrelated edits through, even to the same list', async () => {
    expect(await afterEdit({ additionalTags: { a: 'b' } })).toEqual([]);
    expect(await afterEdit({ networkSpec: { subnets: [subnet('c', '10.9.0.0/16'), b, a] } })).toEqual([]);
  });

  test('denies a change that breaks it anew', async () => {
    expect(await afterEdit({ networkSpec: { subnets: [a, subnet('b', '10.0.2.0/24')] } })).toHaveLength(1);
    expect(await afterEdit({ networkSpec: { subnets: [a, b, subnet('c', '10.0.3.0/24')] } })).toEqual([
      'spec.networkSpec.subnets[2].cidrBlocks[0]',
    ]);
  });

  test.for([
    ['is paused', paused],
    ['has the label of a paused Cluster', inCluster],
    ['is owned by a paused Cluster', { ownerReferences: [{ ...coreCluster(), name: 'prod' }] }],
    ['was restored by Velero', { labels: { 'velero.io/restore-name': 'x' } }],
    ['has been reconciled', { finalizers: ['azurecluster.infrastructure.cluster.x-k8s.io'] }],
  ] as const)('only warns about a new object that %s', async ([, metadata]) => {
    const { errors, warnings } = await admit(overlapping(metadata), { others: [coreCluster({ paused: true })] });
    expect([errors, warnings]).toEqual([
      [],
      [expect.stringMatching(/subnets\[1\].*must not overlap.*moved or restored/)],
    ]);
  });

  test("does not excuse such an object from CAPZ's own rules", async () => {
    const broken = merged(overlapping(paused), { spec: { networkSpec: { apiServerLB: { sku: 'Basic' } } } });
    expect((await admit(broken)).paths).toEqual(['spec.networkSpec.apiServerLB.sku']);
  });
});

test.for([
  ['AzureMachine', { identity: 'SystemAssigned' }],
  ['AzureMachinePool', { identity: 'SystemAssigned', orchestrationMode: 'Flexible' }],
  ['AzureManagedMachinePool', { mode: 'System', name: 'Bad' }],
] as const)('an %s can lose its finalizer with its gate off and no look-up working', async ([kind, spec]) => {
  const stored = sample(kind, spec, { ...inCluster, finalizers: ['a'], annotations: { [RECORD_ANNOTATION]: '1' } });
  const sent = merged(stored, { metadata: { finalizers: null, annotations: null } });
  expect((await admit(sent, { stored, source: unreachable, gates: { MachinePool: false } })).errors).toEqual([]);
});

test('a failed look-up is not taken for absence', async () => {
  await expect(admit(sample('AzureMachine'), { source: unreachable })).rejects.toThrow('the API server is away');
});

test.for([
  ['AzureMachinePool', 'MachinePool'],
  ['AzureMachinePoolMachine', 'MachinePool'],
  ['AzureMachinePoolTemplate', 'MachinePool'],
  ['AzureManagedCluster', 'AKS'],
  ['AzureManagedControlPlane', 'MachinePool'],
  ['AzureManagedMachinePoolTemplate', 'AKS'],
])('an %s cannot be created with the gate %s off', async ([kind, gate]) => {
  expect((await admit(sample(kind))).errors).toEqual([]);
  expect((await admit(sample(kind), { gates: { [gate]: false } })).errors).toEqual([
    { type: 'Forbidden', path: 'spec', detail: expect.stringContaining(`only if the ${gate} feature flag is enabled`) },
  ]);
});

test('a cluster needs no identity when ambient credentials are allowed', async () => {
  const cluster = sample('AzureCluster', { identityRef: null });
  expect((await admit(cluster, { allowAmbientCredentials: true })).errors).toEqual([]);
});

test.for([{ networkSpec: { subnets: 'two' } }, { networkSpec: { subnets: [null] } }, { networkSpec: 7 }])(
  'a value of the wrong type, as in %j, is left for the schema to name',
  async (spec) => {
    const { admission, request } = webhooksFor('AzureCluster');
    const cluster = sample('AzureCluster', spec);
    await admission.mutate!(cluster, request);
    expect(cluster).toEqual(sample('AzureCluster', spec));
  },
);

const header = (name: string) => `infrastructure.cluster.x-k8s.io/custom-header-${name}`;

test.for([
  [DRIFT_POLICY_ANNOTATION, 'report', true],
  [DRIFT_POLICY_ANNOTATION, 'Report', false],
  [DELETION_POLICY_ANNOTATION, 'orphan', true],
  [DELETION_POLICY_ANNOTATION, 'keep', false],
  [header('AKSHTTPCustomFeatures'), 'Microsoft.ContainerService/Preview', true],
  [header('A'), 'a\r\nb: c', false],
  [header(''), 'a', false],
  ...['authorization', 'X-Ms-Authorization-Auxiliary', 'Host', 'If-Match', 'Content-Length'].map(
    (name) => [header(name), 'a', false] as const,
  ),
] as const)('the annotation %s: %j is accepted: %s', async ([key, value, isAccepted]) => {
  const stored = sample('AzureManagedCluster');
  const { paths } = await admit(merged(stored, { metadata: { annotations: { [key]: value } } }), { stored });
  expect(paths).toEqual(isAccepted ? [] : [`metadata.annotations[${key}]`]);
});

describe('the record', () => {
  const recording = (record, metadata = {}) =>
    merged(sample('AzureCluster', {}, metadata), { metadata: { annotations: { [RECORD_ANNOTATION]: record } } });
  const recordAfter = async (sent, circumstances) =>
    (await admit(sent, { stored: recording('old', inCluster), managerUsers: ['manager'], ...circumstances })).object
      .metadata.annotations[RECORD_ANNOTATION];

  test('is restored when someone else changes, removes or forges it', async () => {
    expect(await recordAfter(recording('new'), {})).toBe('old');
    expect(await recordAfter(recording(null), {})).toBe('old');
    expect(await recordAfter(recording('new'), { stored: recording(null) })).toBeUndefined();
  });

  test('can be changed by the manager, or while the object or its Cluster is paused', async () => {
    expect(await recordAfter(recording('new'), { username: 'manager' })).toBe('new');
    expect(await recordAfter(recording('new', paused), {})).toBe('new');
    expect(await recordAfter(recording('new'), { others: [coreCluster({ paused: true })] })).toBe('new');
  });
});
