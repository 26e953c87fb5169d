import { pbkdf2Sync } from 'node:crypto';
import { request } from 'node:https';
import { text } from 'node:stream/consumers';
import { connect, type ConnectionOptions } from 'node:tls';
import { gunzipSync } from 'node:zlib';
import { Profile } from 'pprof-format';
import { expect, test } from 'vitest';
import { tlsOptions } from '../../src/cli/manager/tls.ts';
import { ConfigMap, done } from '../../src/runtime/index.ts';
import { scene } from './scene.ts';

const anyPort = '127.0.0.1:0';
const get = async (url: string) => (await fetch(url)).text();

test('probes and metrics describe a running manager', async (context) => {
  const { manager, certDir, put } = await scene(context);
  const webhook = { host: '127.0.0.1', port: 0, certDir };
  const it = manager({ healthAddress: anyPort, metricsAddress: 'localhost:0', webhook });
  it.controller(ConfigMap, { reconcile: () => done() });
  it.check('readyz', 'own', () => Promise.reject(new Error('not yet')));
  await put('one');
  await it.start();

  expect(await get(`${it.urls.health}/healthz?verbose`)).toBe('[+]webhook ok\nhealthz check passed\n');
  expect(await get(`${it.urls.health}/readyz`)).toContain('[-]own failed: reason withheld\n[+]webhook ok');
  const metrics = () => get(`${it.urls.metrics}/metrics`);
  await expect.poll(metrics).toContain('controller_runtime_reconcile_total{controller="configmap",result="success"} 1');
  for (const name of ['workqueue_depth', 'rest_client_requests_total', 'process_cpu_seconds_total']) {
    expect(await metrics()).toContain(`\n${name}`);
  }
});

test('a busy port fails the start with its address, and the other ports are given back', async (context) => {
  const { manager } = await scene(context);
  const first = manager({ healthAddress: anyPort });
  await first.start();
  const { host } = new URL(first.urls.health!);
  const second = manager({ metricsAddress: anyPort, healthAddress: host });

  await expect(second.start()).rejects.toThrow(`cannot serve health on ${host}: the port is in use`);
  await expect(fetch(second.urls.metrics!)).rejects.toMatchObject({ cause: { code: 'ECONNREFUSED' } });
});

function call(url: string, token?: string, body?: string) {
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  return new Promise<{ status?: number; body: string }>((resolve, reject) => {
    request(url, { method: body ? 'PUT' : 'GET', headers, rejectUnauthorized: false, agent: false }, (response) => {
      resolve(text(response).then((body) => ({ status: response.statusCode, body })));
    })
      .on('error', reject)
      .end(body);
  });
}

