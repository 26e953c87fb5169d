import { expect, test } from 'vitest';
import { convert } from './conversion.ts';

const metadata = { namespace: 'team', name: 'prod' };
const old = (kind: string) => ({ apiVersion: 'infrastructure.example/v1beta1', kind, name: 'a', namespace: 'team' });
const next = (kind: string) => ({ apiGroup: 'infrastructure.example', kind, name: 'a' });

test.each([
  {
    kind: 'Cluster',
    v1beta1: {
      spec: { infrastructureRef: old('AzureCluster'), paused: true },
      status: {
        infrastructureReady: true,
        failureDomains: { b: { controlPlane: true }, a: {} },
        conditions: [{ type: 'Old' }],
        v1beta2: { conditions: [{ type: 'New' }] },
      },
    },
    v1beta2: {
      spec: { infrastructureRef: next('AzureCluster'), paused: true },
      status: {
        initialization: { infrastructureProvisioned: true },
        failureDomains: [{ name: 'a' }, { name: 'b', controlPlane: true }],
        conditions: [{ type: 'New' }],
        deprecated: { v1beta1: { conditions: [{ type: 'Old' }] } },
      },
    },
  },
  {
    kind: 'Machine',
    v1beta1: {
      spec: { bootstrap: { configRef: old('KubeadmConfig') } },
      status: { bootstrapReady: false, nodeRef: { apiVersion: 'v1', kind: 'Node', name: 'n' } },
    },
    v1beta2: {
      spec: { bootstrap: { configRef: next('KubeadmConfig') } },
      status: { initialization: { bootstrapDataSecretCreated: false }, nodeRef: { name: 'n' } },
    },
  },
  {
    kind: 'KubeadmControlPlane',
    v1beta1: { spec: { machineTemplate: { infrastructureRef: old('AzureMachineTemplate') } } },
    v1beta2: { spec: { machineTemplate: { spec: { infrastructureRef: next('AzureMachineTemplate') } } } },
  },
  {
    kind: 'MachinePool',
    v1beta1: { spec: { template: { spec: { bootstrap: { dataSecretName: '' }, infrastructureRef: 'nonsense' } } } },
    v1beta2: { spec: { template: { spec: { bootstrap: { dataSecretName: '' }, infrastructureRef: 'nonsense' } } } },
  },
])('a $kind converts both ways', ({ kind, v1beta1, v1beta2 }) => {
  const before = { apiVersion: 'cluster.x-k8s.io/v1beta1', kind, metadata, ...v1beta1 };
  const after = { apiVersion: 'cluster.x-k8s.io/v1beta2', kind, metadata, ...v1beta2 };
  expect(convert(before, 'v1beta2')).toEqual(after);
  expect(convert(after, 'v1beta1')).toEqual(before);
});
