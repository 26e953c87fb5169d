import { afterAll, expect, test } from 'vitest';
import { createLogger } from '../logging/logger.ts';
import { Listener } from '../serving/listener.ts';
import { probeHandler } from './probes.ts';

const readyz = new Map([
  ['warm', () => Promise.reject(new Error('still cold'))],
  ['disk', () => Promise.resolve()],
]);
const server = await Listener.open({
  name: 'health',
  address: { host: '127.0.0.1', port: 0 },
  handler: probeHandler({ healthz: new Map(), readyz }),
  log: createLogger({ level: 'silent' }),
});
afterAll(() => server.close());

test.each([
  ['/healthz', 200, 'ok'],
  ['/healthz/?verbose=0', 200, '[+]ping ok\nhealthz check passed\n'],
  ['/readyz', 500, '[+]disk ok\n[-]warm failed: reason withheld\nhealthz check failed\n'],
  ['/readyz?exclude=warm', 200, 'ok'],
  [
    '/readyz?verbose&exclude=warm&exclude=b&exclude=a',
    200,
    '[+]disk ok\n[+]warm excluded: ok\nwarn: some health checks cannot be excluded: no matches for "a","b"\nhealthz check passed\n',
  ],
  ['/readyz/disk', 200, 'ok'],
  ['/readyz/warm', 500, 'internal server error: still cold\n'],
  ['/readyz/other', 404, '404 page not found\n'],
  ['/metrics', 404, '404 page not found\n'],
])('%s answers %d', async (path, status, body) => {
  const response = await fetch(server.url + path);
  expect([response.status, await response.text()]).toEqual([status, body]);
});
