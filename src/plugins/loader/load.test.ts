import { createHash } from 'node:crypto';
import { chmodSync, mkdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isRunning, machine, pluginScene, writeExecutable } from '../../../test/plugins/scene.ts';
import { loadPlugins } from '../index.ts';
import { negotiate, parseVersion } from './versions.ts';

const names = (plugins: readonly { name: string }[]) => plugins.map(({ name }) => name);

test('without a config every executable loads, by type and in name order, and the rest is skipped', async () => {
  const scene = pluginScene();
  scene.add('b');
  scene.add('gate', { type: 'admission' });
  renameSync(scene.add('a'), join(scene.directory, '.target'));
  symlinkSync('.target', join(scene.directory, 'a'));
  symlinkSync('nowhere', join(scene.directory, 'dangling'));
  chmodSync(scene.add('plain'), 0o644);
  mkdirSync(join(scene.directory, 'folder'));

  const { classifiers, admitters, reasons, close } = await scene.load();
  expect([names(classifiers), names(admitters)]).toEqual([['a', 'b'], ['gate']]);
  expect(reasons('error')).toEqual([]);
  expect(reasons('skipped')).toEqual([
    'dangling: it is a link to nothing',
    'folder: it is a directory',
    'plain: it is not executable',
  ]);
  expect(scene.starts().filter(isRunning)).toHaveLength(3);
  await close();
  expect(scene.starts().filter(isRunning)).toEqual([]);
});

test('with a config only what it names is run, in its order, with its arguments and defaults', async () => {
  const scene = pluginScene();
  const configSchema = { type: 'object', properties: { size: { default: 3 }, colour: { default: 'red' } } };
  scene.add('z.exe', { name: 'reported', configSchema, apiVersions: ['v7', '1.0'] });
  scene.add('a', { configSchema });
  writeExecutable(join(scene.directory, 'unnamed'), '#!/bin/sh\nexit 1\n');

  const { classifiers, reasons } = await scene.load([
    { name: 'z', args: ['two words', '$HOME'], config: { size: 5 } },
    { name: 'a' },
  ]);
  expect(names(classifiers)).toEqual(['reported', 'a']);
  expect(reasons('error')).toEqual([]);
  expect(reasons('unused')).toContain('unnamed: the config does not name it');
  expect((await classifiers[0]!.classify(machine)).parameters).toMatchObject({
    args: ['two words', '$HOME'],
    config: { size: 5, colour: 'red' },
    apiVersion: '1.0',
  });
  expect((await classifiers[1]!.classify(machine)).parameters.config).toEqual({ size: 3, colour: 'red' });
});

test('no directory is fine, a missing one is a warning, and an unreadable one is an error', async () => {
  const scene = pluginScene();
  const unset = await scene.load(undefined, { directory: undefined });
  expect(unset.findings.map(({ state }) => state)).toEqual(['unused', 'unused']);
  const missing = await scene.load(undefined, { directory: join(scene.root, 'absent') });
  expect([missing.reasons('skipped'), missing.reasons('error')]).toEqual([
    ['absent: the plugin directory does not exist'],
    [],
  ]);
  const file = await scene.load(undefined, { directory: scene.add('file') });
  expect(file.reasons('error')).toEqual([expect.stringMatching(/^file: it cannot be read: ENOTDIR/)]);
});

test('of namesakes the highest version wins, then the first file name; another API is skipped', async () => {
  const scene = pluginScene();
  scene.add('a', { name: 'twin', version: '1.10.0-beta.1+abc' });
  scene.add('c', { name: 'twin', version: '1.10' });
  scene.add('b', { name: 'twin', version: 'v1.10.0' });
  scene.add('d', { name: 'twin', version: '9', apiVersions: ['v2'] });
  scene.add('e', { name: 'twin', type: 'admission', version: '0.1' });

  const { findings, reasons } = await scene.load();
  const loaded = findings.filter(({ state }) => state === 'loaded');
  expect(loaded.map(({ source }) => source.at(-1))).toEqual(['b', 'e']);
  expect(reasons('skipped')).toEqual([
    'd: it speaks API v2, and this release speaks v1',
    `c: version v1.10.0 (${join(scene.directory, 'b')}) takes its place`,
    expect.stringMatching(/^a: version v1.10.0/),
  ]);
});

test.for([
  ['0.9.0', 'built-in'],
  ['1.0.0', 'puppet-enc'],
])('an external puppet-enc of version %s leaves %s in use', async ([version, source]) => {
  const scene = pluginScene();
  scene.add('puppet-enc', { version, configSchema: {} });
  const { reasons } = await scene.load([{ name: 'puppet-enc', config: { directory: scene.root } }]);
  expect(reasons('loaded')).toEqual([`${source}: undefined`]);
});

