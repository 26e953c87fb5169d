import type { IncomingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';

/** One HTTP request, in either version of the protocol. */
export interface Exchange {
  readonly method: string;
  readonly path: string;
  readonly headers: Record<string, string | string[]>;
  readonly body: string | undefined;
  /** Also cuts the reply's body short. */
  readonly signal: AbortSignal;
  /** Runs with no wait between it and the send, and stops the send by throwing. */
  readonly beforeSend: () => void;
}

export interface Reply {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: Readable;
}

/** The connection was lost before any reply. */
export class ConnectionLost extends Error {
  /** The server vouched that it had not begun the request, so even a write may be sent again. */
  readonly unprocessed: boolean;

  constructor(cause: Error | undefined, unprocessed: boolean) {
    super(cause?.message ?? 'the connection closed before a reply', { cause });
    this.unprocessed = unprocessed;
  }
}
