import { once } from 'node:events';
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import { createServer as createSecureServer, Server as SecureServer } from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import type { SecureVersion, TlsOptions as ServerTlsOptions } from 'node:tls';
import type { Logger } from 'pino';
import { messageOf } from '../client/api-error.ts';
import { http } from '../node-http.ts';
import { formatAddress, type Address } from './address.ts';
import type { Certificates } from './certificate-watcher.ts';
import { HttpError, type Handler, type Reply } from './http.ts';

export interface TlsOptions {
  /** Default: `TLSv1.2`. */
  minVersion?: SecureVersion | undefined;
  /** An OpenSSL cipher list. Default: Node's. */
  ciphers?: string | undefined;
}

export interface ListenerOptions {
  /** Names the server in logs and errors. */
  name: string;
  address: Address;
  handler: Handler;
  log: Logger;
  tls?: ServerTlsOptions | undefined;
}

// Longer than Go's clients keep an idle connection, so that they never send on one that we are closing.
const keepAliveTimeout = 120_000;
const requestTimeout = 60_000;
const closeTimeoutMs = 2000;

const listenFailures: Record<string, string> = {
  EADDRINUSE: 'the port is in use',
  EACCES: 'permission denied',
  EADDRNOTAVAIL: 'this machine has no such address',
};

/** One HTTP or HTTPS server, from binding its port to letting its last requests finish. */
export class Listener {
  readonly #options: ListenerOptions;
  readonly #server: Server;
  readonly #sockets = new Set<Socket>();

  static async open(options: ListenerOptions): Promise<Listener> {
    const { name, address, log } = options;
    const listener = new Listener(options);
    // As in Go. Node would take ::1 where the resolver lists it first, and clients of 127.0.0.1 would be refused.
    const host = address.host === 'localhost' ? '127.0.0.1' : address.host;
    try {
      await once(listener.#server.listen(address.port, host), 'listening');
    } catch (cause) {
      const reason = listenFailures[(cause as NodeJS.ErrnoException).code ?? ''] ?? messageOf(cause);
      throw new Error(`cannot serve ${name} on ${formatAddress(address)}: ${reason}`, { cause });
    }
    listener.#server.on('error', (err) => log.error({ err, server: name }, 'Cannot accept a connection'));
    log.info({ server: name, url: listener.url, port: listener.port }, 'Listening');
    return listener;
  }

  private constructor(options: ListenerOptions) {
    this.#options = options;
    const timeouts = { keepAliveTimeout, requestTimeout };
    this.#server = options.tls ? createSecureServer({ ...timeouts, ...options.tls }) : http.createServer(timeouts);
    this.#server.on('request', (message, response) => void this.#answer(message, response));
    this.#server.on('connection', (socket: Socket) => {
      this.#sockets.add(socket);
      socket.once('close', () => this.#sockets.delete(socket));
    });
  }

  get listening(): boolean {
    return this.#server.listening;
  }

  get port(): number {
    return (this.#server.address() as AddressInfo).port;
  }

  get url(): string {
    const { address, port } = this.#server.address() as AddressInfo;
    return `${this.#options.tls ? 'https' : 'http'}://${formatAddress({ host: address, port })}`;
  }

  /** New connections get this certificate; open ones go on undisturbed. */
  useCertificate(certificates: Certificates): void {
    if (this.#server instanceof SecureServer) this.#server.setSecureContext({ ...this.#options.tls, ...certificates });
  }

  async close(): Promise<void> {
    const cutOff = setTimeout(() => this.#sockets.forEach((socket) => socket.destroy()), closeTimeoutMs);
    await new Promise((resolve) => this.#server.close(resolve));
    clearTimeout(cutOff);
  }

  async #answer(message: IncomingMessage, response: ServerResponse): Promise<void> {
    const gone = new AbortController();
    response.once('close', () => {
      if (!response.writableEnded) gone.abort(new Error('the client stopped waiting'));
    });
    const { status = 200, body, type, headers } = await this.#replyTo(message, gone.signal);
    response.writeHead(status, {
      'content-type': type ?? 'text/plain; charset=utf-8',
      'content-length': Buffer.byteLength(body),
      'x-content-type-options': 'nosniff',
      ...(this.listening ? {} : { connection: 'close' }),
      ...headers,
    });
    response.end(body);
  }

  async #replyTo(message: IncomingMessage, signal: AbortSignal): Promise<Reply> {
    const { handler, log, name } = this.#options;
    const { method = 'GET', url = '/' } = message;
    const [path = '/'] = url.split('?', 1);
    try {
      return await handler({ method, path, query: new URLSearchParams(url.slice(path.length)), message, signal });
    } catch (err) {
      if (err instanceof HttpError) return err.reply;
      if (!signal.aborted) log.error({ err, server: name, path }, 'Cannot answer a request');
      return { status: 500, body: 'internal server error\n' };
    }
  }
}