test('the errors of every stage come together, and leave nothing running', async () => {
  const scene = pluginScene();
  const configSchema = { required: ['url'], properties: { size: { type: 'integer' } }, additionalProperties: false };
  const cases: [string, object, object, string, string?][] = [
    ['crash', {}, {}, 'it exited with code 3', 'describe: () => process.exit(3)'],
    ['no-api', { apiVersions: [] }, {}, 'apiVersions: must name at least one version'],
    ['bad-api', { apiVersions: ['v1', 'next'] }, {}, '"next" is not a version'],
    ['bad-version', { version: 'latest' }, {}, '"latest" is not a version'],
    ['bad-type', { type: 'driver' }, {}, 'type: Invalid option'],
    ['no-schema', {}, { config: { a: 1 } }, 'it is given a config, but takes none'],
    ['bad-schema', { configSchema: { type: 'text' } }, {}, 'its configSchema is not a JSON Schema'],
    [
      'bad-config',
      { configSchema },
      { config: { size: 's3cret', extra: 1 } },
      "config must have required property 'url', config.extra is not a known setting, config.size must be integer",
    ],
    ['refuses', {}, {}, 'it did not accept its config: no licence', 'configure() { throw new Error("no licence") }'],
    ['policy', {}, { failurePolicy: 'Ignore' }, 'only an admission plugin takes a failurePolicy'],
    ['pinned', {}, { sha256: '0'.repeat(64) }, `not the pinned ${'0'.repeat(64)}`],
  ];
  for (const [name, description, , , methods] of cases) scene.add(name, description, methods);
  scene.add('good');
  writeExecutable(join(scene.directory, 'crlf'), '#!/bin/sh\r\nexit 0\r\n');
  const others = ['good', 'good', 'typo', 'crlf', 'puppet-enc'].map((name) => ({ name }));
  const plugins = [...cases.map(([name, , entry]) => ({ name, ...entry })), ...others];
  plugins.push({ name: 'virtual-node-affinity', args: ['x'] } as any);
  writeFileSync(scene.configFile, JSON.stringify({ plugins }));

  const { message } = await loadPlugins(scene).catch((error) => error);
  const problems: string[] = message.split('; ');
  for (const [name, , , cause] of cases) expect(problems.find((one) => one.includes(`/${name}: `))).toContain(cause);
  expect(message).toContain('good is named 2 times');
  expect(message).toContain('typo is neither a built-in plugin nor an executable');
  expect(message).toContain('virtual-node-affinity is built in, so it takes neither args nor sha256');
  expect(message).toContain("puppet-enc: config must have required property 'directory'");
  expect(message).toMatch(/crlf: it cannot be started: .* ends in CRLF/);
  expect(message).not.toContain('s3cret');
  expect(scene.starts().filter(isRunning)).toEqual([]);
});

test('a program that never describes itself is given up on, and one that floods its output at once', async () => {
  const scene = pluginScene();
  writeExecutable(join(scene.directory, 'mute'), '#!/bin/sh\nexec cat >/dev/null\n');
  expect((await scene.load(undefined, { startTimeoutMs: 200 })).reasons('error')).toEqual([
    'mute: it did not answer within 0.2 s',
  ]);
  writeExecutable(join(scene.directory, 'mute'), '#!/bin/sh\nexec yes\n');
  expect((await scene.load()).reasons('error')).toEqual([
    'mute: it printed more than 1000 lines that are not JSON-RPC responses',
  ]);
});

test('a pinned file runs until it is changed, and is checked again at each start', async () => {
  const scene = pluginScene();
  const path = scene.add('pinned');
  const sha256 = createHash('sha256').update(readFileSync(path)).digest('hex').toUpperCase();
  const [plugin] = (await scene.load([{ name: 'pinned', sha256 }])).classifiers;
  const { pid } = (await plugin!.classify(machine)).parameters;

  scene.add('pinned', { version: '1.0.1' });
  process.kill(pid as number, 'SIGKILL');
  await expect.poll(() => plugin!.classify(machine).catch(String)).toContain('not the pinned');
  expect(scene.starts()).toHaveLength(2);
});

test('a broken config file runs nothing', async () => {
  const scene = pluginScene();
  scene.add('a');
  const { reasons } = await scene.load([{ name: 'a', sha265: 'x' }]);
  expect(reasons('error')).toEqual(['plugins.yaml: plugins[0]: Unrecognized key: "sha265"']);
  expect(scene.starts()).toEqual([]);
});

test('versions are read loosely and compared as semantic versions', () => {
  const read = ['v0.1.0', '1.2', '3', '1.0.0-beta.1+abc'].map((text) => parseVersion(text).version);
  expect(read).toEqual(['0.1.0', '1.2.0', '3.0.0', '1.0.0-beta.1']);
  for (const text of ['', 'v', '1.x', '1.2.3.4', '1-']) expect(() => parseVersion(text)).toThrow('is not a version');
  expect(negotiate(['v1.9', '1.10', 'v3'], ['1.10.0', '1.9.0', '2'])).toBe('1.10');
  expect(negotiate(['v3'], ['v1'])).toBeUndefined();
});
