// Preloaded into sandbox and test processes, so that no default (a login host, the metadata address, a cluster's
// FQDN) is ever dialled or even resolved. Every TCP client in Node, TLS and fetch included, ends in Socket#connect.
import { BlockList, isIP, Socket } from 'node:net';

const loopback = new BlockList();
loopback.addSubnet('127.0.0.0', 8);
loopback.addAddress('::1', 'ipv6');

export function isLoopback(host: string): boolean {
  const family = isIP(host);
  return family === 0 ? host.toLowerCase() === 'localhost' : loopback.check(host, family === 6 ? 'ipv6' : 'ipv4');
}

/** The host that a call of `Socket#connect` names; none for a local socket file or Node's default, localhost. */
function hostOf(args: readonly unknown[]): string | undefined {
  const [first, second] = args;
  if (Array.isArray(first)) return hostOf(first);
  if (typeof first !== 'object' || first === null) return typeof second === 'string' ? second : undefined;
  const { host, path } = first as { host?: string | null; path?: string | null };
  return path ? undefined : host || undefined;
}

// oxlint-disable-next-line typescript/unbound-method -- it is applied to the socket below
const connect = Socket.prototype.connect;
Socket.prototype.connect = function guardedConnect(this: Socket, ...args: unknown[]): Socket {
  const host = hostOf(args);
  if (host === undefined || isLoopback(host)) return Reflect.apply(connect, this, args) as Socket;
  const refusal = Object.assign(new Error(`refused to connect to ${host}: only loopback is allowed here`), {
    code: 'ELOOPBACKONLY',
  });
  // Failing later, as a real refusal does, lets the caller attach its error listener first.
  Object.assign(this, { connecting: true });
  setImmediate(() => this.destroy(refusal));
  return this;
};
