import { request } from 'node:https';
import { text } from 'node:stream/consumers';

/** One of the sandbox's HTTPS servers, and a bearer token that it accepts. */
export interface Endpoint {
  readonly url: string;
  readonly ca: string;
  readonly token: string;
}

export interface Reply {
  readonly status: number;
  readonly headers: NodeJS.Dict<string | string[]>;
  /** Parsed when it is JSON. */
  readonly body: unknown;
}

export interface Call {
  method?: string;
  body?: unknown;
  headers?: Record<string, string>;
}

/** Makes one JSON call. Unlike `fetch`, it can trust a CA that was made after this process started. */
export function callJson(endpoint: Endpoint, path: string, { method, body, headers }: Call = {}): Promise<Reply> {
  const options = {
    method,
    ca: endpoint.ca,
    agent: false,
    signal: AbortSignal.timeout(60_000),
    headers: { authorization: `Bearer ${endpoint.token}`, 'content-type': 'application/json', ...headers },
  };
  return new Promise((resolve, reject) => {
    const outgoing = request(`${endpoint.url}${path}`, options, (response) => {
      const isJson = response.headers['content-type']?.includes('json');
      text(response)
        .then((content) => ({
          status: response.statusCode ?? 0,
          headers: response.headers,
          body: isJson && content ? (JSON.parse(content) as unknown) : content,
        }))
        .then(resolve, reject);
    });
    outgoing.once('error', reject).end(body === undefined ? undefined : JSON.stringify(body));
  });
}
