import { expect, test } from 'vitest';
import { nextSecret, outdatedMachinesOf } from './secret.ts';

const apiVersion = 'infrastructure.cluster.x-k8s.io/v1beta1';
const owner = { apiVersion, kind: 'AzureMachineTemplate', metadata: { namespace: 'team', name: 'md', uid: 'now' } };
const reference = { apiVersion, kind: owner.kind, name: 'md', uid: 'now', controller: true };
const configWith = (aadClientSecret?: string, more = {}) => JSON.stringify({ aadClientSecret, ...more });
const wanted = (content: string, machines: string[] = []) => ({
  owner,
  clusterName: 'prod',
  content,
  machines: () => machines,
});

function fromCapz(content: string, metadata: object = {}) {
  const value = btoa(content);
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'md-azure-json', labels: { prod: 'owned' }, ownerReferences: [reference], ...metadata },
    data: { 'control-plane-azure.json': value, 'worker-node-azure.json': value, 'azure.json': value },
  };
}

test('a new Secret is what CAPZ makes, and one that CAPZ made is not written', () => {
  const content = configWith('first');
  expect(nextSecret(undefined, wanted(content, ['a']))).toMatchObject(fromCapz(content));
  expect(nextSecret(fromCapz(content), wanted(content, ['a']))).toBeUndefined();
  const older = { ownerReferences: [{ ...reference, apiVersion: 'infrastructure.cluster.x-k8s.io/v1alpha4' }] };
  expect(nextSecret(fromCapz(content, older), wanted(content))).toBeUndefined();
});

test("a refresh keeps others' metadata, and replaces only a reference to an earlier namesake", () => {
  const vault = { apiVersion: 'example.com/v1', kind: 'Vault', name: 'md', uid: 'other', controller: true };
  const ownerReferences = [vault, { ...reference, uid: 'earlier', controller: false }];
  const live = fromCapz('not JSON', { annotations: { note: 'kept' }, ownerReferences, resourceVersion: '7' });
  expect(nextSecret(live, wanted('{}'))?.metadata).toMatchObject({
    resourceVersion: '7',
    annotations: { note: 'kept' },
    ownerReferences: [vault, { uid: 'now', controller: false }],
  });
});

test.for([
  ['a new secret', configWith('first'), configWith('second'), ['a']],
  ['a secret that is withdrawn', configWith('first'), configWith(), ['a']],
  ['the first secret', configWith(), configWith('first'), []],
  ['a new field', configWith('first'), configWith('first', { loadBalancerName: '' }), []],
  ['trimmed white space', configWith('first\r'), configWith('first'), []],
] as const)('after %s, the outdated machines are known', ([, before, after, outdated]) => {
  expect(outdatedMachinesOf(nextSecret(fromCapz(before), wanted(after, ['a']))!)).toEqual(outdated);
});

test('the list of outdated machines is written again only when its last machine has gone', () => {
  const content = configWith('second');
  const rotated = nextSecret(fromCapz(configWith('first')), wanted(content, ['b', 'a']));
  expect(nextSecret(rotated, wanted(content, ['c', 'b']))).toBeUndefined();
  expect(nextSecret(rotated, wanted(content, ['d', 'c']))?.metadata.annotations).toEqual({});
});

test('a list too long for an annotation keeps the newest machines whole', () => {
  const machines = Array.from({ length: 5000 }, (_, index) => String(index).padStart(63, 'x'));
  const listed = outdatedMachinesOf(nextSecret(fromCapz(configWith('first')), wanted('{}', machines))!);
  expect(listed).toEqual(machines.slice(0, 3125));
});
