import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ConfigMap, connect, createClient, loadKubeConfig, messageOf } from '../../runtime/index.ts';
import { decodeText } from '../text.ts';

/** PEM text. With `ca`, callers must show a certificate that it signed. */
export interface Trust {
  readonly cert: string;
  readonly key: string;
  readonly ca?: string;
}

export interface TrustOptions {
  readonly certDir: string;
  readonly keyPairName: string;
  readonly clientCa: { readonly file: string } | { readonly kubeconfig: string | undefined } | undefined;
}

const AUTHENTICATION = { namespace: 'kube-system', name: 'extension-apiserver-authentication' };
const CLUSTER_CA_KEY = 'requestheader-client-ca-file';
const CLUSTER_CA_MAX_AGE_MS = 60_000;

/** Returns a function that reads the certificates as they are now, and throws unless they are fit to serve with. */
export function trustReader({ certDir, keyPairName, clientCa }: TrustOptions): () => Promise<Trust> {
  const readCa = clientCa && ('file' in clientCa ? () => readPem(clientCa.file) : clusterCaReader(clientCa.kubeconfig));
  const stem = join(certDir, keyPairName);
  return async () => {
    const pair = await explained(`the key pair ${stem}.crt and .key`, async () => {
      const [cert, key] = [await readPem(`${stem}.crt`), await readPem(`${stem}.key`)];
      if (!new X509Certificate(cert).checkPrivateKey(createPrivateKey(key))) throw new Error('they do not match');
      return { cert, key };
    });
    if (!readCa) return pair;
    return explained('the client CA', async () => {
      const ca = await readCa();
      // TLS would take any text for a CA, and then trust nobody.
      new X509Certificate(ca);
      return { ...pair, ca };
    });
  };
}

async function readPem(path: string): Promise<string> {
  return decodeText(await readFile(path));
}

async function explained<T>(what: string, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (cause) {
    throw new Error(`cannot load ${what}: ${messageOf(cause)}`, { cause });
  }
}

function clusterCaReader(kubeconfig: string | undefined): () => Promise<string> {
  const client = createClient(connect(loadKubeConfig(kubeconfig), { userAgent: 'capstan-inject' }));
  let last: { ca: string; atMs: number } | undefined;
  return async () => {
    if (last && performance.now() - last.atMs < CLUSTER_CA_MAX_AGE_MS) return last.ca;
    // Moved on first, so that an API server that is down is asked no more often, and holds up no new key pair.
    if (last) last.atMs = performance.now();
    const ca = (await client.get(ConfigMap, AUTHENTICATION))?.data?.[CLUSTER_CA_KEY];
    if (!ca) throw new Error(`ConfigMap ${AUTHENTICATION.namespace}/${AUTHENTICATION.name} has no ${CLUSTER_CA_KEY}`);
    last = { ca, atMs: performance.now() };
    return ca;
  };
}
