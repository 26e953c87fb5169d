import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

// Node's own connect is swapped for a recorder before the guard loads, so nothing is dialled even if the guard fails.
const script = (call: string) => `
  import net from 'node:net';
  import tls from 'node:tls';
  import http from 'node:http';
  import http2 from 'node:http2';
  const finish = (result) => { console.log(result); process.exit(0); };
  net.Socket.prototype.connect = () => finish('passed');
  await import(${JSON.stringify(new URL('loopback-guard.ts', import.meta.url).href)});
  const onError = (error) => finish(error.code === 'ELOOPBACKONLY' ? 'refused' : error.cause?.code === 'ELOOPBACKONLY' ? 'refused' : error);
  ${call};
`;

test.each([
  [`net.connect(80, 'host.invalid').on('error', onError)`, 'refused'],
  [`new net.Socket().connect(80, '127.0.0.1.invalid').on('error', onError)`, 'refused'],
  [`tls.connect({ host: 'host.invalid', port: 443 }).on('error', onError)`, 'refused'],
  [`http.get('http://host.invalid').on('error', onError)`, 'refused'],
  [`http2.connect('https://host.invalid').on('error', onError)`, 'refused'],
  [`fetch('https://host.invalid').catch(onError)`, 'refused'],
  [`net.connect(80, '127.0.0.1')`, 'passed'],
  [`http.get('http://localhost')`, 'passed'],
  [`tls.connect({ host: '::1', port: 443 })`, 'passed'],
])('%s is %s', async (call, verdict) => {
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '--eval', script(call)]);
  expect(stdout.trim()).toBe(verdict);
});
