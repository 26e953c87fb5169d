import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { isRunning, machine, pluginScene, runCapstan, writeExecutable } from '../../../test/plugins/scene.ts';

async function encScene(config: object = {}) {
  const scene = pluginScene();
  const entry = { name: 'puppet-enc', config: { directory: scene.directory, timeoutSeconds: 50, ...config } };
  const [enc] = (await scene.load([entry])).classifiers;
  return {
    ...scene,
    script: (name: string, body: string) => writeExecutable(join(scene.directory, name), `#!/bin/sh\n${body}\n`),
    classify: (host = 'vm-1', signal?: AbortSignal) => enc!.classify({ ...machine, host }, signal),
  };
}

test('scripts run in name order, groups add up, later parameters win, and changes of the folder count at once', async () => {
  const { script, classify, directory } = await encScene();
  expect(await classify()).toEqual({ groups: [], parameters: {} });
  script('20-b', 'echo "{classes: [b, shared], parameters: {rack: {row: 2}}}"');
  script('10-a', 'echo "{classes: [shared, a], parameters: {rack: {slot: 1}, zone: 1}}"');
  expect(await classify()).toEqual({ groups: ['shared', 'a', 'b'], parameters: { rack: { row: 2 }, zone: 1 } });
  rmSync(join(directory, '10-a'));
  expect((await classify()).groups).toEqual(['b', 'shared']);
  rmSync(directory, { recursive: true });
  await expect(classify()).rejects.toThrow(/cannot read the script directory .*: it does not exist/);
});

test("a ConfigMap's mount runs each script once, and what is not executable not at all", async () => {
  const { script, classify, directory, root } = await encScene();
  mkdirSync(join(directory, '..2026_01_01'));
  script('..2026_01_01/enc', `echo run >> "${root}/runs"; echo "classes: [a]"`);
  symlinkSync('..2026_01_01', join(directory, '..data'));
  symlinkSync('..data/enc', join(directory, 'enc'));
  symlinkSync('..data/gone', join(directory, 'gone'));
  script('.hidden', 'exit 1');
  writeFileSync(join(directory, 'README'), 'exit 1');
  expect((await classify()).groups).toEqual(['a']);
  expect(readFileSync(join(root, 'runs'), 'utf8')).toBe('run\n');
});

test('a script gets the host as its one argument, no input, and no variable that was not meant for it', async () => {
  vi.stubEnv('AZURE_CLIENT_SECRET', 's3cret');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { script, classify } = await encScene({ env: { SITE: 'north' } });
  script('enc', `echo "parameters: {count: $#, host: '$1', input: '$(cat)', env: '$SITE$AZURE_CLIENT_SECRET'}"`);
  const host = 'a b; $(echo c) *';
  expect((await classify(host)).parameters).toEqual({ count: 1, host, input: '', env: 'north' });
  for (const bad of ['', '--help', 'a\nb']) await expect(classify(bad)).rejects.toThrow('is not a host name');
});

test('one failing script fails the whole, by name; its output is never logged, and its errors only logged', async () => {
  const { script, classify, lines } = await encScene();
  script('a', 'echo careful >&2; echo "{environment: staging, parameters: {root_pw: s3cret}}"');
  for (const [body, cause] of [
    ['echo "classes: [s3cret]"; echo no database >&2; exit 2', 'the script b exited with code 2'],
    ['kill -KILL $$', 'the script b was ended by SIGKILL'],
    ['yes s3cret', 'the script b printed more than 1 MiB'],
    ['true', 'cannot use the output of the script b: it is empty, which means that the node was not found'],
    [
      'echo "classes: [s3cret"',
      'cannot use the output of the script b: it is not valid YAML or JSON: bad indent on line 2',
    ],
  ]) {
    script('b', body!);
    await expect(classify()).rejects.toHaveProperty('message', cause);
  }
  expect(lines).toContainEqual(expect.objectContaining({ level: 'debug', script: 'a', stderr: 'careful' }));
  expect(lines).toContainEqual(expect.objectContaining({ level: 'debug', script: 'a', environment: 'staging' }));
  expect(lines).toContainEqual(expect.objectContaining({ level: 'warn', script: 'b', stderr: 'no database' }));
  expect(JSON.stringify(lines)).not.toContain('s3cret');
});

test('a script that cannot be started is named', async () => {
  const { classify, directory } = await encScene();
  writeExecutable(join(directory, 'dos'), '#!/bin/sh\r\necho "classes: [a]"\r\n');
  await expect(classify()).rejects.toThrow(/^the script dos cannot be started: .* ends in CRLF/);
  await expect(classify('x'.repeat(4 << 20))).rejects.toThrow(/^the script dos cannot be run: .*E2BIG/);
});

test('a script that hangs is given up on', async () => {
  const { script, classify } = await encScene({ timeoutSeconds: 0.2 });
  script('slow', 'echo "classes: [a]"; sleep 600');
  await expect(classify()).rejects.toThrow('the script slow did not finish within 0.2 s');
});

test('a script whose caller gives up is killed, with what it started', async () => {
  const { script, classify, root, starts } = await encScene();
  script('slow', `trap "" TERM; sleep 600 & printf '%s\\n' $$ $! > "${root}/starts"; wait`);
  const caller = new AbortController();
  const result = classify('vm-1', caller.signal).catch(String);
  await expect.poll(starts).toHaveLength(2);
  caller.abort(new Error('deleted'));
  expect(await result).toBe('Error: deleted');
  await expect.poll(() => starts().filter(isRunning)).toEqual([]);
});

test('capstan classify prints JSON that is safe on a terminal, or fails with the cause', async () => {
  const { script, directory } = await encScene();
  script('enc', String.raw`test "$1" = 007 || { echo "who is $1?" >&2; exit 1; }; printf '%s' 'classes: ["a\x9b"]'`);
  const [good, bad] = await Promise.all(
    ['007', 'x'].map((host) => runCapstan('classify', '--enc-dir', directory, host)),
  );
  expect(good).toEqual({ code: 0, stdout: '{"groups":["a\\u009b"],"parameters":{}}\n', stderr: '' });
  expect(bad).toMatchObject({ code: 1, stdout: '' });
  expect(bad!.stderr).toMatch(/who is x\?[^]*capstan: the script enc exited with code 1\n$/);
});
