import type { IncomingMessage } from 'node:http';

export interface HttpRequest {
  readonly method: string;
  readonly path: string;
  readonly query: URLSearchParams;
  readonly message: IncomingMessage;
  /** Aborts when the client goes away before it has its answer. */
  readonly signal: AbortSignal;
}

export interface Reply {
  /** Default: 200. */
  readonly status?: number;
  readonly body: string | Uint8Array;
  /** Default: plain text. */
  readonly type?: string;
  readonly headers?: Readonly<Record<string, string>>;
}

export type Handler = (request: HttpRequest) => Reply | Promise<Reply>;

/** Ends a request with a status and one line of text. */
export class HttpError extends Error {
  override readonly name = 'HttpError';
  readonly reply: Reply;

  constructor(status: number, message: string, headers: Record<string, string> = {}) {
    super(message);
    this.reply = { status, body: `${message}\n`, headers };
  }
}

export function notFound(): never {
  throw new HttpError(404, '404 page not found');
}

export function requireMethod({ method }: HttpRequest, ...allowed: string[]): void {
  if (!allowed.includes(method)) throw new HttpError(405, `use ${allowed.join(' or ')}`, { allow: allowed.join(', ') });
}

/** Reads a body, and refuses it as soon as its length is known to pass the limit. */
export function readBody({ message }: HttpRequest, maxBytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let length = 0;
    // The rest is read and dropped, since closing on a client that is still sending would lose it the answer.
    const refuse = () => {
      message.off('data', keep).resume();
      chunks.length = 0;
      reject(new HttpError(413, `the body is larger than ${maxBytes} bytes`));
    };
    const keep = (chunk: Buffer) => {
      length += chunk.length;
      if (length > maxBytes) refuse();
      else chunks.push(chunk);
    };
    message.on('data', keep);
    message.once('end', () => resolve(Buffer.concat(chunks)));
    message.once('error', () => reject(new HttpError(400, 'the body was cut short')));
    if (Number(message.headers['content-length']) > maxBytes) refuse();
  });
}
