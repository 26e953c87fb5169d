import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Client } from '../client/client.ts';
import { existingKind } from '../kinds/kind.ts';
import type { KubeObject } from '../kinds/object.ts';
import { HttpError, type HttpRequest } from '../serving/http.ts';

interface User {
  username: string;
  uid?: string;
  groups?: string[];
  extra?: Record<string, string[]>;
}

interface AccessQuery extends Omit<User, 'username'> {
  user: string;
  nonResourceAttributes: { path: string; verb: string };
}

const TokenReview = existingKind<
  KubeObject & { spec: { token: string }; status?: { authenticated?: boolean; user?: User } }
>({ group: 'authentication.k8s.io', version: 'v1', kind: 'TokenReview', namespaced: false });

const SubjectAccessReview = existingKind<KubeObject & { spec: AccessQuery; status?: { allowed: boolean } }>({
  group: 'authorization.k8s.io',
  version: 'v1',
  kind: 'SubjectAccessReview',
  namespaced: false,
});

const reviewTimeoutMs = 10_000;
const ttlMs = { token: 60_000, allowed: 300_000, denied: 30_000 };

/** Asks the API server who a bearer token is, and whether RBAC lets them use a path. Failed reviews are not cached. */
export class Authorizer {
  readonly #users: LRUCache<string, User | false, string>;
  readonly #decisions: LRUCache<string, boolean, AccessQuery>;

  constructor(client: Client) {
    const metadata = { name: '' };
    const deadline = () => ({ signal: AbortSignal.timeout(reviewTimeoutMs) });
    const limits = { max: 1024, ignoreFetchAbort: true };
    this.#users = new LRUCache({
      ...limits,
      ttl: ttlMs.token,
      async fetchMethod(_key, _stale, { context: token }) {
        const { status } = await client.create(TokenReview, { metadata, spec: { token } }, deadline());
        return (status?.authenticated && status.user) || false;
      },
    });
    this.#decisions = new LRUCache({
      ...limits,
      ttl: ttlMs.denied,
      async fetchMethod(_key, _stale, { context: spec, options }) {
        const { status } = await client.create(SubjectAccessReview, { metadata, spec }, deadline());
        if (status?.allowed) options.ttl = ttlMs.allowed;
        return status?.allowed === true;
      },
    });
  }

  /** Throws a 401 or a 403 unless the request may go on. */
  async authorize({ message, method, path }: HttpRequest): Promise<void> {
    const [, token] = /^bearer +(\S+)$/i.exec(message.headers.authorization ?? '') ?? [];
    const user = token && (await this.#users.fetch(hash('sha256', token), { context: token }));
    if (!user) throw new HttpError(401, 'Unauthorized', { 'www-authenticate': 'Bearer' });

    const { username, ...rest } = user;
    const query = { user: username, ...rest, nonResourceAttributes: { path, verb: method.toLowerCase() } };
    if (!(await this.#decisions.fetch(hash('sha256', JSON.stringify(query)), { context: query }))) {
      throw new HttpError(403, `Authorization denied for user ${username}`);
    }
  }
}