test('secure diagnostics answer only those whom RBAC allows, and remember the reviews', async (context) => {
  const { manager, kubectl, namespace, token: admin } = await scene(context);
  await kubectl(['create', 'clusterrole', namespace, '--verb=get', '--non-resource-url=/metrics']);
  await kubectl([
    'create',
    'clusterrolebinding',
    namespace,
    '--clusterrole',
    namespace,
    '--serviceaccount',
    `${namespace}:scraper`,
  ]);
  await kubectl(['-n', namespace, 'create', 'serviceaccount', 'scraper']);
  const scraper = (await kubectl(['-n', namespace, 'create', 'token', 'scraper'])).trim();
  const it = manager({ diagnosticsAddress: anyPort });
  await it.start();
  const url = it.urls.diagnostics!;

  expect((await call(`${url}/metrics`)).status).toBe(401);
  expect((await call(`${url}/metrics`, 'wrong')).status).toBe(401);
  expect((await call(`${url}/debug/pprof/heap`, scraper)).status).toBe(403);
  expect((await call(`${url}/debug/flags/v`, scraper, '4')).status).toBe(403);
  const reviews = async () =>
    /^rest_client_requests_total{code="201".*$/m.exec((await call(`${url}/metrics`, scraper)).body)![0];
  expect(await reviews()).toBe(await reviews());

  expect((await call(`${url}/debug/pprof/heap`, admin)).status).toBe(200);
  expect((await call(`${url}/debug/flags/v`, admin, 'loud')).status).toBe(400);
  expect(it.log.level).toBe('info');
  expect((await call(`${url}/debug/flags/v`, admin, '4\n')).status).toBe(200);
  expect(it.log.level).toBe('debug');
  expect(JSON.stringify(it.logs)).not.toContain(scraper);
});

test('secure diagnostics let nobody in when tokens cannot be reviewed', async (context) => {
  const { manager, kubeconfigFor, namespace, token: admin } = await scene(context);
  const it = manager({
    diagnosticsAddress: anyPort,
    kubeconfig: await kubeconfigFor({ namespace, name: 'powerless' }),
  });
  await it.start();
  expect(await call(`${it.urls.diagnostics}/metrics`, admin)).toEqual({ status: 500, body: 'internal server error\n' });
  expect(it.logs.at(-1).err.message).toContain('tokenreviews');
});

test('insecure diagnostics serve metrics and nothing else', async (context) => {
  const it = (await scene(context)).manager({ diagnosticsAddress: anyPort, insecureDiagnostics: true });
  await it.start();
  expect(await get(`${it.urls.diagnostics}/metrics`)).toContain('process_resident_memory_bytes');
  expect((await fetch(`${it.urls.diagnostics}/debug/pprof/heap`)).status).toBe(404);
});

test("the TLS flags' values decide what a client can negotiate", async (context) => {
  const { manager, certDir, ca } = await scene(context);
  const negotiate = async (version: string, suites: string[], client: ConnectionOptions) => {
    const it = manager({ webhook: { host: '127.0.0.1', port: 0, certDir }, tls: tlsOptions(version, suites) });
    await it.start();
    return new Promise((resolve) => {
      const socket = connect({ host: '127.0.0.1', port: Number(new URL(it.urls.webhook!).port), ca, ...client }, () => {
        resolve(`${socket.getProtocol()} ${socket.getCipher().standardName}`);
        socket.destroy();
      }).on('error', () => resolve('refused'));
    });
  };
  const suite = 'TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256';
  const old = { minVersion: 'TLSv1', maxVersion: 'TLSv1.1', ciphers: 'DEFAULT:@SECLEVEL=0' } as const;

  expect(await negotiate('VersionTLS13', [], { maxVersion: 'TLSv1.2' })).toBe('refused');
  expect(await negotiate('VersionTLS12', [suite], { maxVersion: 'TLSv1.2' })).toBe(`TLSv1.2 ${suite}`);
  expect(await negotiate('VersionTLS12', [suite], {})).toMatch(/^TLSv1.3 /);
  expect(await negotiate('VersionTLS12', [], old)).toBe('refused');
  expect(await negotiate('VersionTLS10', [], old)).toMatch(/^TLSv1.1 /);
});

async function profileAt(url: string) {
  const profile = Profile.decode(gunzipSync(await (await fetch(url)).arrayBuffer()));
  const nameOf = (index: number | bigint) => profile.stringTable.strings[Number(index)];
  const functionAt = (id: number | bigint) => {
    const { functionId } = profile.location.find((location) => location.id === id)!.line[0]!;
    return nameOf(profile.function.find((it) => it.id === functionId)!.name);
  };
  return {
    types: profile.sampleType.map(({ type, unit }) => `${nameOf(type)}/${nameOf(unit)}`),
    functions: profile.sample.flatMap(({ locationId }) => locationId.map(functionAt)),
  };
}

test('profiles name the functions that burn time and hold memory', async (context) => {
  const it = (await scene(context)).manager({ profilerAddress: anyPort });
  await it.start();
  const url = `${it.urls.profiler}/debug/pprof`;
  // Not a tight loop: V8 credits one that it optimised before the profile began to its caller.
  const burning = setInterval(function burnTime() {
    pbkdf2Sync('work', 'salt', 20_000, 32, 'sha256');
  });
  context.onTestFinished(() => clearInterval(burning));
  await expect
    .poll(() => profileAt(`${url}/profile?seconds=0.3`))
    .toEqual({
      types: ['samples/count', 'cpu/nanoseconds'],
      functions: expect.arrayContaining(['burnTime']),
    });
  clearInterval(burning);

  const hoard = (function holdMemory() {
    return Array.from({ length: 200_000 }, (_, at) => ({ at, list: [at] }));
  })();
  expect(await profileAt(`${url}/heap`)).toEqual({
    types: ['samples/count', 'inuse_space/bytes'],
    functions: expect.arrayContaining(['holdMemory']),
  });
  expect(hoard).toHaveLength(200_000);
});

test('one CPU profile is taken at a time, and an abandoned one makes way', async (context) => {
  const it = (await scene(context)).manager({ profilerAddress: anyPort });
  await it.start();
  const statusFor = async (seconds: string, signal?: AbortSignal) =>
    (await fetch(`${it.urls.profiler}/debug/pprof/profile?seconds=${seconds}`, { signal })).status;
  expect([await statusFor('soon'), await statusFor('601')]).toEqual([400, 400]);

  const caller = new AbortController();
  expect(await Promise.any([statusFor('600', caller.signal), statusFor('600', caller.signal)])).toBe(409);
  caller.abort();
  await expect.poll(() => statusFor('0.01')).toBe(200);
});
