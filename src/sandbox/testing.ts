// `capstan-azure/testing`: a real Kubernetes API and simulated Azure on loopback, for testing controllers and webhooks.
export { createCertificates, type Certificates } from './certificates.ts';
export * from './control-plane/access.ts';
export * from './control-plane/control-plane.ts';
export type { ManifestSource } from './control-plane/manifests.ts';
export { freePort } from './ports.ts';
export * from './simulator/index.ts';
