import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { COOKIE } from '../../src/plugins/contract.ts';
import { packagePath } from '../../src/sandbox/package-root.ts';
import { machine, pluginScene, runCapstan } from './scene.ts';

const directory = packagePath('examples/plugins/bin');
const examples = ['cost-center.ts', 'teams.py'];

beforeAll(() => {
  if (spawnSync('python3', ['--version']).status !== 0) {
    throw new Error('python3 is not on PATH, and the example plugin teams.py needs it: install Python 3');
  }
  if (!existsSync(packagePath('dist/lib/plugins/plugin.js'))) {
    throw new Error('the example plugin cost-center.ts imports capstan-azure/plugin: run make build first');
  }
});

test('the TypeScript and Python examples answer through the loader', async () => {
  const entries = [{ name: 'cost-center.ts' }, { name: 'teams.py', config: { byNamespace: { shop: 'retail' } } }];
  const { admitters, classifiers } = await pluginScene().load(
    entries.map((entry) => ({ ...entry, timeout: '1m' })),
    { directory },
  );
  expect(await classifiers[0]!.classify(machine)).toEqual({ groups: ['team::retail'], parameters: { team: 'retail' } });
  expect((await classifiers[0]!.classify({ ...machine, namespace: 'other' })).groups).toEqual(['team::platform']);

  const admit = (spec?: object) => admitters[0]!.admit({ operation: 'CREATE', object: { spec } } as any);
  expect(await admit({ additionalTags: { costCenter: 'a\u2028b' } })).toEqual({ allowed: true });
  expect(await admit({})).toEqual({ allowed: false, message: 'set the tag costCenter in spec.additionalTags' });
  await expect(admit()).rejects.toThrow('additionalTags');
});

test.for(examples)('%s explains itself when it is run by hand', (name) => {
  const { status, stdout, stderr } = spawnSync(`${directory}/${name}`, { encoding: 'utf8' });
  expect({ status, stdout }).toEqual({ status: 1, stdout: '' });
  expect(stderr).toContain('is a plugin of Capstan');
});

test('a TypeScript plugin outlives SIGINT and bad requests, and ends with its input', async () => {
  const plugin = spawn(`${directory}/cost-center.ts`, { env: { ...process.env, [COOKIE.name]: COOKIE.value } });
  onTestFinished(() => void plugin.kill('SIGKILL'));
  const answers = createInterface({ input: plugin.stdout })[Symbol.asyncIterator]();
  const send = async (line: string) => {
    plugin.stdin.write(`${line}\n`);
    return JSON.parse((await answers.next()).value);
  };
  expect((await send('{')).error.code).toBe(-32_700);
  plugin.kill('SIGINT');
  expect((await send('{"jsonrpc":"2.0","id":1,"method":"classify"}')).error.code).toBe(-32_601);
  expect(await send('{"jsonrpc":"2.0","id":2,"method":"health"}')).toEqual({ jsonrpc: '2.0', id: 2, result: {} });
  plugin.stdin.end();
  expect(await once(plugin, 'exit')).toEqual([0, null]);
});

test('capstan plugins lists the examples, and fails where the manager would', async () => {
  const config = ['--plugin-config', 'examples/plugins/plugins.yaml'];
  const [good, bad] = await Promise.all([
    runCapstan('plugins', '--plugin-dir', directory, ...config),
    runCapstan('plugins', '--json', ...config),
  ]);
  expect(good.code).toBe(0);
  expect(good.stdout.split('\n').map((line) => line.split(/ +/, 3).join(' '))).toEqual([
    'STATE NAME TYPE',
    'loaded cost-center admission',
    'loaded teams classifier',
    'loaded puppet-enc classifier',
    'unused virtual-node-affinity admission',
    '',
  ]);
  expect(bad.code).toBe(1);
  const errors = JSON.parse(bad.stdout).filter(({ state }: any) => state === 'error');
  expect(errors.map(({ reason }: any) => reason.split(' ')[0])).toEqual(examples);
});
