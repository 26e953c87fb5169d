import { DEFAULT_CIPHERS, getCiphers, type SecureVersion } from 'node:tls';
import type { TlsOptions } from '../../runtime/index.ts';

const versions: Record<string, SecureVersion> = {
  VersionTLS10: 'TLSv1',
  VersionTLS11: 'TLSv1.1',
  VersionTLS12: 'TLSv1.2',
  VersionTLS13: 'TLSv1.3',
};

// As in Go, these cannot be turned off.
const tls13Suites = ['TLS_AES_128_GCM_SHA256', 'TLS_AES_256_GCM_SHA384', 'TLS_CHACHA20_POLY1305_SHA256'];

/** Go knows these, but Node's OpenSSL is built without them. */
export function isRetiredSuite(name: string): boolean {
  return /^TLS_(ECDHE_ECDSA|ECDHE_RSA|RSA)_WITH_(RC4_128|3DES_EDE_CBC)_SHA$/.test(name);
}

/** Turns Go's names for a TLS version and for cipher suites into OpenSSL's. */
export function tlsOptions(version: string, suites: readonly string[]): TlsOptions {
  const minVersion = versions[version] ?? 'TLSv1.2';
  const older = suites.filter((name) => !tls13Suites.includes(name) && !isRetiredSuite(name)).map(opensslName);
  const ciphers = suites.length > 0 ? [...tls13Suites, ...older].join(':') : DEFAULT_CIPHERS;
  // OpenSSL speaks nothing older than TLS 1.2 at its usual security level.
  const needsLowLevel = ['TLSv1', 'TLSv1.1'].includes(minVersion) && (suites.length === 0 || older.length > 0);
  return { minVersion, ciphers: needsLowLevel ? `${ciphers}:@SECLEVEL=0` : ciphers };
}

function opensslName(ianaName: string): string {
  const name = ianaName
    .replace(/^TLS_(RSA_WITH_)?/, '')
    .replace(/WITH_|CBC_|(?<=POLY1305)_SHA256|(?<=AES)_/g, '')
    .replaceAll('_', '-');
  if (!/^TLS_[A-Z\d_]+$/.test(ianaName) || !getCiphers().includes(name.toLowerCase())) {
    throw new Error(`${JSON.stringify(ianaName)} is not the IANA name of a supported cipher suite`);
  }
  return name;
}
