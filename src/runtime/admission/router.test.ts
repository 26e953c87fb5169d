import { request } from 'node:http';
import jsonPatch from 'fast-json-patch';
import * as fc from 'fast-check';
import { Registry } from 'prom-client';
import { afterAll, expect, test, vi } from 'vitest';
import { existingKind } from '../kinds/kind.ts';
import { createLogger } from '../logging/logger.ts';
import { Listener } from '../serving/listener.ts';
import { WebhookRouter } from './router.ts';

const Kite = existingKind<any>({ group: 'example.com', version: 'v1', kind: 'Kite' });
const [mutatePath, validatePath] = ['/mutate-example-com-v1-kite', '/validate-example-com-v1-kite'];
const log = createLogger({ level: 'silent' });
const metrics = new Registry();
const router = new WebhookRouter({ log, metrics });
const mutate = vi.fn();
const validate = vi.fn();
router.addAdmission(Kite, { mutate, validate });
router.addConversion(Kite, (object, apiVersion) => ({ ...object, apiVersion }));
const address = { host: '127.0.0.1', port: 0 };
const server = await Listener.open({ name: 'webhook', address, log, handler: (it) => router.handle(it) });
afterAll(() => server.close());

const kite = (spec: unknown = {}) => ({ apiVersion: 'example.com/v1', kind: 'Kite', metadata: { name: 'red' }, spec });
const review = (fields = {}, version = 'v1') => ({
  apiVersion: `admission.k8s.io/${version}`,
  kind: 'AdmissionReview',
  request: { uid: 'u1', operation: 'CREATE', object: kite(), ...fields },
});
const headers = { 'content-type': 'application/json' };
const post = (path: string, body: unknown, init = {}) =>
  fetch(server.url + path, {
    method: 'POST',
    headers,
    body: typeof body === 'string' ? body : JSON.stringify(body),
    ...init,
  });
const ask = async (path: string, body: unknown) => ((await (await post(path, body)).json()) as any).response;
const patchOf = ({ patch }: any) => (patch ? JSON.parse(Buffer.from(patch, 'base64').toString()) : []);

test.each(['v1', 'v1beta1'])('a review of %s is answered in its own version', async (version) => {
  expect(await (await post(mutatePath, review({}, version))).json()).toEqual({
    apiVersion: `admission.k8s.io/${version}`,
    kind: 'AdmissionReview',
    response: { uid: 'u1', allowed: true },
  });
});

test('a patch touches only what the handler changed', async () => {
  mutate.mockImplementationOnce(({ spec }) => void Object.assign(spec, { 'a/b~': 1, old: undefined, none: undefined }));
  const response = await ask(mutatePath, review({ object: kite({ old: 1, unknown: { kept: [null] } }) }));
  expect(patchOf(response)).toEqual([
    { op: 'remove', path: '/spec/old' },
    { op: 'add', path: '/spec/a~1b~0', value: 1 },
  ]);
});

test("a patch turns any object into the handler's result", async () => {
  const json = fc.jsonValue({ maxDepth: 3 }).map((value) => JSON.parse(JSON.stringify(value)));
  await fc.assert(
    fc.asyncProperty(json, json, async (before, after) => {
      mutate.mockImplementationOnce((object) => void (object.spec = after));
      const patch = patchOf(await ask(mutatePath, review({ object: kite(before) })));
      expect(jsonPatch.applyPatch(kite(before), patch, true, false, false).newDocument).toEqual(kite(after));
    }),
    { seed: 7, numRuns: 150 },
  );
});

test('a denial keeps values short and free of control characters', async () => {
  validate.mockReturnValueOnce({
    errors: [{ type: 'Invalid', path: 'spec.tags[\u001b]', value: 'x'.repeat(5000), detail: 'no\nway' }],
    warnings: ['mind\nthis'],
  });
  const { status, warnings } = await ask(validatePath, review());
  expect(status.message).toMatch(
    /^Kite.example.com "red" is invalid: spec.tags\[\\u001b]: Invalid value: "x{255}\.{3}: no\\u000away$/,
  );
  expect(warnings).toEqual(['mind\\u000athis']);
});

