import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { callJson, type Endpoint } from '../https.ts';
import { until } from '../until.ts';
import { kubeconfigFor } from './kubeconfig.ts';
import { pointWebhooksAt, readManifests, type Installable, type ManifestSource } from './manifests.ts';

/** Where a running control plane is. It is plain JSON, so a global set-up can hand it to test workers. */
export interface ControlPlaneAddress extends Endpoint {
  /** Holds its data, credentials and logs. */
  readonly dir: string;
  /** The path of an admin kubeconfig. `token` is the same admin's. */
  readonly kubeconfig: string;
  readonly kubectlPath: string;
  /** The path of `ca`. */
  readonly caFile: string;
  /** Holds `tls.crt` and `tls.key` for 127.0.0.1, signed by `ca`: serve webhooks with them. */
  readonly certDir: string;
  readonly etcdUrl: string;
}

export interface KubectlOptions {
  /** Standard input, for `-f -`. An object is sent as JSON. */
  input?: string | object;
}

export interface InstallOptions {
  /**
   * Such as `https://127.0.0.1:9443`. It replaces every Service that a webhook names, keeping the path.
   * Without it, CRDs are installed without their conversion webhook.
   */
  webhookUrl?: string;
}

/** What any process can do with a running control plane. */
export interface ControlPlaneAccess extends ControlPlaneAddress {
  readonly address: ControlPlaneAddress;
  /** Runs kubectl as the admin and resolves to its output. On failure, the error's message holds what kubectl said. */
  kubectl(this: void, args: readonly string[], options?: KubectlOptions): Promise<string>;
  /** Applies CRDs, webhook configurations or any other objects, and waits until each CRD is served. */
  install(this: void, sources: readonly ManifestSource[], options?: InstallOptions): Promise<void>;
  /** Creates a namespace with a new name, and resolves to the name. */
  createNamespace(this: void, prefix?: string): Promise<string>;
  /** Resolves to the path of a kubeconfig that signs in as the service account, which is created if it is missing. */
  kubeconfigFor(this: void, serviceAccount: { namespace: string; name: string }): Promise<string>;
  /** Drops etcd's history. The API server's watch cache keeps its own until a restart, or `--watch-cache=false`. */
  compact(this: void): Promise<void>;
}

/** Attaches to a control plane that another process may have started. */
export function attachControlPlane(address: ControlPlaneAddress): ControlPlaneAccess {
  return {
    ...address,
    address,
    kubectl: (args, options) => kubectl(address, args, options),
    async install(sources, { webhookUrl } = {}) {
      const items = sources.flatMap(readManifests);
      for (const item of items) pointWebhooksAt(item, webhookUrl, address.ca);
      const input = { apiVersion: 'v1', kind: 'List', items };
      await kubectl(address, ['apply', '--server-side', '--force-conflicts', '--validate=false', '-f', '-'], { input });
      for (const item of items) if (item.kind === 'CustomResourceDefinition') await untilServed(address, item);
    },
    async createNamespace(prefix = 'test') {
      const name = `${prefix}-${randomUUID().slice(0, 8)}`;
      await create(address, '/api/v1/namespaces', { metadata: { name } });
      return name;
    },
    async kubeconfigFor({ namespace, name }) {
      const accounts = `/api/v1/namespaces/${encodeURIComponent(namespace)}/serviceaccounts`;
      await create(address, accounts, { metadata: { name } });
      const { status } = (await create(address, `${accounts}/${encodeURIComponent(name)}/token`, {
        spec: { expirationSeconds: 365 * 24 * 60 * 60 },
      })) as { status: { token: string } };
      const path = join(address.dir, `${namespace}.${name}.kubeconfig`);
      await writeFile(path, kubeconfigFor({ ...address, token: status.token }), { mode: 0o600 });
      return path;
    },
    async compact() {
      const { header } = await callEtcd(address, 'range', { key: btoa('/') });
      await callEtcd(address, 'compaction', { revision: header.revision, physical: true });
    },
  };
}

function kubectl(address: ControlPlaneAddress, args: readonly string[], { input }: KubectlOptions = {}) {
  const env = { ...process.env, KUBECONFIG: address.kubeconfig, KUBECACHEDIR: join(address.dir, 'kubectl-cache') };
  return new Promise<string>((resolve, reject) => {
    const child = execFile(address.kubectlPath, args, { env, maxBuffer: Infinity }, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const message = `kubectl ${args.join(' ')}: ${stderr.trim() || error.message}`;
      reject(Object.assign(new Error(message), { stdout, stderr }));
    });
    // A kubectl that fails before reading closes the pipe, and its exit says why.
    child.stdin?.on('error', () => {}).end(typeof input === 'object' ? JSON.stringify(input) : input);
  });
}

/** An object that already exists counts as created. */
async function create(endpoint: Endpoint, path: string, object: object): Promise<unknown> {
  const { status, body } = await callJson(endpoint, path, { method: 'POST', body: object });
  if (status >= 300 && status !== 409) throw new Error(`POST ${path}: ${(body as { message?: string }).message}`);
  return body;
}

/** Discovery lists a kind only once its CRD is established, and clients go by discovery. */
async function untilServed(endpoint: Endpoint, { metadata, spec }: Installable): Promise<void> {
  for (const version of spec?.versions?.filter(({ served }) => served) ?? []) {
    await until(`${metadata.name} is served at ${version.name}`, async () => {
      const { body } = await callJson(endpoint, `/apis/${spec?.group}/${version.name}`);
      const { resources = [] } = body as { resources?: { name: string }[] };
      return resources.some(({ name }) => name === spec?.names?.plural);
    });
  }
}

async function callEtcd({ etcdUrl }: ControlPlaneAddress, method: string, request: object) {
  const response = await fetch(`${etcdUrl}/v3/kv/${method}`, { method: 'POST', body: JSON.stringify(request) });
  const reply = (await response.json()) as { header: { revision: string }; message?: string };
  if (!response.ok && !reply.message?.includes('has been compacted')) throw new Error(`etcd: ${reply.message}`);
  return reply;
}
