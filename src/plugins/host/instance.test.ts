import { expect, onTestFinished, test, vi } from 'vitest';
import { isRunning, machine, pluginScene } from '../../../test/plugins/scene.ts';

/** A classifier that misbehaves as the host's name tells it to. */
const moody = `classify({ host }) {
  if (host === 'crash') process.exit(7);
  if (host === 'ignore') return;
  if (host === 'freeze') Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  if (host === 'refuse') throw new Error('unknown host');
  if (host === 'malformed') return { groups: 'web' };
  if (host === 'endless') return void process.stdout.write('x'.repeat(5 << 20));
  if (host === 'noisy') {
    process.stdout.write('debugging\\r\\n\\n42\\nnull\\n{"jsonrpc":"2.0","id":999,"result":{}}\\n');
    process.stderr.write('\\u001b[2J' + 'y'.repeat(20000) + '\\n' + 'chatter\\n'.repeat(5000));
  }
  if (host === 'stubborn') {
    const child = require('node:child_process').spawn('sleep', ['600'], { stdio: 'inherit' });
    fs.appendFileSync(__dirname + '/../starts', child.pid + '\\n');
  }
  return { groups: [host === 'large' ? 'é'.repeat(2e6) : host], parameters: { pid: process.pid, ...settings } };
}`;

async function startMoody(entry: object = {}) {
  const scene = pluginScene();
  scene.add('moody', { configSchema: {} }, moody);
  const { classifiers, close } = await scene.load([{ name: 'moody', config: { size: 1 }, timeout: '1m', ...entry }]);
  const ask = (host: string, signal?: AbortSignal) => classifiers[0]!.classify({ ...machine, host }, signal);
  return { ...scene, close, ask, pid: async () => (await ask('pid')).parameters.pid as number };
}

test('a plugin gets none of the environment but the basics and the cookie', async () => {
  vi.stubEnv('AZURE_CLIENT_SECRET', 's3cret').stubEnv('NODE_OPTIONS', '--no-warnings');
  onTestFinished(() => void vi.unstubAllEnvs());
  const scene = pluginScene();
  scene.add('a');
  const { env } = (await (await scene.load()).classifiers[0]!.classify(machine)).parameters;
  const unexpected = Object.keys(env!).filter((name) => !/^(HOME|LANG|LC_ALL|TMPDIR|TZ|PATH|__CF_.*)$/.test(name));
  expect(unexpected).toEqual(['CAPSTAN_PLUGIN_COOKIE']);
});

test('calls share one process, which outlives a refusal, a malformed answer, noise and a caller that gives up', async () => {
  const { ask, pid, lines } = await startMoody();
  const first = await pid();
  const hosts = ['a', 'line\u2028break', 'c'];
  expect((await Promise.all(hosts.map((host) => ask(host)))).flatMap(({ groups }) => groups)).toEqual(hosts);
  await expect(ask('refuse')).rejects.toThrow('unknown host');
  await expect(ask('malformed')).rejects.toThrow('its answer to classify is malformed: groups');
  await expect(ask('x'.repeat(5 << 20))).rejects.toThrow('the request is larger than 4 MiB');
  await expect(ask('ignore', AbortSignal.timeout(20))).rejects.toThrow('aborted');
  expect((await ask('large')).groups[0] === 'é'.repeat(2e6)).toBe(true);
  expect((await ask('noisy')).groups).toEqual(['noisy']);
  expect(await pid()).toBe(first);

  await expect.poll(() => lines.map(({ msg }) => msg)).toContain('Dropping log lines of a plugin that writes too many');
  const said = lines.filter(({ msg, plugin }) => msg === 'A plugin says' && plugin === 'moody');
  expect([said[0].line.length, said[1].line]).toEqual([8192, 'chatter']);
  expect(lines.filter(({ msg }) => msg.startsWith('Ignoring output'))).toHaveLength(1);
});

test.for([
  ['crash', 'it exited with code 7'],
  ['endless', 'it sent a message larger than 4 MiB'],
])('after a %s all waiting calls fail, and the plugin is started and configured again', async ([host, cause]) => {
  const { ask, pid } = await startMoody();
  const first = await pid();
  const failures = await Promise.all([ask('ignore').catch(String), ask(host!).catch(String)]);
  expect(failures).toEqual([`Error: ${cause}`, `Error: ${cause}`]);
  const { parameters } = await vi.waitFor(() => ask('again'), 45_000);
  expect(parameters).toMatchObject({ config: { size: 1 }, apiVersion: 'v1' });
  expect(isRunning(first)).toBe(false);
});

test('restarts of a plugin that keeps crashing come ever later, until it answers', async () => {
  const { ask, starts } = await startMoody();
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const crash = () => expect(ask('crash')).rejects.toThrow(/^it exited with code 7$/);
  await crash();
  await crash();
  for (const waitMs of [500, 1000, 2000]) {
    const before = starts().length;
    vi.advanceTimersByTime(waitMs - 1);
    await expect(ask('fine')).rejects.toThrow('it exited with code 7, and is waiting to be started again');
    expect(starts()).toHaveLength(before);
    vi.advanceTimersByTime(1);
    await crash();
  }
  vi.advanceTimersByTime(4000);
  await ask('fine');
  await crash();
  expect((await ask('fine')).groups).toEqual(['fine']);
});

test('a call has a deadline, and a plugin that then fails its health check is replaced', async () => {
  const { ask, pid, starts } = await startMoody({ timeout: '300ms' });
  const frozen = starts().at(-1)!;
  await expect(ask('freeze')).rejects.toThrow('it did not answer within 0.3 s');
  await expect.poll(() => isRunning(frozen)).toBe(false);
  expect(await vi.waitFor(pid, 45_000)).not.toBe(frozen);
});

test('a plugin that will not stop is killed, with what it started', async () => {
  const { ask, close, starts } = await startMoody();
  await ask('stubborn');
  expect(starts().filter(isRunning)).toHaveLength(2);
  await close();
  await expect.poll(() => starts().filter(isRunning)).toEqual([]);
  await expect(ask('late')).rejects.toThrow('it was stopped');
});

test('a file that has become another plugin is not used', async () => {
  const { ask, add, starts } = await startMoody();
  add('moody', { type: 'admission' });
  await expect(ask('crash')).rejects.toThrow('exited');
  await expect(ask('fine')).rejects.toThrow('it no longer describes itself as it did');
  expect(starts().filter(isRunning)).toEqual([]);
});