const nested = (depth: number) =>
  JSON.stringify(review()).replace('"spec":{}', `"spec":${'['.repeat(depth - 3)}${']'.repeat(depth - 3)}`);

test.each([
  ['a GET', 405, undefined, { method: 'GET' }],
  ['YAML', 415, review(), { headers: { 'content-type': 'application/yaml' } }],
  ['a charset', 200, review(), { headers: { 'content-type': 'Application/JSON; charset=utf-8' } }],
  ['a byte order mark', 200, `\uFEFF${JSON.stringify(review())}\r\n`, {}],
  ['an empty body', 400, '', {}],
  ['broken JSON', 400, '{"a":', {}],
  ['null', 400, 'null', {}],
  ['an unknown version', 400, review({}, 'v2'), {}],
  ['no request', 400, { ...review(), request: null }, {}],
  ['no uid', 400, review({ uid: undefined }), {}],
  ['no object', 400, review({ object: null }), {}],
  ['another kind', 400, review({ object: { ...kite(), kind: 'Ball' } }), {}],
  ['an update with no old object', 400, review({ operation: 'UPDATE' }), {}],
  ['100 levels', 200, nested(100), {}],
  ['101 levels', 400, nested(101), {}],
  ['a million levels', 400, nested(1e6), {}],
  ['brackets inside text', 200, review({ object: kite(`\\"${'['.repeat(200)}\\`) }), {}],
  ['7 MiB', 200, JSON.stringify(review()).padEnd(7 * 2 ** 20), {}],
  ['a byte over 7 MiB', 413, JSON.stringify(review()).padEnd(7 * 2 ** 20 + 1), {}],
])('%s gets %d', async (_name, status, body, init) => {
  expect((await post(validatePath, body, init)).status).toBe(status);
});

test.each([
  ['declares its length', { 'content-length': 2 ** 30 }, 1],
  ['is chunked', {}, 8 * 2 ** 20],
])('a body that is too large and %s is refused before it ends', async (_name, length, bytes) => {
  const outgoing = request(server.url + validatePath, { method: 'POST', headers: { ...headers, ...length } });
  outgoing.write(Buffer.alloc(bytes));
  expect(await new Promise((resolve) => outgoing.on('response', ({ statusCode }) => resolve(statusCode)))).toBe(413);
  outgoing.on('error', () => {}).destroy();
});

test("a handler's signal aborts when the caller stops waiting", async () => {
  const caller = new AbortController();
  const aborted = new Promise((resolve) => {
    validate.mockImplementationOnce(async (_object, { signal }) => {
      signal.addEventListener('abort', () => resolve(signal.reason.message));
      caller.abort();
      await aborted;
    });
  });
  await expect(post(validatePath, review(), { signal: caller.signal })).rejects.toThrow('aborted');
  expect(await aborted).toBe('the client stopped waiting');
});

test.each(['v1', 'v1beta1'])('a conversion review of %s converts known kinds and fails for others', async (version) => {
  const conversion = (objects: unknown) => ({
    apiVersion: `apiextensions.k8s.io/${version}`,
    kind: 'ConversionReview',
    request: { uid: 'u2', desiredAPIVersion: 'example.com/v2', objects },
  });
  expect(await ask('/convert', conversion([kite()]))).toEqual({
    uid: 'u2',
    convertedObjects: [{ ...kite(), apiVersion: 'example.com/v2' }],
    result: { status: 'Success' },
  });
  expect((await ask('/convert', conversion([{ ...kite(), kind: 'Ball' }]))).result).toMatchObject({
    status: 'Failure',
    message: expect.stringContaining('no conversion is served for Ball.example.com'),
  });
  expect((await post('/convert', conversion([null]))).status).toBe(400);
});

test('an unknown path gets 404 and adds no series to the metrics', async () => {
  expect((await post('/validate-other', review())).status).toBe(404);
  expect(await metrics.metrics()).not.toContain('validate-other');
});

test('a kind cannot be registered twice', () => {
  expect(() => router.addAdmission(Kite, { validate })).toThrow(`already served at ${validatePath}`);
});
