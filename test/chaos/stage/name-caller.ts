// Preloaded into each manager, so that the simulator's log and the API server's proxy show which process made a call.
import { subscribe } from 'node:diagnostics_channel';
import type { ClientRequest } from 'node:http';
import http2, { type ClientHttp2Session, type OutgoingHttpHeaders } from 'node:http2';
import { syncBuiltinESMExports } from 'node:module';

subscribe('http.client.request.created', (message) => {
  const { request } = message as { request: ClientRequest };
  if (!request.headersSent) request.setHeader('x-caller', String(process.pid));
});

// HTTP/2 has no channel that comes before the headers are sent. It also sends them a turn of the event loop later,
// which a freeze can fall into, so the time is noted here.
const { connect } = http2;
http2.connect = ((...args: Parameters<typeof connect>): ClientHttp2Session => {
  const session = connect(...args);
  const request = session.request.bind(session);
  session.request = (headers, options) =>
    request(
      { ...(headers as OutgoingHttpHeaders), 'x-caller': String(process.pid), 'x-sent-at': String(Date.now()) },
      options,
    );
  return session;
}) as typeof connect;
syncBuiltinESMExports();
