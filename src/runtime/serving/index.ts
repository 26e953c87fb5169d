export { parseAddress, type Address } from './address.ts';
export type { TlsOptions } from './listener.ts';
