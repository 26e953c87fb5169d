import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer, type Server } from 'node:https';
import type { AddressInfo } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import type { TLSSocket } from 'node:tls';
import { isDeepStrictEqual } from 'node:util';
import { messageOf, type Logger } from '../../runtime/index.ts';
import type { CallContext } from '../contract.ts';
import type { BurstConfig } from './features.ts';
import { answerReview, type Reply } from './review.ts';
import { trustReader, type Trust, type TrustOptions } from './trust.ts';
import { virtualNodeAffinity } from './virtual-node-affinity.ts';

export interface InjectorOptions extends TrustOptions {
  /** Default: every interface. */
  readonly host: string | undefined;
  readonly port: number;
  readonly config: BurstConfig;
  readonly log: Logger;
}

export interface Injector {
  readonly port: number;
  /** Lets running requests finish. */
  stop(this: void): Promise<void>;
}

/** A review holds up to two objects of 3 MiB. */
const MAX_BODY_BYTES = 7 * 1024 * 1024;
const RELOAD_PERIOD_MS = 1000;
const STOP_GRACE_MS = 2000;
// Longer than Go's clients keep an idle connection, so that they never send on one that we are closing.
const TIMEOUTS = { keepAliveTimeout: 120_000, requestTimeout: 60_000 };

/** Serves `/inject` and `/healthz` over HTTPS, with no manager and no cluster behind it. */
export async function startInjector(options: InjectorOptions): Promise<Injector> {
  const { host, config, log } = options;
  const stopping = new AbortController();
  const context = { config, log, apiVersion: 'v1', signal: stopping.signal };
  await virtualNodeAffinity.configure?.(context);
  const readTrust = trustReader(options);
  const trust = await readTrust();
  const checksClients = trust.ca !== undefined;

  // The handshake lets anyone through, since the kubelet's probes have no certificate.
  const server = createServer({ ...TIMEOUTS, ...trust, requestCert: checksClients, rejectUnauthorized: false });
  server.on('request', (request: IncomingMessage, response: ServerResponse) => {
    void route(request, context, checksClients)
      .catch((err: unknown): Reply => {
        if (!request.readableAborted) log.error({ err }, 'Cannot answer a request');
        return { status: 500, body: 'internal server error' };
      })
      .then((reply) => send(response, reply));
  });
  await once(server.listen(options.port, host), 'listening').catch((cause: unknown) => {
    throw new Error(`cannot serve on port ${options.port}: ${messageOf(cause)}`, { cause });
  });
  server.on('error', (err) => log.error({ err }, 'Cannot accept a connection'));
  const { port } = server.address() as AddressInfo;
  log.info({ host, port, checksClients }, 'Listening');
  void follow(server, { trust, readTrust, log, signal: stopping.signal });

  return {
    port,
    async stop() {
      stopping.abort();
      const closed = once(server.close(), 'close');
      await Promise.race([closed, delay(STOP_GRACE_MS, undefined, { ref: false })]);
      server.closeAllConnections();
    },
  };
}

/** Polls, as a Secret's mount swaps a link beside the files. A rotation that is half done leaves the old pair in use. */
async function follow(
  server: Server,
  {
    trust,
    readTrust,
    log,
    signal,
  }: { trust: Trust; readTrust: () => Promise<Trust>; log: Logger; signal: AbortSignal },
): Promise<void> {
  let [current, lastProblem] = [trust, ''];
  while (await delay(RELOAD_PERIOD_MS, true, { signal }).catch(() => false)) {
    try {
      const next = await readTrust();
      lastProblem = '';
      if (isDeepStrictEqual(next, current)) continue;
      server.setSecureContext(next);
      current = next;
      log.info('Reloaded the certificates');
    } catch (error) {
      const reason = messageOf(error);
      if (reason !== lastProblem) log.warn({ reason }, 'Keeping the previous certificates');
      lastProblem = reason;
    }
  }
}

async function route(
  request: IncomingMessage,
  context: CallContext<BurstConfig>,
  checksClients: boolean,
): Promise<Reply> {
  const [path] = (request.url ?? '').split('?', 1);
  if (path === '/healthz') return { status: 200, body: 'ok' };
  if (path !== '/inject') return { status: 404, body: 'only /inject and /healthz are served' };
  const socket = request.socket as TLSSocket;
  if (checksClients && !(socket.authorized && socket.getPeerX509Certificate())) {
    return { status: 401, body: 'a client certificate from the client CA is required' };
  }
  if (request.method !== 'POST') return { status: 405, body: 'use POST' };
  if (!/^application\/json\s*(;|$)/i.test(request.headers['content-type'] ?? '')) {
    return { status: 415, body: 'the content type must be application/json' };
  }
  const text = await bodyOf(request);
  return text === undefined ? { status: 413, body: 'the body is larger than 7 MiB' } : answerReview(text, context);
}

/** Resolves to `undefined` as soon as the body is known to be too large. */
async function bodyOf(request: IncomingMessage): Promise<string | undefined> {
  if (Number(request.headers['content-length']) > MAX_BODY_BYTES) return undefined;
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    length += chunk.length;
    if (length > MAX_BODY_BYTES) return undefined;
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

function send(response: ServerResponse, { status, body }: Reply): void {
  // What is unread is dropped, since closing on a client that is still sending would lose it the answer.
  response.req.resume();
  const isText = typeof body === 'string';
  response.writeHead(status, {
    'content-type': isText ? 'text/plain; charset=utf-8' : 'application/json',
    'x-content-type-options': 'nosniff',
    ...(status === 405 && { allow: 'POST' }),
  });
  response.end(isText ? `${body}\n` : JSON.stringify(body));
}
