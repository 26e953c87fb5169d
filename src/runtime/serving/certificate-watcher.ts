import { createPrivateKey, X509Certificate } from 'node:crypto';
import { watch, type FSWatcher } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createSecureContext } from 'node:tls';
import type { Logger } from 'pino';
import { Counter, type Registry } from 'prom-client';
import { messageOf } from '../client/api-error.ts';

export interface CertificatePair {
  readonly cert: string;
  readonly key: string;
}

const pollMs = 10_000;
const settleMs = 50;

/** Follows `tls.crt` and `tls.key` in a folder, and keeps the last good pair while a rotation is half done. */
export class CertificateWatcher {
  readonly #folder: string;
  readonly #log: Logger;
  readonly #reads: Counter;
  readonly #errors: Counter;
  #current: CertificatePair | undefined;
  #watcher: FSWatcher | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(folder: string, { log, metrics }: { log: Logger; metrics: Registry }) {
    this.#folder = folder;
    this.#log = log;
    const counter = (name: string, help: string) => new Counter({ name, help, registers: [metrics] });
    this.#reads = counter('certwatcher_read_certificate_total', 'Reads of the webhook certificate');
    this.#errors = counter('certwatcher_read_certificate_errors_total', 'Failed reads of the webhook certificate');
  }

  async read(): Promise<CertificatePair> {
    this.#reads.inc();
    try {
      const [cert, key] = await Promise.all([this.#readPem('tls.crt'), this.#readPem('tls.key')]);
      if (cert === this.#current?.cert && key === this.#current.key) return this.#current;
      if (!new X509Certificate(cert).checkPrivateKey(createPrivateKey(key))) {
        throw new Error('tls.key is not the key of tls.crt');
      }
      createSecureContext({ cert, key });
      return (this.#current = { cert, key });
    } catch (cause) {
      this.#errors.inc();
      throw new Error(`cannot load the webhook certificate from ${this.#folder}: ${messageOf(cause)}`, { cause });
    }
  }

  /** Watches the folder, not the files: a Secret's mount swaps a link beside them. A slow poll covers missed events. */
  follow(onChange: (pair: CertificatePair) => void): void {
    let reloading = Promise.resolve();
    const reloadIn = (delayMs: number) => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => {
        reloadIn(pollMs);
        reloading = reloading.then(() => this.#reload(onChange));
      }, delayMs).unref();
    };
    reloadIn(pollMs);
    const pollOnly = (err: unknown) => this.#log.warn({ err }, 'Cannot watch the certificate; polling it instead');
    try {
      this.#watcher = watch(this.#folder, { persistent: false }, () => reloadIn(settleMs)).on('error', pollOnly);
    } catch (error) {
      pollOnly(error);
    }
  }

  stop(): void {
    this.#watcher?.close();
    clearTimeout(this.#timer);
  }

  async #reload(onChange: (pair: CertificatePair) => void): Promise<void> {
    const before = this.#current;
    try {
      const pair = await this.read();
      if (pair === before) return;
      onChange(pair);
      this.#log.info({ expires: new X509Certificate(pair.cert).validToDate }, 'Reloaded the webhook certificate');
    } catch (error) {
      this.#log.warn({ reason: messageOf(error) }, 'Keeping the previous webhook certificate');
    }
  }

  async #readPem(name: string): Promise<string> {
    return new TextDecoder().decode(await readFile(join(this.#folder, name)));
  }
}
