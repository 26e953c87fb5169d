import type { Agent } from 'node:http';
import type { Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import { http } from '../node-http.ts';
import { dial } from './dial.ts';
import { ConnectionLost, type Exchange, type Reply } from './exchange.ts';
import { Http2Session } from './http2-session.ts';
import type { KubeConfig } from './kube-config.ts';

/** Carries requests to one server: on as few HTTP/2 connections as its stream limit allows, or else on HTTP/1.1. */
export class Transport {
  readonly #config: KubeConfig;
  readonly #server: URL;
  readonly #pingIntervalMs: number;
  readonly #closed = new AbortController();
  readonly #sessions = new Set<Http2Session>();
  /** The client certificates that sockets have been opened with. */
  readonly #certs = new Set<string | undefined>();
  #opening: Promise<void> | undefined;
  #http1: Agent | undefined;

  constructor(config: KubeConfig, pingIntervalMs: number) {
    this.#config = config;
    this.#server = new URL(config.server);
    this.#pingIntervalMs = pingIntervalMs;
    if (this.#server.protocol === 'http:') this.#fallBack();
  }

  async send(exchange: Exchange): Promise<Reply> {
    for (;;) {
      this.#closed.signal.throwIfAborted();
      exchange.signal.throwIfAborted();
      if (this.#http1) return this.#sendHttp1(this.#http1, exchange);
      for (const session of this.#sessions) if (session.hasRoom) return session.send(exchange);
      this.#opening ??= this.#open().finally(() => (this.#opening = undefined));
      await unlessAborted(this.#opening, exchange.signal);
    }
  }

  /** Retires sockets that were opened with a client certificate other than `cert`. Returns whether there were any. */
  retireUnless(cert: string | undefined): boolean {
    if (this.#certs.size === 0 || (this.#certs.size === 1 && this.#certs.has(cert))) return false;
    this.#certs.clear();
    for (const session of this.#sessions) session.retire();
    this.#http1?.destroy();
    return true;
  }

  close(): void {
    const reason = new Error('the connection has been closed');
    this.#closed.abort(reason);
    for (const session of this.#sessions) session.destroy(reason);
    this.#http1?.destroy();
  }

  async #dial(ALPNProtocols: string[]): Promise<Socket> {
    const { cert, key } = await this.#config.credentials(false);
    this.#certs.add(cert);
    return dial(this.#config, { cert, key, ALPNProtocols }, this.#closed.signal);
  }

  async #open(): Promise<void> {
    const socket = await this.#dial(['h2', 'http/1.1']);
    if ((socket as TLSSocket).alpnProtocol !== 'h2') {
      socket.destroy();
      return this.#fallBack();
    }
    const session: Http2Session = new Http2Session(this.#server.origin, socket, {
      pingIntervalMs: this.#pingIntervalMs,
      onClose: () => this.#sessions.delete(session),
    });
    this.#sessions.add(session);
    await session.ready();
    if (session.hasRoom) return;
    const refusal = new Error('the server allows no streams on a new HTTP/2 connection');
    session.destroy(refusal);
    throw refusal;
  }

  #fallBack(): void {
    this.#http1 = new http.Agent({ keepAlive: true, timeout: 30_000 });
    this.#http1.createConnection = (_options, deliver) => {
      this.#dial(['http/1.1']).then(
        (socket) => deliver?.(null, socket),
        // The agent's callback needs no socket along with an error, although its type requires one.
        (error: Error) => deliver?.(error, undefined as never),
      );
      return undefined;
    };
  }

  #sendHttp1(agent: Agent, { method, path, headers, body, signal, beforeSend }: Exchange): Promise<Reply> {
    const length = body === undefined ? {} : { 'content-length': Buffer.byteLength(body) };
    const replied = new Promise<Reply>((resolve, reject) => {
      const sent = http
        .request({ agent, method, path, signal, headers: { ...headers, ...length, host: this.#server.host } })
        .on('response', (reply) => resolve({ status: reply.statusCode ?? 0, headers: reply.headers, body: reply }))
        .on('error', (error) => reject(sent.reusedSocket ? new ConnectionLost(error, false) : error))
        .on('socket', () => {
          try {
            beforeSend();
            sent.end(body);
          } catch (error) {
            reject(error);
            sent.destroy();
          }
        });
    });
    // Until it has a socket, a request does not report an abort.
    return unlessAborted(replied, signal);
  }
}

/** Stops waiting for work that cannot itself be cancelled. */
export function unlessAborted<T>(work: T | Promise<T>, signal: AbortSignal): Promise<T> {
  if (!(work instanceof Promise)) return Promise.resolve(work);
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
