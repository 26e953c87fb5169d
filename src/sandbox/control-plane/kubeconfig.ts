import { stringify } from 'yaml';
import type { Endpoint } from '../https.ts';

/** A kubeconfig that names no other file, so that it also works from inside a Secret. */
export function kubeconfigFor({ url, ca, token }: Endpoint, name = 'capstan-sandbox'): string {
  return stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster: { server: url, 'certificate-authority-data': Buffer.from(ca).toString('base64') } }],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    'current-context': name,
  });
}
