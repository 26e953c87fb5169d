// Calls the burst webhook as an API server would.
import 'reflect-metadata';
import { KeyObject, randomUUID, webcrypto } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:https';
import { text } from 'node:stream/consumers';
import { X509CertificateGenerator } from '@peculiar/x509';

export function podReview(fields: object = {}) {
  const object = { metadata: { generateName: 'web-' }, spec: { containers: [{ name: 'web' }] } };
  const kind = { group: '', version: 'v1', kind: 'Pod' };
  return {
    apiVersion: 'admission.k8s.io/v1',
    kind: 'AdmissionReview',
    request: { uid: 'u-1', kind, operation: 'CREATE', namespace: 'shop', object, ...fields },
  };
}

interface Call {
  port: number;
  ca: string;
  pair?: { cert: string; key: string };
  method?: string;
  path?: string;
  type?: string;
  body?: string | object;
  isChunked?: boolean;
}

export async function callInjector(call: Call) {
  const { port, ca, pair, method = 'POST', path = '/inject', type = 'application/json', body = podReview() } = call;
  const headers = {
    'content-type': type,
    connection: 'keep-alive',
    ...(call.isChunked && { 'transfer-encoding': 'chunked' }),
  };
  const sent = request({ host: '127.0.0.1', port, ca, ...pair, method, path, headers, agent: false });
  sent.end(method === 'GET' ? undefined : typeof body === 'string' ? body : JSON.stringify(body));
  const [response] = await once(sent, 'response');
  const reply = { status: response.statusCode as number, text: await text(response) };
  sent.on('error', () => {}).destroy();
  return reply;
}

/** A self-signed client certificate, which is thus its own CA. */
export async function clientPair() {
  const algorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
  const keys = await webcrypto.subtle.generateKey(algorithm, true, ['sign', 'verify']);
  const name = `CN=${randomUUID()}`;
  const cert = await X509CertificateGenerator.createSelfSigned({ name, keys, signingAlgorithm: algorithm });
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString();
  return { cert: cert.toString('pem'), key };
}
