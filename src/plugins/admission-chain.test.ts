import { expect, onTestFinished, test, vi } from 'vitest';
import { pluginScene } from '../../test/plugins/scene.ts';
import { AzureCluster } from '../api/index.ts';
import type { Admission } from '../runtime/index.ts';
import { withPlugins } from './admission-chain.ts';

/** Answers with whatever the object's spec holds under the plugin's name. */
const obedient = (name: string) => `admit({ object }) {
  const answer = object.spec.${name} ?? { allowed: true, warnings: ['saw ' + object.spec.size] };
  if (answer === 'fail') throw new Error('out of order');
  if (answer !== 'hang') return answer;
}`;

const request = {
  uid: 'u',
  operation: 'CREATE',
  namespace: 'shop',
  oldObject: undefined,
  dryRun: false,
  user: { username: 'someone', groups: [] },
  signal: new AbortController().signal,
} as const;

const defaulting: Admission<any> = { mutate: ({ spec }) => void (spec.size ??= 1) };
const patching = (...patch: object[]) => ({ allowed: true, patch });

async function chain(failurePolicy: string, builtIn = defaulting) {
  const scene = pluginScene();
  scene.add('first', { type: 'admission' }, obedient('first'));
  scene.add('second', { type: 'admission', kinds: ['AzureCluster'] }, obedient('second'));
  scene.add('other', { type: 'admission', kinds: ['AzureMachine'] }, 'admit: () => ({ allowed: false })');
  const entries = [{ name: 'first', failurePolicy }, { name: 'second' }, { name: 'other' }];
  const { admitters } = await scene.load(entries.map((entry) => ({ ...entry, timeout: '1m' })));
  const admission = withPlugins(AzureCluster, builtIn, { admitters, log: scene.log, isExempt: () => false });
  return async (spec: object) => {
    const object: any = { apiVersion: 'v1', kind: 'AzureCluster', metadata: { name: 'c' }, spec };
    const { errors = [], warnings } = (await (admission.mutate ?? admission.validate)!(object, request))!;
    return { size: object.spec.size, denial: errors[0]?.detail, warnings };
  };
}

test('plugins run in order after the defaults, each on the changes before it, until one denies', async () => {
  const admit = await chain('Fail');
  expect(await admit({})).toEqual({ size: 1, warnings: ['plugin first: saw 1', 'plugin second: saw 1'] });
  expect(await admit({ first: patching({ op: 'replace', path: '/spec/size', value: 5 }) })).toEqual({
    size: 5,
    warnings: ['plugin second: saw 5'],
  });
  expect(await admit({ size: 5, second: patching({ op: 'remove', path: '/spec/size' }) })).toMatchObject({ size: 1 });
  expect(await admit({ first: { allowed: false, message: 'too small' } })).toMatchObject({
    denial: 'denied by plugin first: too small',
    warnings: [],
  });
});

test.for(['Fail', 'Ignore'])('a failure or a bad patch changes nothing, and follows the policy %s', async (policy) => {
  const admit = await chain(policy);
  const grow = { op: 'replace', path: '/spec/size', value: 9 };
  const doubling = Array.from({ length: 40 }, (_, index) => ({ op: 'copy', from: '/spec', path: `/spec/${index}x` }));
  const cases: [unknown, string][] = [
    ['fail', 'out of order'],
    [{ allowed: 'yes' }, 'its answer to admit is malformed'],
    [patching(grow, { op: 'remove', path: '/spec/absent' }), 'step 2 of its patch (remove /spec/absent) does not fit'],
    [patching(grow, { op: 'add', path: '/__proto__/polluted', value: 1 }), 'does not fit the object'],
    [patching(grow, { op: 'replace', path: '/metadata/name', value: 'd' }), "changes the object's"],
    [patching({ op: 'replace', path: '', value: null }), "changes the object's"],
    [patching(...doubling), 'larger than 4 MiB'],
  ];
  for (const [first, cause] of cases) {
    const failure = expect.stringContaining(cause);
    expect(await admit({ first })).toEqual(
      policy === 'Fail'
        ? { size: 1, denial: failure, warnings: [] }
        : { size: 1, warnings: [failure, 'plugin second: saw 1'] },
    );
  }
});

test('for a kind with no mutating webhook a plugin still judges, and its patch is declared ignored', async () => {
  const admit = await chain('Fail', { validate: () => ({}) });
  expect((await admit({ first: { allowed: false } })).denial).toBe('denied by plugin first: it gave no reason');
  expect(await admit({ size: 2, second: patching({ op: 'replace', path: '/spec/size', value: 5 }) })).toEqual({
    size: 2,
    warnings: ['plugin first: saw 2', "a plugin's patch was ignored: AzureCluster cannot be patched"],
  });
});

test('plugins share one deadline, so that the answer still reaches the API server in time', async () => {
  const admit = await chain('Ignore');
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const ruling = admit({ first: 'hang' });
  await vi.advanceTimersByTimeAsync(8000);
  expect(await ruling).toMatchObject({
    warnings: ['plugin first failed and was ignored: the plugins together took more than 8 s'],
    denial: 'plugin second failed: the plugins together took more than 8 s',
  });
});
